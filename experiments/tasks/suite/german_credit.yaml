# Statlog German Credit, Hans Hofmann; UCI repository.
data: {path: german_credit.csv, target: risk, positive: bad}
costs: {false_negative: 5, false_positive: 1}
