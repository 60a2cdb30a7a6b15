costs:
  false_negative:
    column: amount
    times: 2.0
  false_positive: 1.0
data:
  path: ../rows.csv
  target: y
  positive: bad
candidates:
  logistic:
    search:
      C:
      - 0.1
      - 1.0
  spline_logistic: {}
  card:
    scores: points
    higher_is: good
  mix:
    blend:
    - logistic
    - spline_logistic
    - card
  today:
    labels: today
incumbent: today
ship: mix
constraints:
  min_recall: 0.8
search:
  trials: 2
  guide: smoothed
  parallel: 4
rank_by: cost
validation:
  folds: 5
  repeats: 1
  seed: 0
