# `wa_churn` in the R package modeldata.
data: {path: telco_churn.csv, target: churn, positive: Yes}
costs: {false_negative: 4, false_positive: 1}
