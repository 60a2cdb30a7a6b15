costs: {false_negative: 2.0, false_positive: 1.0}
data: {target: y, positive: bad}
effort: quick
validation: {folds: 5, repeats: 1, seed: 0, group: none, time: none}
execution: {workers: 0}
rank_by: cost
search: {trials: 50, guide: smoothed, parallel: 4}
