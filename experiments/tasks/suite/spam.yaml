# `email` in the R package openintro.
data: {path: spam.csv, target: spam, positive: 1}
costs: {false_negative: 1, false_positive: 3}
