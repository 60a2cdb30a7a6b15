"""Files in, typed features, labels, costs and folds out."""
