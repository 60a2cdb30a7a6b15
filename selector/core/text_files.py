"""Bytes to text, for configs and tables alike."""

import codecs
from collections.abc import Sequence

import charset_normalizer.utils

from selector.core.errors import InputError

UNICODE = ("utf_8", "utf_16")
USUAL_ENCODINGS = (*UNICODE, "cp1252")


def decode(data: bytes, encodings: Sequence[str] = USUAL_ENCODINGS) -> str | None:
    """In the first of `encodings` that fits. The order matters: almost any bytes pass as Windows-1252."""
    fitting = charset_normalizer.from_bytes(data, cp_isolation=list(encodings), threshold=10.0)
    match = min(fitting, key=lambda match: match.encoding != encodings[0], default=None)
    return None if match is None else str(match)


def known_encoding(name: str) -> str:
    """In the spelling that `decode` takes."""
    try:
        return charset_normalizer.utils.iana_name(codecs.lookup(name).name.removesuffix("-sig"))
    except (LookupError, ValueError):
        raise InputError(f"unknown encoding {name!r}. Give one such as cp1251, latin1 or shift_jis.") from None
