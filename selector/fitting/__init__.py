"""Fold fits: their cache, where they run, and the hyperparameter search."""
