"""What else the one who decides must know: the split, constraints, the holdout, segments, and what a retune did."""

from collections.abc import Iterator

from selector.core.errors import listing
from selector.core.results.run import Results
from selector.report.limits import about_constraints, about_limits, constraint_text
from selector.report.segments import about_segments
from selector.report.sums import may_claim_saving
from selector.report.text import METRIC_NAMES, money, number, score
from selector.report.words import quoted

MOST_FINDINGS = 3


def circumstances(results: Results) -> list[str]:
    return [
        *_retuned(results),
        *about_constraints(results),
        *(about_limits(results) if may_claim_saving(results) else ()),
        *_holdout(results),
        *_split(results),
        *_returning(results),
        *_leaks(results),
        *_monotone(results),
        *about_segments(results.segments, results.has_costs)[:MOST_FINDINGS],
    ]


def holdout_misses(results: Results) -> Iterator[str]:
    if missed := [each for each in results.holdout.constraints if not each.met] if results.holdout else []:
        yield f"Missed on the holdout: {'; '.join(map(constraint_text, missed))}."


def _holdout(results: Results) -> Iterator[str]:
    if not (found := results.holdout):
        return
    low, high = found.interval
    outcome = f"cost {money(found.cost, results.unit)} a row ({number(low)} to {number(high)})"
    if not results.has_costs:
        outcome = f"had {METRIC_NAMES[results.rank_by]} {score(found.metric(results.rank_by))}"
    yield f"On the {found.rows:,} holdout rows, which had no part in any choice, {found.name} {outcome}."


def _retuned(results: Results) -> Iterator[str]:
    if not (found := results.retuned):
        return
    saving = found.saving
    if saving and not found.on_new_rows and saving.low == saving.high == 0:
        yield "The model is the one that was stored before, and the new rule changes no held-out decision's cost."
        return
    text = "The model is the one that was stored before; its calibration and rule are new"
    text += f", from {results.data.rows:,} recent rows." if found.on_new_rows else "."
    if saving and results.rank_by == "cost":
        low, high = sorted(each if saving.value >= 0 else -each for each in (saving.low, saving.high))
        text += (
            f" At today's costs, the old decisions measured {number(found.old_cost)} a row on the same held-out rows. "
            f"The new ones cost {number(abs(saving.value))} {'less' if saving.value >= 0 else 'more'} (95% interval "
            f"{number(low)} to {number(high)})."
        )
        text += " The old ones need not meet today's constraints." * bool(
            results.featured.constraints and saving.value < 0
        )
    yield text


def _split(results: Results) -> Iterator[str]:
    """Only what selector chose by itself needs saying."""
    split = results.split
    if not split.automatic:
        return
    if split.group:
        yield (
            f"Rows that share a value of {split.group!r} are alike, so the folds keep them together, and these figures "
            "are for new values. `validation: {group: none}` overrules that."
        )
    if split.time:
        yield (
            f"The rows run in time by {split.time!r}, so each is judged only by what came before. "
            "`validation: {time: none}` overrules that."
        )
    if split.by_order:
        yield (
            "Neighbouring rows of the file are alike, so the folds keep stretches of them together. Name the time "
            "column in `validation.time`, or overrule this with `validation: {time: none}`."
        )


def _returning(results: Results) -> Iterator[str]:
    if not (found := results.returning):
        return
    rows = f"For values of {results.split.group!r} that return"
    if not results.split.group:
        rows = (
            "Many rows are copies of others, and these figures are for rows that are not. If new "
            "rows are copies as often"
        )
    outcome = f"about {money(found.cost, results.unit)}" + (" a row" if results.has_costs else " mistakes a row")
    yield f"{rows}, expect {outcome}. The stored model serves both."


def _leaks(results: Results) -> Iterator[str]:
    if leaks := [name for name, reason in results.data.left_out.items() if reason == "leak"]:
        yield f"Left out for giving the target away: {listing(leaks)}. `data.keep` brings a column back."


def _monotone(results: Results) -> Iterator[str]:
    ways = {"increasing": "never falls", "decreasing": "never rises"}
    if parts := [f"{ways[way]} with {name!r}" for name, way in results.data.monotone.items()]:
        yield f"The stored model's probability of {quoted(results.positive)} {', and '.join(parts)}."
