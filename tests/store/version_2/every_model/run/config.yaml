costs: {default: 1.0}
data: {target: y}
candidates:
  logistic:
    params: {}
  naive_bayes:
    params: {}
  knn:
    params: {}
  svm:
    params: {}
  decision_tree:
    params: {}
  random_forest:
    params: {n_estimators: 2}
  extra_trees:
    params: {n_estimators: 2}
  hist_gradient_boosting:
    params: {max_iter: 2}
  mlp:
    params:
      max_iter: 30
      hidden_layer_sizes: [3]
  lightgbm:
    params: {n_estimators: 2}
  xgboost:
    params: {n_estimators: 2}
  catboost:
    params: {iterations: 2, depth: 2}
  ridge_logistic:
    params: {}
  spline_logistic:
    params: {}
  small_network:
    params:
      hidden_layer_sizes: [3]
  entropy_forest:
    params: {n_estimators: 2}
  deep_trees:
    params: {n_estimators: 2}
  deep_trees_pairs:
    params: {n_estimators: 2}
  lightgbm_stumps:
    params: {n_estimators: 2}
  lightgbm_small:
    params: {n_estimators: 2}
  lightgbm_pairs:
    params: {n_estimators: 2}
  lightgbm_random:
    params: {n_estimators: 2}
  catboost_pairs:
    params: {iterations: 2, depth: 2}
  all:
    blend: [logistic, naive_bayes, knn, svm, decision_tree, random_forest, extra_trees,
      hist_gradient_boosting, mlp, lightgbm, xgboost, catboost, ridge_logistic, spline_logistic,
      small_network, entropy_forest, deep_trees, deep_trees_pairs, lightgbm_stumps,
      lightgbm_small, lightgbm_pairs, lightgbm_random, catboost_pairs]
ship: all
validation: {folds: 2, repeats: 1, seed: 0}
execution: {workers: 0}
rank_by: cost
search: {trials: 50, guide: smoothed, parallel: 4}
