"""Checksums, which show that a file of the stored model was damaged or edited."""

import json
import zlib
from collections.abc import Collection

from selector.core.documents import Json

KEY = "checksum"


def checksum(content: bytes) -> int:
    return zlib.crc32(content)


def _of_document(document: Json, free: Collection[str]) -> int:
    """Of the content, so that other line ends or indentation do no harm."""
    covered = {key: value for key, value in document.items() if key != KEY and key not in free}
    return checksum(json.dumps(covered, sort_keys=True).encode())


def sealed(document: Json, free: Collection[str] = ()) -> Json:
    """With a checksum over all keys but those that are `free` to change."""
    return document | {KEY: _of_document(document, free)}


def unsealed(document: Json, free: Collection[str] = ()) -> Json:
    if document[KEY] != _of_document(document, free):
        raise ValueError("its checksum does not match")
    return document
