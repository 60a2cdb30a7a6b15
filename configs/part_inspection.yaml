# A part passes, is reworked or is scrapped. An inspector, who is always right, can look at one part in twenty.
data:
  path: ../selector/example/parts.csv
  target: state
costs:
  assumptions: {field_failure: 400}
  actions:
    pass: {sound: 0, burr: 30, crack: field_failure}
    rework: {default: 8, crack: 8 + field_failure}
    scrap: part_value
  review: 3
constraints:
  max_share: {review: 0.05}
  min_recall: {crack: 0.85}
  confidence: 0.9
report: {unit: EUR, volume: 12000, per: week}
