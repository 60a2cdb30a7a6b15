"""The stored model as an MLflow pyfunc. Logged models name this module, so its name is part of the format."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from selector.model.model import Model
from selector.store.finished import open_run
from selector.store.folder import ESTIMATORS

UNSET = -1  # a parameter of a signature needs a default


@dataclass(frozen=True)
class Served:
    model: Model

    def predict(self, model_input: pd.DataFrame, params: dict[str, Any] | None = None) -> pd.DataFrame:
        return self.model.decide(model_input, **{name: each for name, each in (params or {}).items() if each != UNSET})


def _load_pyfunc(path: str) -> Served:
    """Loading a pyfunc runs whatever code was logged with it, so its own classes need no further trust."""
    manifests = [json.loads(file.read_bytes()) for file in Path(path, ESTIMATORS).glob("*.json")]
    return Served(open_run(Path(path), [name for each in manifests for name in each["needs_trust"]]).model())


def signature_of(model: Model) -> Any:
    """Inputs may be of any type, since selector reads them as it does a file. MLflow would refuse 7 for 7.0."""
    from mlflow.models import ModelSignature, infer_signature
    from mlflow.types import ColSpec, ParamSchema, ParamSpec, Schema
    from mlflow.types.schema import AnyType

    about, needed = model.description, list(dict.fromkeys(model.needed_columns()))
    optional = [about.group] if about.known_groups and about.group not in needed else []
    inputs = [ColSpec(AnyType(), name, required=name in needed) for name in (*needed, *optional)]
    classes, actions = about.actions.shape
    example = pd.DataFrame(model.output(np.ones((1, classes)), np.ones((1, actions)), np.zeros(1, int)))
    params = [
        ParamSpec("top", "long", UNSET),
        ParamSpec("budget", "double", float(UNSET)),
        ParamSpec("reasons", "long", UNSET),
    ]
    return ModelSignature(Schema(inputs), infer_signature(example.infer_objects()).inputs, ParamSchema(params))
