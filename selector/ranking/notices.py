"""Warnings that follow from a ranking."""

from collections.abc import Collection, Iterator, Sequence

from selector.core.errors import listing
from selector.core.notices import Notice
from selector.core.record import Record
from selector.core.results.ranking import Ranking
from selector.core.results.run import Importance
from selector.ranking.segments import segment_notices

NEAR_PERFECT_SAVINGS, NEAR_PERFECT_AUC = 0.95, 0.998
RANKING_CODES = {
    *("infeasible", "no_gain", "reversed_scores", "incumbent_failed", "near_perfect"),
    *("segment_no_gain", "segment_constraint_missed"),
}


def ranking_notices(ranking: Ranking, record: Record) -> list[Notice]:
    of_segments = segment_notices(ranking.segments, record.rows.segments)
    return [*_infeasible(ranking), *_no_gain(ranking), *_reversed(ranking), *_failed_incumbent(ranking), *of_segments]


def _infeasible(ranking: Ranking) -> Iterator[Notice]:
    if not ranking.row(ranking.winner).feasible:
        message = f"No candidate can meet the constraints; {ranking.winner} comes closest."
        yield Notice("infeasible", message, serious=True)
    elif not ranking.featured.feasible:
        message = f"The stored model, {ranking.shipped}, does not meet the constraints."
        yield Notice("infeasible", message, serious=True)


def _no_gain(ranking: Ranking) -> Iterator[Notice]:
    versus = ranking.versus_constant
    if versus is None or versus.beaten:
        return
    if ranking.shipped == ranking.winner:
        claim = f"No candidate {'beats' if versus.value <= 0 else 'is shown to beat'}"
    else:
        claim = f"The stored model, {ranking.shipped}, {'does not' if versus.value <= 0 else 'is not shown to'} beat"
    message = f"{claim} the best decision without a model ({versus.name})."
    yield Notice("no_gain", message, serious=True)


def _reversed(ranking: Ranking) -> Iterator[Notice]:
    if backwards := [
        row.name for row in ranking.ranking if row.kind == "scores" and row.roc_auc is not None and row.roc_auc < 0.4
    ]:
        yield Notice(
            "reversed_scores",
            f"The scores of {listing(backwards)} are reversed: they point the wrong way (ROC AUC under 0.4). For "
            "scores made elsewhere, set `higher_is`.",
        )


def _failed_incumbent(ranking: Ranking) -> Iterator[Notice]:
    if ranking.incumbent is not None and all(row.name != ranking.incumbent for row in ranking.ranking):
        how = "failed" if any(each.name == ranking.incumbent for each in ranking.failed) else "was dropped"
        message = f"The incumbent, {ranking.incumbent}, {how} and is not compared."
        yield Notice("incumbent_failed", message, serious=True)


def near_perfect(
    ranking: Ranking, record: Record, importances: Sequence[Importance], confirmed: Collection[str]
) -> Iterator[Notice]:
    """Such a result is more often a leak, perhaps across columns, than an easy problem."""
    row = ranking.featured
    if (row.savings or 0) < NEAR_PERFECT_SAVINGS and (row.roc_auc or 0) < NEAR_PERFECT_AUC:
        return
    columns = [each.feature for each in importances if each.cost > 0.1 * importances[0].cost > 0]
    if row.name in record.candidates and (outside := record.candidates[row.name].outside):
        columns = list(outside.columns)
    if set(columns or record.features) <= set(confirmed):
        return
    yield Notice(
        "near_perfect",
        f"The result is nearly perfect, and rests on {listing(columns, 6) or 'many columns together'}. If they are not "
        "known at the time of deciding, it is too good to be true: list them under `data.drop`. If they are, say so "
        "under `data.keep`.",
        serious=True,
    )
