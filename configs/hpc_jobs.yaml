# Jobs run very fast (VF), fast (F), moderately long (M) or long (L). A long job in a fast queue blocks it.
data:
  path: data/hpc_jobs.csv
  target: class
costs:
  default: 1
  actual:
    L: {predicted: {VF: 10, F: 5}}
    M: {predicted: {VF: 5, F: 5}}
