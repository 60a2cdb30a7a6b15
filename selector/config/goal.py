"""From the config's names to a `Goal` over class indices."""

from collections.abc import Callable

import numpy as np

from selector.config.schema import Constraints, Ranked
from selector.errors import InputError, Key
from selector.metrics.costs import default_beta
from selector.metrics.goal import Constraint, Goal


def build_goal(
    config: Ranked, constraints: Constraints, mean_costs: np.ndarray, find: Callable[[str, Key], int]
) -> Goal:
    binary = len(mean_costs) == 2
    resolved = []
    for kind in ("min_recall", "min_precision", "max_false_positive_rate", "max_flagged"):
        bound, key = getattr(constraints, kind), ("constraints", kind)
        if isinstance(bound, dict):
            resolved += [Constraint(kind, value, find(name, (*key, name))) for name, value in bound.items()]
        elif bound is not None and binary:
            resolved.append(Constraint(kind, bound))
        elif bound is not None:
            raise InputError(
                f"with {len(mean_costs)} classes there is no positive one. Use min_recall or min_precision and "
                "name the class, as in {CLASS: 0.9}.",
                key,
            )
    return Goal(
        metric=config.rank_by,
        beta=config.beta or default_beta(mean_costs),
        average="positive" if binary else config.average,
        constraints=tuple(resolved),
        prevalence=config.costs.prevalence if config.costs else None,
    )
