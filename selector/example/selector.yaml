# Which machined parts should be held back as defective? The data is made up.
data:
  path: parts.csv
  target: state  # the column to predict: sound, burr or crack
  labels: {sound: fine, burr: fine, crack: defective}  # a burr does no harm here
  positive: defective  # the class to flag

# The costs decide the model and its threshold. Change them and run again.
costs:
  false_negative: 20  # a defective part is shipped
  false_positive: 1  # a fine part is held back

# With no `candidates`, the default portfolio and its blend are tried.
