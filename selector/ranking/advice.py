"""Whether a rule that was tuned on these rows would do clearly better than the stored one."""

import numpy as np

from selector.core.problem import Problem
from selector.decision.methods import Method
from selector.decision.policy import Decisions, tune_policy
from selector.ranking.bootstrap import Bootstrap
from selector.ranking.paired import saving

FOLDS = 5
FEWEST_OF_A_CLASS = 10
MOST_TUNING_ROWS = 50_000


def retuning_advice(
    decisions: Decisions, problem: Problem, blocks: np.ndarray, bootstrap: Bootstrap, misses_constraint: bool
) -> str | None:
    """`blocks` of rows stay together."""
    if problem.class_rows.min() < FEWEST_OF_A_CLASS or blocks.max() + 1 < FOLDS:
        return None
    actions, violation = np.zeros(len(blocks), np.int16), 0.0
    for fold in range(FOLDS):
        held, others = np.flatnonzero(blocks % FOLDS == fold), np.flatnonzero(blocks % FOLDS != fold)
        others = others[:: len(others) // MOST_TUNING_ROWS + 1]
        tuned = tune_policy([decisions.scores[others]], problem.take(others), Method("quick"))
        actions[held] = tuned.policy.apply([decisions.scores[held]], problem.deciding_costs.take(held)).actions
        violation += tuned.violation
    how = "`selector retune DIR --data FILE --out DIR2` does that, with no new fit."
    if violation:
        return None
    if misses_constraint:
        return f"A rule that is tuned on these rows would meet the constraints. {how}"
    saved = saving(actions, decisions.actions, problem, bootstrap)
    if problem.goal.metric == "cost" and saved.low > 0:
        span = f"95% interval {saved.low:.3g} to {saved.high:.3g}"
        return f"A rule that is tuned on these rows would save {saved.value:.3g} a row on held-out ones ({span}). {how}"
    return None
