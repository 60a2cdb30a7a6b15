# The SMS Spam Collection, Tiago Almeida and José María Gómez Hidalgo; UCI Machine Learning Repository.
data: {path: sms_spam.csv.gz, target: label, positive: spam}
costs: {false_negative: 1, false_positive: 9}
