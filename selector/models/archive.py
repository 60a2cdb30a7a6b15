"""Fitted estimators as skops archives, loaded only against a fixed allow-list."""

import zlib
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from selector.errors import InputError, listing
from selector.files import write_whole
from selector.models.encoding import Encoder
from selector.models.fitted import Fitted

# What the built-in models need beyond skops's own defaults.
ALLOWED = frozenset(
    [
        "catboost.core.CatBoostClassifier",
        "collections.OrderedDict",
        "lightgbm.basic.Booster",
        "lightgbm.sklearn.LGBMClassifier",
        "numpy.dtype",
        "sklearn.ensemble._hist_gradient_boosting.predictor.TreePredictor",
        "sklearn.feature_selection._mutual_info.mutual_info_classif",
        "sklearn.feature_selection._univariate_selection.chi2",
        "sklearn.feature_selection._univariate_selection.f_classif",
        "sklearn.metrics._dist_metrics.EuclideanDistance64",
        "sklearn.metrics._dist_metrics.ManhattanDistance64",
        "sklearn.metrics._dist_metrics.MinkowskiDistance64",
        "sklearn.neighbors._ball_tree.BallTree",
        "sklearn.neighbors._kd_tree.KDTree",
        "sklearn.neural_network._stochastic_optimizers.AdamOptimizer",
        "sklearn.neural_network._stochastic_optimizers.SGDOptimizer",
        "sklearn.tree._tree.Tree",
        "xgboost.core.Booster",
        "xgboost.sklearn.XGBClassifier",
    ]
)


@dataclass(frozen=True)
class Summary:
    """The plain-data half of a final fit."""

    encoder: Encoder | None
    classes: int
    coefficients: dict[str, tuple[float, ...]] = field(default_factory=dict)  # of a linear model, by input
    needs_trust: tuple[str, ...] = ()
    not_stored: str | None = None  # why there is no archive
    checksum: int = 0  # of the archive


@dataclass(frozen=True)
class Trained:
    """A fit on all training rows: live, or archived until it is first used."""

    summary: Summary
    archive: bytes | None = None
    live: list[Any] | None = None
    trust: tuple[str, ...] = ()

    @cached_property
    def fitted(self) -> Fitted:
        estimators = self.live or load_estimators(self.archive or b"", self.trust)
        return Fitted(self.summary.encoder, estimators, self.summary.classes)


def dump_estimators(estimators: list[Any], verify: bool) -> tuple[bytes, tuple[str, ...]]:
    """The archive, and the types in it that loading will need the user's trust for."""
    import skops.io

    archive = skops.io.dumps(estimators)
    if not verify:
        return archive, ()
    foreign = tuple(sorted(set(skops.io.get_untrusted_types(data=archive)) - ALLOWED))
    # What a script or notebook defines has a name only in the user's own process, so it cannot be tried here.
    if any("<" in name for name in foreign) or not any(name.startswith("__main__.") for name in foreign):
        load_estimators(archive, foreign)  # some objects save without complaint and fail only here
    return archive, foreign


def load_estimators(archive: bytes, trust: Iterable[str]) -> list[Any]:
    import skops.io
    from skops.io.exceptions import UntrustedTypesFoundException

    trusted = ALLOWED | set(trust)
    try:
        return skops.io.loads(archive, trusted=sorted(trusted))
    except UntrustedTypesFoundException:
        foreign = sorted(set(skops.io.get_untrusted_types(data=archive)) - trusted)
        raise InputError(
            f"the model holds types outside the allow-list: {listing(foreign)}. Loading them can run their code. If "
            f"you trust this run folder, pass {' '.join(f'--trust {name}' for name in foreign)} (in Python, "
            "trust=[...])."
        ) from None


def write_trained(folder: Path, key: str, trained: Trained) -> None:
    if trained.archive is not None:
        write_whole(folder / f"{key}.skops", trained.archive)
    summary = replace(trained.summary, checksum=zlib.crc32(trained.archive or b""))
    write_whole(folder / f"{key}.json", TypeAdapter(Summary).dump_json(summary))


def read_trained(folder: Path, key: str) -> Trained:
    """Raises OSError or ValueError if the files are missing or damaged."""
    summary = TypeAdapter(Summary).validate_json((folder / f"{key}.json").read_bytes())
    archive = None if summary.not_stored else (folder / f"{key}.skops").read_bytes()
    if zlib.crc32(archive or b"") != summary.checksum:
        raise ValueError(f"{key}.skops is not the file that was written")
    return Trained(summary, archive)
