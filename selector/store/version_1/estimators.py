"""Version 1 kept every estimator as a skops archive. Built-in models are read from it into their portable forms."""

import json
from dataclasses import replace

from selector.core.checksums import checksum
from selector.core.documents import from_json
from selector.learners.archive.schema import read_plain
from selector.learners.portable.conversions import form_name, portable_form
from selector.learners.portable.form import require
from selector.learners.storage import ARCHIVE, MANIFEST, Files, Manifest, StoredFit


def unpack(files: Files) -> StoredFit:
    document = json.loads(files[MANIFEST])
    manifest = from_json(Manifest, document)
    if manifest.not_stored:
        return StoredFit(manifest, {}, None)
    archive = files[ARCHIVE]
    require(checksum(archive) == document["checksum"], f"its {ARCHIVE} file")
    if manifest.encoder and not manifest.needs_trust:
        *steps, model = read_plain(archive)
        if not steps and (form := portable_form(model)):
            return StoredFit(replace(manifest, form=form_name(form)), form.arrays(), None)
    return StoredFit(manifest, {}, archive)
