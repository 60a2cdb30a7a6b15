"""Keeps passwords out of messages and run folders."""

import re

VARIABLE = re.compile(r"\$\{(\w+)\}")
_NOT_A_VARIABLE = r"(?!\$\{\w+\}(?:[@&;'\"\s]|$))"
# A path keeps only one of a URL's two slashes. A password may hold any character, so it runs to the last @.
_BEFORE_HOST = re.compile(rf"(\w\w:/{{1,2}}[^:/\s]{{0,200}}:){_NOT_A_VARIABLE}.{{1,2000}}(?=@)")
_AS_SETTING = re.compile(
    rf"((?:password|passwd|pwd|token|secret)(?:=|%3D)){_NOT_A_VARIABLE}(?:\{{[^}}]*\}}|[^&;\s]+)", re.I
)


def without_passwords(text: str, instead: str = "***") -> str:
    """Any text, with the passwords of the URLs in it replaced. A `${NAME}` is no secret, and stays."""
    for pattern in (_BEFORE_HOST, _AS_SETTING):
        text = pattern.sub(lambda found: found[1] + instead, text)
    return text
