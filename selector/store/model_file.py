"""model.json and estimators/: the stored model."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path

import numpy as np

from selector.core.checksums import sealed, unsealed
from selector.core.costs import Costs
from selector.core.documents import as_json, from_json, json_text
from selector.core.errors import InputError, describe
from selector.core.notices import Notice
from selector.core.openmp import needing_openmp, stop_if_openmp_is_missing
from selector.core.versions import versions
from selector.fitting.execution.rehearsal import rehearse
from selector.learners.portable.form import require, within
from selector.learners.predictor import Predictor
from selector.learners.storage import StoredFit, open_fit, stored_files, unpack
from selector.learners.user_code import home_of, import_beside
from selector.model.description import Description
from selector.model.model import Model
from selector.store.folder import CONFIG, ESTIMATORS, MODEL
from selector.store.snapshot import Snapshot
from selector.store.version_1 import documents, estimators

_ESTIMATOR_LIBRARIES = ("scikit-learn", "lightgbm", "xgboost", "xgboost-cpu", "catboost")
_FREE_KEYS = ("versions", "code_folder")  # no decision depends on them, and code may move


def model_text(description: Description) -> str:
    return json_text(sealed(as_json(description), _FREE_KEYS))


def read_description(snapshot: Snapshot) -> Description:
    document = snapshot.document(MODEL)
    try:
        current = (
            documents.upgrade_model(document) if document["format_version"] == 1 else unsealed(document, _FREE_KEYS)
        )
        description = from_json(Description, current)
        _try_policies(description)
    except Exception as error:
        raise snapshot.damaged(MODEL, describe(error)[:100]) from None
    return description


def _try_policies(about: Description) -> None:
    """Decides one made-up row, which shows whether the parts fit together."""
    classes, costs = len(about.labels), Costs(np.array(about.deciding_costs))
    require(costs.fixed.shape == np.shape(about.fixed_costs) == about.actions.shape, "the cost matrix")
    for each in about.costs().all_formulas:
        require(0 <= each.actual < classes and 0 <= each.action < len(about.actions.names), "a cost formula")
        require(each.inputs, "a cost formula")
    for candidate in filter(None, (about.shipped, about.incumbent)):
        require(set(candidate.members) <= {*about.estimators, *about.outside}, "a member")
        decisions = candidate.policy.apply([_made_up_scores(about, name) for name in candidate.members], costs)
        require(decisions.probabilities.shape == (1, classes), "the calibration")
        require(within(decisions.actions, len(about.actions.names)), "the rule")


def _made_up_scores(about: Description, member: str) -> np.ndarray:
    if member in about.outside and about.outside[member].holds_actions:
        return np.zeros(1, np.int16)
    classes = len(about.labels)
    return np.full((1, classes) if classes > 2 else 1, 1 / classes)


def read_model(snapshot: Snapshot, trust: Collection[str] = ()) -> Model:
    description = read_description(snapshot)
    predictors, notices = {}, []
    for name in description.estimators:
        stored = _stored_fit(snapshot, description, name)
        predictors[name] = _predictor(name, stored, description, snapshot, trust)
        unprobed = stored.archive is not None and not stored.arrays
        if unprobed and _libraries(description.versions) != _libraries(versions()):
            message = (
                f"{name} was stored without probe rows, so its scores cannot be checked under other library "
                f"versions. {_way_out(description, snapshot)}"
            )
            notices.append(Notice("model_unchecked", message))
    return Model(description, predictors, notices)


def current_estimator_files(snapshot: Snapshot) -> dict[str, bytes]:
    """By name. Those of an older format are written anew."""
    description, files = read_description(snapshot), dict[str, bytes]()
    for name, key in description.estimators.items():
        stored = _stored_fit(snapshot, description, name)
        by_suffix = stored_files(stored) if description.format_version == 1 else snapshot.estimator_files(key)
        files |= {key + suffix: content for suffix, content in by_suffix.items()}
    return files


def _stored_fit(snapshot: Snapshot, description: Description, name: str) -> StoredFit:
    key = description.estimators[name]
    try:
        stored = (estimators.unpack if description.format_version == 1 else unpack)(snapshot.estimator_files(key))
    except Exception as error:
        raise snapshot.damaged(f"{ESTIMATORS}/{key}.*", describe(error)[:100]) from None
    if stored.manifest.not_stored:
        raise InputError(f"{name} could not be stored ({stored.manifest.not_stored}). Use `ship:` to store another.")
    return stored


def _predictor(
    name: str, stored: StoredFit, description: Description, snapshot: Snapshot, trust: Collection[str]
) -> Predictor:
    for path in set(trust) & set(stored.manifest.needs_trust) if description.code_folder else ():
        folders = [Path(str(description.code_folder)), *(Path(each).parent for each in description.code_paths)]
        with suppress(ImportError), needing_openmp():  # loading says what is missing
            import_beside(path.rpartition(".")[0], home_of(path, folders))
    try:
        return open_fit(stored, trust, rehearse).predictor
    except InputError:
        raise
    except Exception as error:
        stop_if_openmp_is_missing(error)
        raise InputError(
            f"the stored {name} cannot be used ({describe(error)}): it is damaged, or the code that it needs is "
            f"missing or has changed. {_way_out(description, snapshot)}"
        ) from None


def _libraries(found: Mapping[str, str]) -> str:
    return ", ".join(f"{library} {found[library]}" for library in _ESTIMATOR_LIBRARIES if library in found)


def _way_out(description: Description, snapshot: Snapshot) -> str:
    return (
        f"It was made with {_libraries(description.versions)}; this is {_libraries(versions())}. Install those "
        f"versions, or refit it: selector run {snapshot.folder / CONFIG} --out {snapshot.folder}"
    )
