"""The steps of a run between the fold fits and the run folder, as `runner` calls them."""
