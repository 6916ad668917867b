"""Folds, fits, thresholds, metrics and comparisons."""
