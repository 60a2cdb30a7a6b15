"""The answer in plain sentences, shared by the terminal, Markdown and HTML."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from selector.core.errors import listing
from selector.core.results.ranking import Gain, RankedCandidate
from selector.core.results.run import Results
from selector.report.limits import about_constraints, about_limits, constraint_text
from selector.report.text import METRIC_NAMES, money, number, percent, score, short

MOST_ACTIONS = 8
MOST_WORDS, MOST_WORD_LISTS = 8, 6


@dataclass(frozen=True)
class Sentence:
    text: str
    tone: Literal["alert", "lead", "plain"] = "plain"


def verdict(results: Results) -> list[Sentence]:
    """Anything that undermines the result comes first."""
    alerts = [Sentence(warning.message, "alert") for warning in results.warnings if warning.serious]
    details = [
        *_split(results),
        *_leaks(results),
        *_period(results),
        *_workload(results),
        *_sureness(results),
        *about_constraints(results),
        *about_limits(results),
        *_monotone(results),
        *_shipping(results),
    ]
    return [*alerts, Sentence(_headline(results), "lead"), *map(Sentence, details)]


def _rule(results: Results, row: RankedCandidate) -> str:
    raw = row.raw_threshold
    if row.kind == "labels":
        return "with its decisions as given"
    if row.grade:
        return f"flagging grade {row.grade} and those {'before' if row.flags_below else 'after'} it"
    if row.threshold is None:
        return "taking the best action for each row" if raw is None else f"at a raw cut-off of {short(raw)}"
    if row.threshold in (0, 1):
        return f"flagging {'no' if row.threshold else 'every'} row"
    beside = "" if raw is None else f" (raw score {'under ' if row.flags_below else ''}{number(raw)})"
    if results.right_actions and len(results.actions) == 2:
        return (
            f"choosing {results.actions[1]} from a probability of {results.positive} of {number(row.threshold)}{beside}"
        )
    return f"flagging {results.positive} at a threshold of {number(row.threshold)}{beside}"


def _headline(results: Results) -> str:
    row, estimate, metric = results.featured, results.estimate, results.rank_by
    opening = f"Keep {row.name}, the incumbent" if results.incumbent == row.name else f"Use {row.name}"
    if not row.feasible or (results.versus_constant and not results.versus_constant.beaten):
        opening = f"The best tried is {row.name}" if row.rank == 1 else f"The stored model is {row.name}"
    elif results.versus_incumbent and results.versus_incumbent.value < 0:
        opening = f"The stored model is {row.name}"
    opening += f", {_rule(results, row)}"
    span = f"(95% interval {number(estimate.low)} to {number(estimate.high)})"
    cost = f"a cost of {money(estimate.cost, results.unit)} a row"
    outcome = (
        f"{cost} {span}" if metric == "cost" else f"{METRIC_NAMES[metric]} {score(estimate.value)} {span} at {cost}"
    )
    if results.versus_incumbent:
        return f"{opening}: {_against_incumbent(results, results.versus_incumbent)}. Expect {outcome}."
    if results.yardstick is None:
        return f"{opening}: expect {outcome}. Nothing meets the constraints without a model, so no saving is stated."
    against = f"{results.yardstick.name} ({number(results.yardstick.cost)})"
    if estimate.savings is None or estimate.savings <= 0:
        return f"{opening}: expect {outcome}, which saves nothing against {against}."
    of_what = " of the avoidable cost" if results.perfect_cost else ""
    return f"{opening}: expect {outcome}, which saves {percent(estimate.savings, 0)}{of_what} against {against}."


def _against_incumbent(results: Results, gain: Gain) -> str:
    metric = results.rank_by
    sign = 1 if gain.value >= 0 else -1
    size, (low, high) = sign * gain.value, sorted([sign * gain.low, sign * gain.high])
    amount = f"{money(size, results.unit)} a row" if metric == "cost" else f"{score(size)} in {METRIC_NAMES[metric]}"
    verb = "loses" if sign < 0 else "saves" if metric == "cost" else "gains"
    text = f"it {verb} {amount} against the incumbent, {gain.name} (95% interval {number(low)} to {number(high)})"
    if not results.row(gain.name).feasible:
        return f"{text}, but the incumbent does not meet the constraints"
    return text if gain.beaten else f"{text}, so there may be no difference at all"


def _split(results: Results) -> Iterator[str]:
    """Only what selector chose by itself needs saying."""
    split = results.split
    if results.returning and not split.group:
        yield (
            "Many rows are copies of others, and these figures are for rows that are not. If new rows are copies as "
            f"often, expect about {money(results.returning.cost, results.unit)} a row. The stored model serves both."
        )
    if not split.automatic:
        return
    if split.group:
        yield (
            f"Rows that share a value of {split.group!r} are alike, so the folds keep them together, and these figures "
            "are for new values. `validation: {group: none}` overrules that."
        )
    if returning := results.returning:
        saves = "" if returning.savings is None else f", which saves {percent(returning.savings, 0)}"
        yield (
            f"For values of {split.group!r} that return, expect about {money(returning.cost, results.unit)} a "
            f"row{saves}. The stored model serves both."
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


def _leaks(results: Results) -> Iterator[str]:
    if leaks := [name for name, reason in results.data.left_out.items() if reason == "leak"]:
        yield f"Left out for giving the target away: {listing(leaks)}. `data.keep` brings a column back."


def _period(results: Results) -> Iterator[str]:
    if not (period := results.period):
        return
    per = period.per
    opening = f"Each {per}, on {short(period.volume)} rows" if per else f"On {short(period.volume)} rows"
    counts = f"about {period.mistakes:,.0f} mistakes"
    if period.caught is not None:
        counts = (
            f"about {period.caught:,.0f} {results.positive} caught, {period.missed:,.0f} missed and "
            f"{period.false_alarms:,.0f} false alarms"
        )
    reviews = f", with {period.reviewed:,.0f} rows reviewed" if period.reviewed else ""
    text = f"{opening}: {counts}{reviews}, costing {money(period.cost, results.unit)}"
    if saving := period.saving:
        text += (
            f"; the saving against {saving.name} is {money(saving.value, results.unit)} ({number(saving.low)} to "
            f"{number(saving.high)})"
        )
    yield text + "."


def _sureness(results: Results) -> Iterator[str]:
    winner, *others = results.ranking
    if not others:
        return
    if results.blend_by_default and results.shipped != winner.name:
        yield (
            f"{winner.name} ranks first, but not clearly ahead of {results.shipped} ({_gap(results)}). The blend is "
            "stored, since so small a lead is mostly luck."
        )
        return
    chance = f"{percent(winner.p_best, 0)} likely to be the best"
    if results.clearly_ahead:
        yield f"{winner.name} is clearly ahead: {chance}."
        return
    peers = [row for row in others if row.as_good]
    names = ", ".join(row.name for row in peers[:3]) + (f" and {len(peers) - 3} more" if peers[3:] else "")
    quickest = min([winner, *peers], key=lambda row: row.fit_seconds).name
    yield (
        f"{winner.name} is not clearly ahead ({chance}): {names} may be as good. The cheapest of them to fit is "
        f"{quickest}."
    )


def _workload(results: Results) -> Iterator[str]:
    if results.right_actions or len(results.actions) > len(results.classes):
        largest = sorted(results.shares.items(), key=lambda each: -each[1])[:MOST_ACTIONS]
        if largest:
            yield f"Shares of the rows: {', '.join(f'{name} {percent(share)}' for name, share in largest)}."


def _monotone(results: Results) -> Iterator[str]:
    ways = {"increasing": "never falls", "decreasing": "never rises"}
    if parts := [f"{ways[way]} with {name!r}" for name, way in results.data.monotone.items()]:
        yield f"The stored model's probability of {results.positive} {', and '.join(parts)}."


def _gap(results: Results) -> str:
    gap = results.row(results.shipped).behind_winner
    span = f"95% interval {number(gap.low)} to {number(gap.high)}"
    return f"by {number(gap.value)} in {METRIC_NAMES[results.rank_by]}, {span}"


def _shipping(results: Results) -> Iterator[str]:
    if results.shipped != results.winner and not results.blend_by_default:
        yield f"{results.shipped} is stored as `ship` asks. The winner, {results.winner}, leads it ({_gap(results)})."
    if holdout := results.holdout:
        low, high = holdout.interval
        yield (
            f"On the {holdout.rows:,} holdout rows, which had no part in any choice, {holdout.name} cost "
            f"{money(holdout.cost, results.unit)} a row ({number(low)} to {number(high)})."
        )
        if missed := [each for each in holdout.constraints if not each.met]:
            yield f"Missed on the holdout: {'; '.join(map(constraint_text, missed))}."


def about_sensitivity(results: Results) -> list[str]:
    if not (found := results.sensitivity):
        return []
    low, high, close = found.holds_from, found.holds_to, found.close
    holds = (
        "wins only at about that ratio"
        if low == high
        else f"stays the winner for ratios from {short(low)} to {short(high)}"
    )
    opening = f"You put a miss at {short(found.ratios[found.stated])} times a false alarm."
    text = f"{opening} {results.winner} {holds}"
    sides = {"below": found.below, "above": found.above}
    others = [f"{side} that, {name} takes over" for side, name in sides.items() if name]
    if found.below and found.below == found.above:
        others = [f"outside that, {found.below} takes over"]
    kept = [
        f"If the true ratio is {how} ({short(each.ratio)}), keeping this threshold costs "
        f"{money(each.cost, results.unit)} "
        f"a row, against {number(each.retuned)} after choosing again."
        for how, each in zip(("half", "double"), found.keeping_threshold, strict=True)
    ]
    text += f"; {'; '.join(others)}." if others else ", the whole range tried."
    span, points = f"From {short(close.from_)} to {short(close.to)}", short(100 * close.within)
    if results.featured.rank > 1:
        text = f"{opening} {span}, the savings of {results.shipped} are within {points} points of the best."
    elif (close.from_, close.to) != (low, high):
        text += f" {span}, its savings are within {points} points of the best."
    return [text, *kept]


def about_assumptions(results: Results) -> list[str]:
    sentences = []
    for each in results.assumptions:
        ends = (each.holds_from, each.holds_to)
        span = "only at about that figure" if ends[0] == ends[1] else f"from {short(ends[0])} to {short(ends[1])}"
        text = f"You assume {each.name} = {short(each.value)}. {results.shipped} stays the best choice, or within "
        text += f"{short(100 * each.within)} points of savings of it, {span}"
        text += ", the whole range tried." if ends == (each.values[0], each.values[-1]) else "."
        for error in each.errors:
            text += (
                f" If it is really {short(error.value)}, these decisions cost {money(error.cost, results.unit)} a row; "
                f"knowing that would save {number(error.regret, 2)}."
            )
        sentences.append(text)
    return sentences


def about_tuning(results: Results) -> list[str]:
    sentences, stored = [], results.featured
    if habit := results.habit:
        how = "at a threshold of 0.5" if results.positive else "taking the likeliest class"
        sentences.append(
            f"Accuracy would have picked {habit.name}, {how}: {percent(habit.accuracy)} right, at a cost of "
            f"{money(habit.cost, results.unit)} a row. {stored.name} is {percent(stored.accuracy)} right, at "
            f"{money(stored.cost, results.unit)}."
        )
    best = results.best_by
    if len(set(best.values())) > 1:
        picks = ", ".join(f"{METRIC_NAMES[metric]} picks {name}" for metric, name in best.items())
        sentences.append(f"The measures disagree on the tuned candidates: {picks}.")
    elif results.ranking[1:]:
        sentences.append(f"Cost, accuracy, F1 and F-beta all put {best['cost']} first.")
    return sentences


def about_words(results: Results) -> list[str]:
    by_side: dict[tuple[str, str], list[str]] = {}
    for each in results.explanation.words:
        by_side.setdefault((each.feature, each.class_), []).append(each.word)
    return [
        f"In {feature!r}, these point to {label}: {', '.join(map(repr, words[:MOST_WORDS]))}."
        for (feature, label), words in list(by_side.items())[:MOST_WORD_LISTS]
    ]
