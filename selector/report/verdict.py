"""The answer in plain sentences, shared by the terminal, Markdown and the page."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from selector.core.results.run import Results
from selector.report.circumstances import circumstances, holdout_misses
from selector.report.sums import Sums, may_claim_saving, sums_of
from selector.report.text import METRIC_NAMES, number, percent, score, short
from selector.report.words import in_words, quoted, without_model

MOST_ACTIONS = 8

_SINGULARS = {"mistakes": "mistake", "false alarms": "false alarm", "get ": "gets ", "go ": "goes "}
Tone = Literal["alert", "lead", "figures", "plain"]


@dataclass(frozen=True)
class Sentence:
    text: str
    tone: Tone = "plain"  # the page shows `figures` as tiles instead


@dataclass(frozen=True)
class Case:
    rows: str
    what: str
    role: str  # right, wrong or review


def verdict(results: Results) -> list[Sentence]:
    """Anything that should stop the reader comes first."""
    alerts = [*(each.message for each in results.warnings if each.serious), *holdout_misses(results)]
    sums = sums_of(results)
    figures = [*_expectation(results, sums), *_saving(results, sums), *_in_cases(results, sums)]
    return [
        *(Sentence(each, "alert") for each in alerts),
        Sentence(_recommendation(results), "lead"),
        *(Sentence(each, "figures") for each in figures),
        *map(Sentence, [*_reason(results), *_step(results, sums), *circumstances(results)]),
    ]


def _recommendation(results: Results) -> str:
    row, versus = results.featured, results.versus_incumbent
    opening = f"Keep {row.name}, the incumbent" if results.incumbent == row.name else f"Use {row.name}"
    if not row.feasible or (results.versus_constant and not results.versus_constant.beaten):
        opening = f"The best tried is {row.name}" if row.rank == 1 else f"The stored model is {row.name}"
    elif not may_claim_saving(results):
        opening = f"Settle the warning first. As things stand, the choice is {row.name}"
    elif versus and not versus.beaten and results.row(versus.name).feasible:
        opening = f"Nothing shows that you should replace {versus.name}. The stored model is {row.name}"
    mix = f", a mix of {len(row.params['weights'])} models" if row.kind == "blend" else ""
    return f"{opening}{mix}, {_rule(results)}."


def _rule(results: Results) -> str:
    row = results.featured
    if row.kind == "labels":
        return "with its decisions as given"
    if row.grade:
        return f"flagging grade {row.grade} and those {'before' if row.flags_below else 'after'} it"
    if row.threshold is None:
        raw = row.raw_threshold
        return "taking the best action for each row" if raw is None else f"at a raw cut-off of {short(raw)}"
    if row.threshold in (0, 1):
        return f"flagging {'no' if row.threshold else 'every'} row"
    does = f"choosing {quoted(results.actions[1])} for" if results.right_actions else "flagging"
    if row.kind == "scores" and row.raw_threshold is not None:
        at = f"{row.raw_threshold:.4g}"
        return f"{does} each row whose score is {f'under {at}' if row.flags_below else f'{at} or more'}"
    chance = f"{100 * row.threshold:.3g}%" if row.threshold < 0.99 else f"{100 * row.threshold:.6g}%"
    return (
        f"{does} each row where the chance that {results.data.target} is {quoted(results.positive)} is {chance} or more"
    )


def _expectation(results: Results, sums: Sums) -> Iterator[str]:
    estimate, metric = results.estimate, results.rank_by
    if metric == "cost":
        yield (
            f"Expect a cost of {sums.with_unit(sums.expected)} a row, most likely {sums.low} to "
            f"{sums.high} (95% interval)."
        )
        return
    at_cost = f" That costs {sums.with_unit(sums.expected)} a row." if results.has_costs else ""
    span = f"most likely {score(estimate.low)} to {score(estimate.high)} (95% interval)"
    yield f"Expect {METRIC_NAMES[metric]} {score(estimate.value)}, {span}.{at_cost}"


def _saving(results: Results, sums: Sums) -> Iterator[str]:
    gain, is_by_cost = results.versus_incumbent or results.versus_constant, results.rank_by == "cost"
    if gain is None:
        yield "Nothing meets the constraints without a model, so no saving is stated."
        return
    rival = f"the incumbent, {gain.name}" if results.versus_incumbent else without_model(gain.name)
    span = f"95% interval {number(gain.low)} to {number(gain.high)}"
    what = "saving" if is_by_cost else f"gain in {METRIC_NAMES[results.rank_by]}"
    if results.versus_incumbent and not results.row(gain.name).feasible:
        rival += ", which does not meet the constraints"
    if not gain.beaten:
        yield (
            f"Against {rival}, {'it does worse' if gain.high < 0 else 'there may be no ' + what + ' at all'} ({span})."
        )
    elif not may_claim_saving(results):
        yield f"No {what} is stated while the warning stands."
    elif is_by_cost:
        share = f", which is {sums.share}" if sums.share else ""
        yield f"Against {rival}, at {sums.rival}, that saves {sums.with_unit(sums.saving)} a row ({span}){share}."
    else:
        yield f"Against {rival}, that is a {what} of {score(gain.value)} ({span})."


def period_words(results: Results) -> str:
    period = results.period or results.per_thousand
    rows = short(period.volume) if period else ""
    return f"Each {period.per}, on {rows} rows" if period and period.per else f"In every {rows} rows"


def cases(results: Results) -> list[Case]:
    """What becomes of the rows of one period, or of a thousand."""
    if (period := results.period or results.per_thousand) is None:
        return []
    found = [(period.mistakes, "mistakes", "wrong")]
    if period.caught is not None and period.missed is not None and period.false_alarms is not None:
        found = [
            (period.caught, f"{quoted(results.positive)} caught", "right"),
            (period.missed, "missed", "wrong"),
            (period.false_alarms, "false alarms", "wrong"),
        ]
    if results.right_actions:
        largest = sorted(results.shares.items(), key=lambda each: -each[1])[:MOST_ACTIONS]
        found += [
            (share * period.volume, f"get {quoted(name)} ({percent(share)})", "review") for name, share in largest
        ]
    elif len(results.actions) > len(results.classes):
        found.append(
            (period.reviewed, f"go to a person for review ({percent(period.reviewed / period.volume)})", "review")
        )
    return [_case(*each) for each in found]


def _case(rows: float, what: str, role: str) -> Case:
    count = "under 1" if 0 < rows < 0.5 else f"{rows:,.0f}"
    is_one = count in ("1", "under 1")
    return Case(count, _of_one(what) if is_one else what, role)


def _of_one(what: str) -> str:
    for plural, singular in _SINGULARS.items():
        if what.startswith(plural):
            return singular + what.removeprefix(plural)
    return what


def _in_cases(results: Results, sums: Sums) -> Iterator[str]:
    if not (found := cases(results)):
        return
    outcomes, work = (
        [f"{each.rows} {each.what}" for each in found if (each.role == "review") == is_work]
        for is_work in (False, True)
    )
    text = f"{period_words(results)}: {in_words(outcomes)}."
    text += f" Of all those rows, {in_words(work, len(work))}." if work else ""
    if (period := results.period) and results.has_costs:
        text += f" That costs {sums.over_period(sums.expected)}"
        if period.saving and period.saving.low > 0 and sums.saving and may_claim_saving(results):
            text += f" and saves {sums.over_period(sums.saving)}"
        text += "."
    yield text


def _reason(results: Results) -> Iterator[str]:
    winner, stored = results.ranking[0], results.row(results.shipped)
    if len(results.ranking) == 1:
        return
    tied = [row.name for row in results.ranking if row.as_good and row is not stored]
    gap = stored.behind_winner
    lead = (
        f"by {number(gap.value)} in {METRIC_NAMES[results.rank_by]}, 95% interval "
        f"{number(gap.low)} to {number(gap.high)}"
    )
    if results.retuned and stored is not winner:
        if results.retuned.better:
            yield f"{winner.name} would now be better than {stored.name} ({lead}). Run the config again to store it."
        else:
            yield f"No candidate is now clearly better than {stored.name}; {winner.name} ranks first ({lead})."
    elif stored is not winner and not results.blend_by_default:
        yield (
            f"{stored.name} is stored as `ship` asks. The winner, {winner.name}, "
            f"{f'leads it ({lead})' if gap.value else 'is level with it'}."
        )
    elif not tied and (not winner.feasible or (results.versus_constant and not results.versus_constant.beaten)):
        yield f"{winner.name} comes first, but that does not make it worth using."
    elif not tied:
        feasible = sum(row.feasible for row in results.ranking)
        only = feasible == 1 and winner.feasible
        yield (
            f"{winner.name} is {'the only one that meets the constraints' if only else 'clearly ahead of the others'}."
        )
    elif results.blend_by_default:
        first = "" if stored is winner else f" {winner.name} ranks first, but so small a lead is mostly luck."
        yield (
            f"These rows cannot tell {stored.name} from {in_words(tied)}.{first} The blend is chosen because it "
            "combines several models, which holds up best on new rows."
        )
    else:
        yield f"{winner.name} is chosen because it ranks first, but these rows cannot tell it from {in_words(tied)}."


def _step(results: Results, sums: Sums) -> Iterator[str]:
    """The tables show what was measured, so any difference from the expected figure must be accounted for."""
    if results.rank_by != "cost":
        measured, expected = score(results.featured.metric(results.rank_by)), score(results.estimate.value)
        if measured != expected:
            yield (
                f"It measured {measured} on held-out rows. The best of several tries is partly luck, hence {expected}."
            )
    elif sums.measured != sums.expected:
        yield (
            f"It measured {sums.measured} on held-out rows. The best of several tries is partly luck, so "
            f"{sums.allowance} is added, which makes {sums.expected}."
        )
