# Kuhn and Johnson, Applied Predictive Modeling (2013).
data: {path: hpc_jobs.csv, target: class}
costs:
  default: 1
  actual:
    L: {predicted: {VF: 10, F: 5}}
    M: {predicted: {VF: 5, F: 5}}
