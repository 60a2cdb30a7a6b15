"""Warnings that follow from a ranking."""

from collections.abc import Iterator

from selector.core.errors import listing
from selector.core.notices import Notice
from selector.core.results.ranking import Ranking


def ranking_notices(ranking: Ranking) -> list[Notice]:
    return [*_infeasible(ranking), *_no_gain(ranking), *_reversed(ranking), *_failed_incumbent(ranking)]


def _infeasible(ranking: Ranking) -> Iterator[Notice]:
    if not ranking.row(ranking.winner).feasible:
        message = f"No candidate can meet the constraints; {ranking.winner} comes closest."
        yield Notice("infeasible", message, serious=True)
    elif not ranking.row(ranking.shipped).feasible:
        message = f"The stored model, {ranking.shipped}, does not meet the constraints."
        yield Notice("infeasible", message, serious=True)


def _no_gain(ranking: Ranking) -> Iterator[Notice]:
    versus, shipped = ranking.versus_constant, ranking.row(ranking.shipped)
    if not versus.beaten:
        how = "beats" if versus.value <= 0 else "is shown to beat"
        message = f"No candidate {how} the best constant decision ({versus.name})."
        if not next(each.feasible for each in ranking.baselines if each.name == versus.name):
            message += " That decision does not meet the constraints, though."
        yield Notice("no_gain", message, serious=True)
    elif ranking.rank_by == "cost" and shipped.name != ranking.winner and (shipped.savings or 0) <= 0:
        message = f"The stored model, {shipped.name}, does not beat the best constant decision."
        yield Notice("no_gain", message, serious=True)


def _reversed(ranking: Ranking) -> Iterator[Notice]:
    if backwards := [row.name for row in ranking.ranking if row.roc_auc is not None and row.roc_auc < 0.4]:
        yield Notice(
            "reversed_scores",
            f"The scores of {listing(backwards)} are reversed: they point the wrong way (ROC AUC under 0.4). For "
            "scores made elsewhere, set `higher_is`.",
        )


def _failed_incumbent(ranking: Ranking) -> Iterator[Notice]:
    if any(each.name == ranking.incumbent for each in ranking.failed):
        message = f"The incumbent, {ranking.incumbent}, failed and is not compared."
        yield Notice("incumbent_failed", message, serious=True)
