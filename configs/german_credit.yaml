# Lending to a bad risk costs five times as much as refusing a good one. The costs come with the data.
data:
  path: data/german_credit.csv
  target: risk
  positive: bad
costs:
  false_negative: 5
  false_positive: 1
