# AI4I 2020 (synthetic), Stephan Matzka; UCI repository. Without its id and failure-mode columns.
data: {path: machine_failure.csv, target: failure, positive: 1}
costs: {false_negative: 20, false_positive: 1}
