# A payment is approved, verified by a text message, or blocked. Customers put up with only so many checks.
data:
  path: data/payments.csv
  target: outcome
  positive: fraud
  monotone: {tries_today: increasing}
costs:
  assumptions:
    slips_through: 0.2  # the share of frauds that pass a verification
    lost_margin: 0.05   # on a payment that is blocked wrongly
  actions:
    approve: {honest: 0, fraud: amount}
    verify: {honest: 2, fraud: 2 + slips_through * amount}
    block: {honest: 10 + lost_margin * amount, fraud: 0}
constraints:
  max_share: {verify: 0.1}
report: {unit: EUR, volume: 200000, per: month}
