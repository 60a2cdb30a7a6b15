"""How a candidate's rule is to be chosen, as the config says."""

from dataclasses import dataclass

from selector.config.candidates import Threshold
from selector.config.schema import Config
from selector.core.errors import InputError, Key, suggestion
from selector.core.labels import Classes
from selector.core.problem import Problem
from selector.core.scores import Outside


@dataclass(frozen=True)
class Method:
    """`tuner` is as in the config, or `given`, which is no tuning: the score's `cutoff`, or the highest score."""

    tuner: str
    cutoff: float | None = None
    seed: int = 0

    @property
    def is_smooth(self) -> bool:
        """Whether no single row matters to the rule that it finds."""
        return self.tuner not in ("exact", "given")

    def quickly(self) -> "Method":
        """For the many trials of a search, Optuna's starting point stands in for its study."""
        return Method("quick") if self.tuner == "optuna" else self


def method_for(name: str, config: Config, problem: Problem, outside: Outside | None) -> Method:
    own = config.lineup[name].threshold
    if outside and outside.is_labels:
        return Method("given", 0.5 if problem.classes == 2 and not outside.holds_actions else None)
    threshold = own or config.threshold
    key = ("candidates", name, "threshold") if own else ("threshold",)
    _check(threshold, problem, key)
    if threshold.fixed is None:
        return Method(threshold.tuner, seed=config.validation.seed)
    fixed = _number_for(threshold.fixed, outside.grades if outside else (), key)
    return Method("given", outside.cutoff(fixed) if outside else fixed)


def _number_for(cutoff: float | str, grades: tuple[str, ...], key: Key) -> float:
    if grades and (place := Classes(grades).index(cutoff)) is not None:
        return place + 1.0
    if grades or isinstance(cutoff, str):
        expected = f"a grade. {suggestion(str(cutoff), grades)}" if grades else "a number."
        raise InputError(f"found {cutoff!r}, expected {expected}", (*key, "fixed"))
    return cutoff


def _check(threshold: Threshold, problem: Problem, key: Key) -> None:
    if threshold.fixed is not None and problem.classes > 2:
        raise InputError(f"one cut-off cannot choose among {problem.classes} classes. Use `tuner: formula`.", key)
    if threshold.tuner == "exact" and not problem.is_one_cut:
        count = len(problem.actions.names)
        raise InputError(f"the exact sweep is for two actions, and there are {count}. Use optuna.", key)
    if threshold.tuner == "exact" and problem.has_row_prices:
        raise InputError("the exact sweep cannot follow prices that differ from row to row. Use optuna.", key)
    if threshold.tuner == "formula" and (problem.goal.constraints or problem.goal.metric != "cost"):
        raise InputError("the formula only minimises cost; it cannot meet constraints or serve F. Use optuna.", key)
