"""What a model looks at: how much dearer its held-out decisions get when one feature is shuffled."""

from collections.abc import Mapping, Sequence

import numpy as np

from selector.decision.crossfit import Judged
from selector.metrics.problem import Problem
from selector.metrics.tally import ratio
from selector.records import Folds, Json, Probe

MOST_FOLDS = 5


def importances(
    judged: Judged, probes: Sequence[Mapping[str, Probe | None]], names: Sequence[str], problem: Problem, folds: Folds
) -> list[Json]:
    """`probes` has, for the first judged folds, those of each fitted member. `problem` is over all slots."""
    blocks = len(names) + 1
    sums, counts = np.zeros((blocks, problem.classes)), np.zeros(problem.classes)
    deciding = problem.costs.when_deciding(problem.truth).fixed
    for fold, policy, found in zip(folds.judged, judged.fold_policies, probes, strict=False):
        present = {name: probe for name, probe in found.items() if probe}
        if not present or len(present) < len(found):
            return []
        slots = np.tile(fold.slots.start + next(iter(present.values())).rows, blocks)
        rows = problem.take(slots)
        members = [
            present[each.scored.name].scores if each.scored.name in present else each.shipped.scores[slots]
            for each in judged.members
        ]
        actions = policy.apply(members, rows.costs.known(deciding)).actions
        of_class = np.eye(problem.classes)[rows.truth[: len(slots) // blocks]]
        sums += rows.costs.incurred(rows.truth, actions).reshape(blocks, -1) @ of_class
        counts += of_class.sum(0)
    # Probes take equally many rows of each class, so the classes are weighted back to their real shares.
    cost = ratio(sums, counts) @ (problem.support * problem.class_weights) / len(problem.truth)
    order = np.argsort(cost[0] - cost[1:], kind="stable")
    return [{"feature": names[index], "cost": float(cost[index + 1] - cost[0])} for index in order]
