# Free text. Losing a good message costs nine times as much as letting a spam through.
data:
  path: data/sms_spam.csv.gz
  target: label
  positive: spam
costs:
  false_negative: 1
  false_positive: 9
