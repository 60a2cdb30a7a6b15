# Bank Marketing, Moro, Cortez and Rita; UCI repository. Without `duration`.
data: {path: bank_marketing.csv.gz, target: subscribed, positive: yes}
costs: {false_negative: 8, false_positive: 1}
