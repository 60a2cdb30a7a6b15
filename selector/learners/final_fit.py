"""A fit on all training rows, made ready to store: in portable form if it has one, otherwise as an archive."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from selector.core.errors import describe
from selector.learners.archive.files import Archive, dump_estimators
from selector.learners.portable.conversions import portable_form
from selector.learners.portable.form import Form
from selector.learners.predictor import Predictor
from selector.learners.probes import Probes, agree, make_probes
from selector.tables.features import Features

COMPARED_ROWS = 200


@dataclass(frozen=True)
class FinalFit:
    predictor: Predictor
    coefficients: Mapping[str, tuple[float, ...]] = field(default_factory=dict)  # of a linear model, by input
    archive: bytes | None = None
    probes: Probes | None = None
    needs_trust: tuple[str, ...] = ()
    not_stored: str | None = None  # why it has neither a portable form nor an archive

    @property
    def is_storable(self) -> bool:
        """Whether all that can be done to store it has been done."""
        return bool(self.archive or self.not_stored or isinstance(self.predictor.estimators[-1], Form))


def finalise(predictor: Predictor, features: Features, to_store: bool) -> FinalFit:
    fit = FinalFit(predictor, _coefficients(predictor, features))
    if portable := _portable(predictor, features):
        return replace(fit, predictor=portable)
    return storable(fit, features) if to_store else fit


def storable(fit: FinalFit, features: Features) -> FinalFit:
    if fit.is_storable:
        return fit
    try:
        return _archived(fit, features)
    except Exception as error:
        return replace(fit, not_stored=describe(error))


def _bare_model(predictor: Predictor) -> Any:
    """The model, if it takes the encoded rows with no step in between."""
    return predictor.estimators[0] if predictor.encoder and len(predictor.estimators) == 1 else None


def _coefficients(predictor: Predictor, features: Features) -> dict[str, tuple[float, ...]]:
    weights = getattr(_bare_model(predictor), "coef_", None)
    if predictor.encoder is None or not isinstance(weights, np.ndarray):
        return {}
    by_input = zip(predictor.encoder.names(features), np.atleast_2d(weights).T.tolist(), strict=False)
    return {name: tuple(values) for name, values in by_input}


def _portable(predictor: Predictor, features: Features) -> Predictor | None:
    """A form is used only once it has given the estimator's own scores, since a library may change its insides."""
    if predictor.encoder is None or features.sparse is not None:  # forms take dense rows
        return None
    inputs = predictor.encoder.transform(features, np.arange(0, len(features), max(len(features) // COMPARED_ROWS, 1)))
    try:
        if (form := portable_form(_bare_model(predictor))) is None:
            return None
        form.check(predictor.encoder.width)
        portable = replace(predictor, estimators=[form])
        return portable if agree(portable.scores_of(inputs), predictor.scores_of(inputs)) else None
    except Exception:
        return None


def _archived(fit: FinalFit, features: Features) -> FinalFit:
    content, probes = dump_estimators(fit.predictor.estimators), make_probes(fit.predictor, features)
    archive = Archive(content)
    # What a script or notebook defines has a name only in the user's own process, so it cannot be tried here.
    from_script = any(path.startswith("__main__.") for path in archive.foreign)
    if not from_script or any("<" in path for path in archive.foreign):
        # Some objects are saved without complaint, and fail or differ only when they are loaded.
        loaded = replace(fit.predictor, estimators=archive.load(archive.foreign))
        if probes and not probes.reproduced_by(loaded):
            raise ValueError("it gives other scores once it has been saved and loaded")
    return replace(fit, archive=content, probes=probes, needs_trust=archive.foreign)
