"""Samplers, weights, models and calibration."""
