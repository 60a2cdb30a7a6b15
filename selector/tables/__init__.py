"""Files and frames become typed columns. Nothing here knows of targets or costs."""
