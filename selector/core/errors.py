"""The errors users see, and the helpers that word them."""

from collections.abc import Iterable
from difflib import get_close_matches

from selector.core.passwords import without_passwords

Key = tuple[str | int, ...]


class InputError(ValueError):
    """The user's input is wrong. `key` is the config entry at fault, if one is."""

    def __init__(self, message: str, key: Key = ()) -> None:
        super().__init__(without_passwords(message))
        self.key = key


class RunError(RuntimeError):
    """The input was fine, but the job could not be finished."""


class SelectorWarning(UserWarning):
    """How a warning that the command would print reaches a caller in Python. `code` names its kind."""

    def __init__(self, message: str, code: str = "") -> None:
        super().__init__(message)
        self.code = code


def listing(names: Iterable[object], most: int = 12) -> str:
    quoted = [repr(str(name)[:60]) for name in names]
    rest = f" and {len(quoted) - most:,} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + rest


def suggestion(name: str, known: Iterable[str]) -> str:
    """The likely spelling of `name`, or else what there is to choose from."""
    by_lowercase = {option.lower(): option for option in known}
    if close := get_close_matches(name.lower(), by_lowercase, n=1):
        return f"Did you mean {by_lowercase[close[0]]!r}?"
    return f"Choose from {listing(by_lowercase.values(), 20)}." if by_lowercase else "There are none."


def describe(error: BaseException) -> str:
    """Someone else's exception as one bounded line."""
    return " ".join(f"{type(error).__name__}: {error}".split())[:500]
