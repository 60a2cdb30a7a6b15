# For `selector score`. model_b makes 13 mistakes and model_a 7, yet model_b costs half as much.
costs: {false_negative: 20, false_positive: 1}
matrices:
  model_a: {tp: 1, fp: 4, fn: 3, tn: 92}
  model_b: {tp: 3, fp: 12, fn: 1, tn: 84}
