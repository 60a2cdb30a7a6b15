# Give Me Some Credit, a Kaggle competition.
data: {path: give_me_credit.csv.gz, target: SeriousDlqin2yrs, positive: 1, drop: [id]}
costs: {false_negative: 12, false_positive: 1}
