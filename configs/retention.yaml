# Each subscriber gets no offer, a call or a discount, and the campaign has 1.50 to spend for each subscriber.
data:
  path: data/subscribers.csv
  target: outcome
  positive: leaves
costs:
  assumptions:
    months_lost: 6        # of fees, when a subscriber leaves
    call_keeps: 0.12      # the share of leavers whom a call keeps
    discount_keeps: 0.35
  actions:
    no offer: {stays: 0, leaves: months_lost * monthly_fee}
    call: {stays: 4, leaves: 4 + (1 - call_keeps) * months_lost * monthly_fee}
    discount:
      stays: 0.25 * monthly_fee
      leaves: 0.25 * monthly_fee + (1 - discount_keeps) * months_lost * monthly_fee
constraints:
  budget:
    per_row: 1.5
    prices: {call: 4, discount: 0.25 * monthly_fee}
report: {unit: EUR}
