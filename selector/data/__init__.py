"""Typed columns become a dataset and its folds."""
