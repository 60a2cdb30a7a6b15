"""The stored model."""

import json
import warnings
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from pydantic import TypeAdapter

from selector.errors import InputError, describe
from selector.models.archive import Trained, read_trained
from selector.models.user_code import import_beside
from selector.prediction.model import Description, Model
from selector.store.folder import CONFIG, ESTIMATORS, MODEL, damaged, read_versioned
from selector.versions import versions

_ESTIMATOR_LIBRARIES = ("scikit-learn", "lightgbm", "xgboost", "xgboost-cpu", "catboost")


def model_json(model: Model) -> bytes:
    return TypeAdapter(Description).dump_json(model.description, indent=1)


def load_model(folder: Path, trust: Iterable[str] = ()) -> Model:
    document = read_versioned(folder, MODEL)
    try:
        description = TypeAdapter(Description).validate_json(json.dumps(document))
        trained = {
            name: read_trained(folder / ESTIMATORS, Path(key).name) for name, key in description.estimators.items()
        }
    except (OSError, ValueError):
        raise damaged(folder / MODEL) from None
    return Model(
        description, {name: _opened(name, each, description, folder, tuple(trust)) for name, each in trained.items()}
    )


def _opened(name: str, trained: Trained, description: Description, folder: Path, trust: tuple[str, ...]) -> Trained:
    if trained.summary.not_stored:
        raise InputError(f"{name} could not be stored ({trained.summary.not_stored}). Use `ship:` to store another.")
    for path in set(trust) & set(trained.summary.needs_trust) if description.code_folder else ():
        with suppress(ImportError):  # loading says what is missing
            import_beside(path.rpartition(".")[0], Path(str(description.code_folder)))
    trained = replace(trained, trust=trust)
    made_with, running = (found["scikit-learn"].split(".")[:2] for found in (description.versions, versions()))
    if made_with != running:
        # scikit-learn makes no promise across releases: a model may load and still compute something else.
        raise _needs_refit(name, "scikit-learn has changed", description, folder)
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Trying to unpickle estimator")
            estimators = trained.fitted.estimators
    except InputError:
        raise
    except Exception as error:
        raise _needs_refit(name, describe(error), description, folder) from None
    return replace(trained, live=estimators, archive=None)


def _needs_refit(name: str, why: str, description: Description, folder: Path) -> InputError:
    def listed(found: dict[str, str]) -> str:
        return ", ".join(f"{library} {found[library]}" for library in _ESTIMATOR_LIBRARIES if library in found)

    return InputError(
        f"the stored {name} cannot be trusted to load ({why}). It was made with {listed(description.versions)}; "
        f"this is {listed(versions())}. Install those versions, or refit it: selector run {folder / CONFIG} "
        f"--out {folder}"
    )
