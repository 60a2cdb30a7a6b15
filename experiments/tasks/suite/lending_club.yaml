# `lending_club` in the R package modeldata.
data: {path: lending_club.csv, target: Class, positive: bad}
costs: {false_negative: 15, false_positive: 1}
