"""Confusion matrices, F scores, costs and curves. Needs numpy only."""
