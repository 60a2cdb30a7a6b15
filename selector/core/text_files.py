"""Bytes to text, for configs and tables alike."""

import charset_normalizer


def decode(data: bytes) -> charset_normalizer.CharsetMatch | None:
    """Of the encodings that fit, UTF-8 wins: almost any bytes also pass as Windows-1252."""
    fitting = charset_normalizer.from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=10.0)
    return min(fitting, key=lambda match: match.encoding != "utf_8", default=None)
