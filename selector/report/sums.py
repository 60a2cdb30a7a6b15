"""From the measured cost to the expected one and the saving, rounded so that the reader's own sums come out."""

from dataclasses import dataclass

from selector.core.results.run import Results
from selector.report.text import decimals_for, number, percent

# The saving is real enough under this warning: it says only that a constraint may not hold.
_NO_DOUBT_ON_COST = {"holdout_constraint_missed"}


@dataclass(frozen=True)
class Sums:
    measured: str
    allowance: str
    expected: str
    low: str
    high: str
    rival: str  # the cost of the incumbent or of the yardstick; this and the next two are empty without one
    saving: str
    share: str
    unit: str | None
    volume: float | None

    def with_unit(self, amount: str) -> str:
        return f"{amount} {self.unit}" if self.unit else amount

    def over_period(self, *amounts: str) -> str:
        """Amounts a row, times the rows of a period."""
        totals = (number(float(each.replace(",", "")) * (self.volume or 1)) for each in amounts)
        return self.with_unit(" to ".join(totals))


def may_claim_saving(results: Results) -> bool:
    return not any(each.serious and each.code not in _NO_DOUBT_ON_COST for each in results.warnings)


def sums_of(results: Results) -> Sums:
    estimate, incumbent = results.estimate, results.versus_incumbent
    rival = results.row(incumbent.name).cost if incumbent else results.yardstick.cost if results.yardstick else None
    decimals = decimals_for(estimate.cost or rival or 1)

    def shown(value: float) -> str:
        return f"{value:z,.{decimals}f}"

    measured, expected = round(results.featured.cost, decimals), round(estimate.cost, decimals)
    expected = max(expected, measured)  # two sums of the same costs can round apart
    share = ""
    if not incumbent and estimate.savings is not None:
        share = percent(estimate.savings, 0)
        share += (
            f" of what perfect decisions (at {shown(results.perfect_cost)}) would save" if results.perfect_cost else ""
        )
    return Sums(
        measured=shown(measured),
        allowance=shown(expected - measured),
        expected=shown(expected),
        low=shown(estimate.low),
        high=shown(estimate.high),
        rival="" if rival is None else shown(rival),
        saving="" if rival is None else shown(round(rival, decimals) - expected),
        share=share,
        unit=results.unit,
        volume=results.period.volume if results.period else None,
    )
