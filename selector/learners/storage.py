"""A final fit as files: a manifest in JSON, arrays, and an archive where there is no portable form."""

import io
import json
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from selector.core.array_files import write_arrays
from selector.core.checksums import checksum, sealed, unsealed
from selector.core.documents import as_json, from_json
from selector.learners.archive.files import Archive
from selector.learners.encoding import Encoder
from selector.learners.final_fit import FinalFit
from selector.learners.portable.conversions import FORMS, form_name
from selector.learners.portable.form import Form, require
from selector.learners.predictor import Predictor
from selector.learners.probes import Probes

MANIFEST, ARRAYS, ARCHIVE = ".json", ".npz", ".skops"
SUFFIXES = (ARRAYS, ARCHIVE, MANIFEST)  # in the order of writing
Files = Mapping[str, bytes]  # by suffix
Rehearse = Callable[[Callable[[], object]], None]  # does the work in another process; raises ValueError if it fails


@dataclass(frozen=True)
class Manifest:
    encoder: Encoder | None
    classes: int
    form: str | None = None
    class_factors: tuple[float, ...] = ()
    coefficients: Mapping[str, tuple[float, ...]] = field(default_factory=dict)
    needs_trust: tuple[str, ...] = ()
    not_stored: str | None = None
    checksums: Mapping[str, int] = field(default_factory=dict)  # of the other files, by suffix


@dataclass(frozen=True)
class StoredFit:
    """The files of a final fit, found intact but not yet opened."""

    manifest: Manifest
    arrays: Mapping[str, np.ndarray]
    archive: bytes | None


def pack(fit: FinalFit) -> Files:
    model = fit.predictor.estimators[-1]
    source = model if isinstance(model, Form) else fit.probes
    manifest = Manifest(
        encoder=fit.predictor.encoder,
        classes=fit.predictor.classes,
        class_factors=fit.predictor.class_factors,
        form=form_name(model) if isinstance(model, Form) else None,
        coefficients=fit.coefficients,
        needs_trust=fit.needs_trust,
        not_stored=fit.not_stored,
    )
    return stored_files(StoredFit(manifest, source.arrays() if source else {}, fit.archive))


def stored_files(stored: StoredFit) -> Files:
    files = {}
    if stored.arrays:
        write_arrays(buffer := io.BytesIO(), stored.arrays, compress=True)
        files[ARRAYS] = buffer.getvalue()
    if stored.archive is not None:
        files[ARCHIVE] = stored.archive
    manifest = replace(stored.manifest, checksums={suffix: checksum(content) for suffix, content in files.items()})
    return files | {MANIFEST: json.dumps(sealed(as_json(manifest))).encode()}


def unpack(files: Files) -> StoredFit:
    """Raises if a file is missing, or is not the one that was written."""
    manifest = from_json(Manifest, unsealed(json.loads(files[MANIFEST])))
    for suffix, expected in manifest.checksums.items():
        require(checksum(files[suffix]) == expected, f"its {suffix} file")
    arrays = dict(np.load(io.BytesIO(files[ARRAYS]), allow_pickle=False)) if ARRAYS in manifest.checksums else {}
    return StoredFit(manifest, arrays, files[ARCHIVE] if ARCHIVE in manifest.checksums else None)


def open_fit(stored: StoredFit, trust: Collection[str], rehearse: Rehearse) -> FinalFit:
    """Raises unless the model is sound and, where it has probe rows, gives them the scores that it gave before."""
    manifest = stored.manifest
    empty = Predictor(manifest.encoder, [], manifest.classes, manifest.class_factors)
    if stored.archive is None:
        predictor = replace(empty, estimators=[FORMS[str(manifest.form)].of_arrays(stored.arrays)])
        if predictor.estimators[0].is_opaque:
            rehearse(lambda: _try_form(predictor))
        else:
            _try_form(predictor)
        return FinalFit(predictor, manifest.coefficients)

    archive, probes = Archive(stored.archive), Probes.of_arrays(stored.arrays)
    archive.require_trust(trust)

    def load() -> Predictor:
        predictor = replace(empty, estimators=archive.load(trust))
        if probes and not probes.reproduced_by(predictor):
            raise ValueError("it no longer gives its probe rows the scores that it gave them")
        return predictor

    if not archive.foreign:  # the user's own classes may not be importable elsewhere, or survive a fork
        rehearse(load)
    return FinalFit(load(), manifest.coefficients, stored.archive, probes, archive.foreign)


def _try_form(predictor: Predictor) -> None:
    assert predictor.encoder is not None
    predictor.estimators[0].check(predictor.encoder.width)
    predictor.scores_of(np.zeros((1, predictor.encoder.width)))
