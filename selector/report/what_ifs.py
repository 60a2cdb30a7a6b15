"""What would happen under other costs, assumptions or habits, in sentences."""

from selector.core.results.run import Results
from selector.report.text import METRIC_NAMES, money, number, percent, short
from selector.report.words import quoted

MOST_WORDS, MOST_WORD_LISTS = 8, 6


def about_sensitivity(results: Results) -> list[str]:
    if not (found := results.sensitivity):
        return []
    close, ratios = found.close, found.ratios
    text = f"You put a miss at {short(ratios[found.stated])} times a false alarm."
    if len(results.ranking) > 1:
        span = f"From {short(close.from_)} to {short(close.to)} times" if close.from_ < close.to else "Only there"
        text += (
            f" {span}, {results.featured.name} is within {short(100 * close.within)} points of savings of the cheapest"
        )
        beyond = {"below": ratios.index(close.from_) - 1, "above": ratios.index(close.to) + 1}
        others = [
            f"just {side} that, {found.leaders[at]} is cheapest" for side, at in beyond.items() if 0 <= at < len(ratios)
        ]
        text += f"; {'; '.join(others)}." if others else ", over the whole range tried."
    kept = [
        f"If the true ratio is {how} ({short(each.ratio)}), keeping this threshold costs "
        f"{money(each.cost, results.unit)} "
        f"a row, against {number(each.retuned)} after choosing again."
        for how, each in zip(("half", "double"), found.keeping_threshold, strict=True)
    ]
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
                f"knowing that would save {number(error.regret, 2) if error.regret else 'nothing'}."
            )
        sentences.append(text)
    return sentences


def about_tuning(results: Results) -> list[str]:
    sentences, stored = [], results.featured
    if habit := results.habit:
        how = "at a threshold of 0.5" if results.positive else "taking the likeliest class"
        figure = "f1" if results.rank_by == "cost" else results.rank_by

        def outcome(accuracy: float, cost: float, other: float) -> str:
            beside = (
                f"costs {money(cost, results.unit)} a row"
                if results.has_costs
                else f"has {METRIC_NAMES[figure]} {other:.3f}"
            )
            return f"is right on {percent(accuracy)} of the rows and {beside}"

        sentences.append(
            f"The usual habit is to use the most accurate model {how}. That is {habit.name} with no "
            "tuning, so not as in "
            f"the ranking: it {outcome(habit.accuracy, habit.cost, getattr(habit, figure))}. {stored.name}, with its "
            f"rule, {outcome(stored.accuracy, stored.cost, stored.metric(figure))}, as measured."
        )
    best = {metric: name for metric, name in results.best_by.items() if metric != "cost" or results.has_costs}
    if len(set(best.values())) > 1:
        picks = ", ".join(f"{METRIC_NAMES[metric]} {name}" for metric, name in best.items())
        sentences.append(f"The first in each column of the ranking differs: {picks}.")
    return sentences


def about_words(results: Results) -> list[str]:
    by_side: dict[tuple[str, str], list[str]] = {}
    for each in results.explanation.words:
        by_side.setdefault((each.feature, each.class_), []).append(each.word)
    return [
        f"In {feature!r}, these point to {quoted(label)}: {', '.join(map(repr, words[:MOST_WORDS]))}."
        for (feature, label), words in list(by_side.items())[:MOST_WORD_LISTS]
    ]
