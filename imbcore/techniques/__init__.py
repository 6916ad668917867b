"""Preprocessing, samplers, weights, models and calibration, and the estimator that joins them."""
