"""The stored model's figures for one period of the reader's work."""

from dataclasses import replace

import numpy as np

from selector.config.schema import Report
from selector.core.actions import TRUE_CLASS
from selector.core.results.ranking import Estimate, Gain, Period, Saving
from selector.ranking.standings import Standings


def per_period(report: Report, standings: Standings, estimate: Estimate, gain: Gain | None) -> Period | None:
    if report.volume is None:
        return None
    volume, problem = report.volume, standings.problem
    counts = problem.counts(standings.shipped.held_out.actions) * volume / problem.support.sum()
    right = problem.actions.right
    saving = None
    if gain and problem.goal.metric == "cost":
        saving = Saving(volume * gain.value, volume * gain.low, volume * gain.high, gain.name)
    period = Period(
        volume=volume,
        per=report.per,
        cost=volume * estimate.cost,
        saving=saving,
        mistakes=float(counts[~right].sum()),
        reviewed=float(counts[:, np.equal(problem.actions.outcomes, TRUE_CLASS)].sum()),
    )
    if problem.classes > 2:
        return period
    false_alarms, missed = (counts * ~right).sum(1).tolist()
    return replace(period, caught=float(counts[1] @ right[1]), missed=missed, false_alarms=false_alarms)
