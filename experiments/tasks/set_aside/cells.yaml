# `cells` in the R package modeldata.
data: {path: rdatasets/modeldata/cells, target: class, positive: WS, drop: [case]}
costs: {false_negative: 2, false_positive: 1}
