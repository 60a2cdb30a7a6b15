# Steel Plates Faults, Semeion Research Center; UCI Machine Learning Repository.
data: {path: steel_plates.csv, target: fault}
costs: {default: 1}
