"""What a model looks at: how much dearer its held-out decisions get when one feature is shuffled."""

import numpy as np

from selector.core.record import Record
from selector.core.results.run import Importance
from selector.core.tally import ratio
from selector.ranking.standings import Standings


def importances(record: Record, standings: Standings) -> tuple[Importance, ...]:
    """Of the candidate to ship; none unless the record has shuffled scores for each of its fitted members."""
    shipped, problem, folds = standings.shipped, standings.problem, record.folds
    fitted = {each.candidate.name for each in shipped.members if each.candidate.kind == "fitted"}
    if not fitted or not record.shuffled or any(fitted - set(by_member) for by_member in record.shuffled):
        return ()
    blocks = len(record.features) + 1
    sums, counts = np.zeros((blocks, problem.classes)), np.zeros(problem.classes)
    for fold, policy, by_member in zip(folds.judged, shipped.fold_policies, record.shuffled, strict=False):
        sample = fold.start + by_member[min(fitted)].rows
        slots = np.tile(sample, blocks)
        rows = problem.take(slots - folds.judged_slots.start)
        members = [
            by_member[each.candidate.name].scores if each.candidate.name in fitted else each.final.scores[slots]
            for each in shipped.members
        ]
        actions = policy.apply(members, rows.costs.known(problem.deciding_costs.fixed)).actions
        by_class = np.eye(problem.classes)[rows.truth[: len(sample)]]
        if rows.given_weights is not None:
            by_class *= rows.given_weights[: len(sample), None]
        sums += rows.costs.incurred(rows.truth, actions).reshape(blocks, -1) @ by_class
        counts += by_class.sum(0)
    # The sample has equally many rows of each class, so the classes are weighted back to their real shares.
    cost = ratio(sums, counts) @ problem.support / problem.support.sum()
    added = cost[1:] - cost[0]
    order = np.argsort(-added, kind="stable")
    return tuple(Importance(feature=record.features[index], cost=float(added[index])) for index in order)
