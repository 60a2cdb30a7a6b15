"""A candidate from the config, checked and ready to fit."""

import inspect
import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from selector.config.candidates import Candidate, Range
from selector.core.documents import Params
from selector.core.errors import InputError, Key, describe, listing, suggestion
from selector.core.labels import Classes
from selector.learners.by_column import check_by_column, goes_by_column, has_positions
from selector.learners.catalogue import CATALOGUE, SCALED, Entry, entry_for_class
from selector.learners.encoding import Encoding
from selector.learners.parameters import effective_name, rival_names
from selector.learners.part import Part
from selector.learners.thrift import Thrift
from selector.learners.user_code import code_fingerprint, home_of, import_class, trace
from selector.tables.features import Features

Space = dict[str, Range | list[Any]]
_WELL_KNOWN = {
    "sklearn",
    "lightgbm",
    "xgboost",
    "imblearn",
    "sklearn_compat",
    "numpy",
    "scipy",
    *sys.stdlib_module_names,
}
_BALANCING = {"class_weight", "class_weights", "auto_class_weights", "is_unbalance"}
_SCORING = ("predict_proba", "decision_function", "predict")


@dataclass(frozen=True)
class Recipe:
    """`parts` are the steps, then the model. Parameters of step N go by `steps.N.NAME`."""

    parts: tuple[Part, ...]
    encoding: Encoding | None  # None: the DataFrame as read
    weights: str
    params: Params  # those the user or the search chose
    effort: float
    thrift: Thrift
    modules: frozenset[str]
    code: str
    by_column: bool = False  # whether the model has parameters to translate from the features to their encoding

    @property
    def is_well_known(self) -> bool:
        """Whether all its code comes from libraries that are known to survive a fork."""
        return {module.partition(".")[0] for module in self.modules} <= _WELL_KNOWN

    @property
    def leaves_input_alone(self) -> bool:
        """Whether it can be handed the encoded rows that other candidates share, rather than a copy."""
        plain_model = len(self.parts) == 1 and entry_for_class(self.parts[0].kind) is not None
        return plain_model and self.encoding is not None

    @property
    def takes_threads(self) -> bool:
        """A forest grows the same trees on any number of threads, unless the user has said how many."""
        model = self.parts[-1]
        return model.kind.__module__ == "sklearn.ensemble._forest" and model.value("n_jobs") is None

    @property
    def thrift_left(self) -> Thrift:
        """Without what would overrule the user: a parameter that was set, or the balance of the classes."""
        if self.encoding is None:
            return Thrift()
        model = self.parts[-1]
        chosen = {effective_name(model.kind, name) for name in self.params}
        thrift = replace(self.thrift, growth=tuple(each for each in self.thrift.growth if each.parameter not in chosen))
        thrift = replace(thrift, fewest_columns=0) if "colsample_bytree" in chosen else thrift
        balances = self.weights != "none" or len(self.parts) > 1 or chosen & _BALANCING
        return replace(thrift, thins=False, most_rows=None) if balances else thrift

    def locate(self, name: str) -> tuple[int, str]:
        if name.startswith("steps."):
            _, index, bare = name.split(".", 2)
            return int(index), bare
        return len(self.parts) - 1, name

    def value(self, name: str) -> Any:
        index, bare = self.locate(name)
        return self.parts[index].value(bare)

    def with_params(self, params: Params, classes: Classes) -> "Recipe":
        parts = list(self.parts)
        for name, value in params.items():
            index, bare = self.locate(name)
            parts[index] = parts[index].with_params({bare: _by_index(bare, value, classes, ())})
        return replace(self, parts=tuple(parts), params=self.params | params)

    def fingerprint(self) -> str:
        parts = [part.fingerprint() for part in self.parts]
        return repr((parts, self.encoding, self.weights, self.thrift_left, self.code))


def build_recipe(name: str, candidate: Candidate, classes: Classes, *folders: Path) -> tuple[Recipe, Space]:
    key = ("candidates", name)
    given = name if candidate.model is None else candidate.model
    source, entry = _model(given, home_of(given, folders), (*key, "model"))
    base = entry.housekeeping | entry.preset if entry else {}
    if not isinstance(source, type):  # an object keeps its own settings
        base = {name: value for name, value in base.items() if name == "n_jobs" and source.n_jobs is None}
    parts, params = [], dict(candidate.params)
    space: Space = {}
    for index, step in enumerate(candidate.steps):
        here = (*key, "steps", index)
        parts.append(
            _part(
                Part(_step(step.step, home_of(step.step, folders), (*here, "step")), {}),
                step.params,
                step.search,
                classes,
                here,
            )
        )
        params |= {f"steps.{index}.{name}": value for name, value in step.params.items()}
        space |= {f"steps.{index}.{name}": dimension for name, dimension in step.search.items()}
    model = Part(source, {}).with_params(base)
    own = _space(candidate, entry, model.kind, key)
    parts.append(_part(model, candidate.params, own, classes, key))

    encoding = (entry.encoding if entry else SCALED) if candidate.preprocess else None
    if encoding and candidate.steps:
        encoding = replace(encoding, impute=True, pairs=False)  # few steps can take gaps
    try:
        modules = trace([(part.source, part.params) for part in parts] + [list(space.values()), list(own.values())])[1]
    except Exception as error:
        raise InputError(f"it cannot be copied to a worker ({describe(error)}).", key) from None
    modules = frozenset(module for module in modules if not module.startswith(("selector.", "pydantic")))
    effort, thrift = (entry.effort, entry.thrift) if entry else (20, Thrift())
    recipe = Recipe(tuple(parts), encoding, candidate.weights, params, effort, thrift, modules, "")
    _check_weights(recipe, (*key, "weights"))
    return replace(recipe, code=code_fingerprint(modules)), space | own


def for_columns(recipe: Recipe, space: Space, features: Features, unasked: Sequence[str], key: Key) -> Recipe:
    """Checks the parameters that go by column. `unasked` are the columns that selector has left out by itself."""
    settings = [each for part in recipe.parts for each in (part.defaults() | part.params).items()]
    for name, choices in space.items():
        index, bare = recipe.locate(name)
        if isinstance(choices, list):
            settings += [(effective_name(recipe.parts[index].kind, bare), value) for value in choices]
    found = [(name, value) for name, value in settings if goes_by_column(name, value)]
    if not found:
        return recipe
    if unasked and any(has_positions(value) for _, value in found):
        raise InputError(
            f"`{found[0][0]}` goes by column position, and {listing(unasked)} left out moves the positions. List it "
            "under `data.drop` or `data.keep`, and count the columns that remain.",
            key,
        )
    if recipe.encoding is None:
        return recipe
    columns = features.used
    for name, value in found:
        check_by_column(name, value, columns, translatable=len(recipe.parts) == 1, key=key)
    # Pairs would mix the columns that the parameter speaks of.
    return replace(recipe, encoding=replace(recipe.encoding, pairs=False), by_column=len(recipe.parts) == 1)


def fit_takes(estimator: Any, name: str) -> bool:
    return name in inspect.signature(estimator.fit).parameters


def weight_parameter(estimator: Any) -> str | None:
    """The name under which `fit` takes row weights, if it does."""
    if steps := getattr(estimator, "steps", None):
        inner = weight_parameter(steps[-1][1])
        return inner and f"{steps[-1][0]}__{inner}"
    takes_any = any(each.kind is each.VAR_KEYWORD for each in inspect.signature(estimator.fit).parameters.values())
    return "sample_weight" if takes_any or fit_takes(estimator, "sample_weight") else None


def _model(given: Any, folder: Path, key: Key) -> tuple[Any, Entry | None]:
    entry = CATALOGUE.get(given) if isinstance(given, str) else None
    if entry:
        try:
            return import_class(entry.path, Path(__file__).parent, key), entry
        except InputError:
            if entry.extra is None:
                raise
            raise InputError(f"{given} is not installed. Run `pip install {entry.extra}`.", key) from None
    if isinstance(given, str) and "." not in given and ":" not in given:
        raise InputError(
            f"unknown model {given!r}. {suggestion(given, CATALOGUE)} For any other classifier, give `model:` its "
            "import path.",
            key,
        )
    from sklearn.base import ClusterMixin, RegressorMixin

    source = import_class(given, folder, key) if isinstance(given, str) else given
    kind = source if isinstance(source, type) else type(source)
    scores = any(hasattr(kind, method) for method in _SCORING)
    if not hasattr(kind, "fit") or not scores or issubclass(kind, RegressorMixin | ClusterMixin):
        raise InputError(f"expected a classifier: an estimator class with fit and predict. Found {given!r}.", key)
    return source, entry_for_class(kind)


def _step(given: Any, folder: Path, key: Key) -> Any:
    source = import_class(given, folder, key) if isinstance(given, str) else given
    if not hasattr(source, "fit_resample") and not (hasattr(source, "fit") and hasattr(source, "transform")):
        raise InputError(f"expected an estimator class with fit and transform, or fit_resample. Found {given!r}.", key)
    return source


def _space(candidate: Candidate, entry: Entry | None, kind: type, key: Key) -> Space:
    if candidate.search != "auto":
        return dict(candidate.search) if isinstance(candidate.search, dict) else {}
    if entry is None:
        raise InputError("only built-in models have an automatic space. List the ranges.", (*key, "search"))
    taken = {rival for name in candidate.params for rival in rival_names(kind, name)}
    free = {name: each for name, each in entry.space.items() if name not in taken}
    return {name: each if isinstance(each, list) else Range(**each) for name, each in free.items()}


def _part(part: Part, params: Params, space: Space, classes: Classes, key: Key) -> Part:
    part.check_names(
        {name: (*key, "params", name) for name in params} | {name: (*key, "search", name) for name in space}
    )
    # An estimator object may hold class weights by label too, or a parameter under another name.
    inside = {} if isinstance(part.source, type) else part.defaults()
    given = {
        name: value
        for name, value in inside.items()
        if _is_by_class(name, value) or effective_name(part.kind, name) != name
    } | params
    return part.with_params(
        {name: _by_index(name, value, classes, (*key, "params", name)) for name, value in given.items()}
    )


def _is_by_class(name: str, value: Any) -> bool:
    return isinstance(value, dict) and name.endswith(("class_weight", "class_weights", "sampling_strategy"))


def _by_index(name: str, value: Any, classes: Classes, key: Key) -> Any:
    """Estimators are fitted on class indices, so settings keyed by label are translated."""
    if _is_by_class(name, value):
        return {classes.find(label, key): item for label, item in value.items()}
    return value


def _check_weights(recipe: Recipe, key: Key) -> None:
    if recipe.weights != "none" and weight_parameter(recipe.parts[-1].source) is None:
        raise InputError(
            f"{recipe.parts[-1].kind.__name__} takes no row weights. Remove `weights`; the threshold already "
            "accounts for the costs.",
            key,
        )
