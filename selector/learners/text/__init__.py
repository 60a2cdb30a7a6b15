"""Free text becomes a few numbers, which every model can take beside the other columns."""
