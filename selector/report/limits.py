"""Constraints in plain sentences: whether they hold, and what they cost."""

from collections.abc import Iterator

from selector.core.constraints import KINDS
from selector.core.results.figures import ConstraintFigures
from selector.core.results.run import Results
from selector.core.results.what_if import LimitWorth
from selector.report.text import money, percent, short
from selector.report.words import quoted

MOST_LIMITS = 6


def _subject(constraint: ConstraintFigures | LimitWorth) -> str:
    of = constraint.class_ or constraint.action
    return KINDS[constraint.name].words + (f" of {quoted(of)}" if of else "")


def constraint_text(constraint: ConstraintFigures) -> str:
    kind = KINDS[constraint.name]
    side, shown = "at least" if kind.at_least else "at most", short if kind.subject == "money" else percent
    return f"{_subject(constraint)} {shown(constraint.achieved)} (asked: {side} {shown(constraint.bound)})"


def about_constraints(results: Results) -> Iterator[str]:
    stored = results.featured
    if not stored.constraints:
        return
    yield f"On held-out rows: {'; '.join(map(constraint_text, stored.constraints))}."
    if not stored.feasible:
        return
    if results.confidence:
        sure = f"{100 * results.confidence:g}%"
        yield f"The rule keeps a margin, so that each holds on new data with {sure} confidence."
        return
    known = sorted((each.chance, _subject(each)) for each in stored.constraints if each.chance is not None)
    chances = ", ".join(f"{subject} {_chance(chance)}" for chance, subject in known[:MOST_LIMITS])
    yield "Constraints hold on average, not in every batch." + (
        f" The chance of holding on new data: {chances}. `constraints.confidence` raises it." if chances else ""
    )


def _chance(chance: float) -> str:
    return "over 99%" if chance > 0.99 else percent(chance, 0)


def about_limits(results: Results) -> Iterator[str]:
    for each in sorted((each for each in results.limits if each.binding), key=lambda each: -each.per_point)[
        :MOST_LIMITS
    ]:
        kind, worth = KINDS[each.name], money(each.worth, results.unit)
        if kind.subject == "money":
            yield f"The budget binds: each further unit of it would save {worth}."
        elif kind.subject == "action":
            yield f"The limit on {quoted(each.action)} binds: room for one more row would save {worth}."
        else:
            side = "floor" if kind.at_least else "ceiling"
            saved = money(each.per_point, results.unit)
            yield f"The {side} on {_subject(each)} binds: easing it by a point would save {saved} a row."
