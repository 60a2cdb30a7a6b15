# No price is put on a missed cancer. F-beta with beta 3 leans far toward recall instead.
data:
  path: data/breast_cancer.csv
  target: diagnosis
  positive: malignant
rank_by: f_beta
beta: 3
candidates:
  logistic: {}
  svm: {}
  forest: {model: random_forest}
  mix: {blend: [logistic, svm, forest]}
validation: {repeats: 2}
