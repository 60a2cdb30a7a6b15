"""A run's held-out record as tables."""

import numpy as np
import pandas as pd

from selector.plan import Plan
from selector.prediction.model import Model
from selector.stages.deciding import Decided


def row_records(plan: Plan, decided: Decided, model: Model) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The winner's held-out decisions, and every candidate's raw held-out scores, in the order of the data."""
    folds, problem, classes = plan.folds, decided.problem, plan.dataset.classes.names
    sizes = [len(fold.test) for fold in folds.judged]
    index = {
        "row": plan.dataset.positions[folds.rows[folds.judged_slots]],
        "repeat": np.repeat([fold.repeat for fold in folds.judged], sizes),
        "fold": np.repeat([fold.number for fold in folds.judged], sizes),
    }
    winner, labels = next(iter(decided.judged.values())).held_out, model.action_labels()
    out_of_fold = index | {
        "truth": np.array(model.classes, dtype=object if labels.dtype == object else None)[problem.truth]
    }
    out_of_fold |= {f"p_{name}": column for name, column in zip(classes, winner.probabilities.T, strict=True)}
    out_of_fold |= {"decision": labels[winner.actions], "cost": problem.costs.incurred(problem.truth, winner.actions)}
    scores = dict(index)
    for name, each in decided.judged.items():
        raw = each.held_out.scores
        scores |= {
            f"{name}:{label}": column for label, column in zip(classes[::-1], np.atleast_2d(raw.T)[::-1], strict=False)
        }
    order = np.lexsort((index["row"], index["repeat"]))
    return (
        pd.DataFrame({name: values[order] for name, values in out_of_fold.items()}),
        pd.DataFrame({name: values[order] for name, values in scores.items()}),
    )
