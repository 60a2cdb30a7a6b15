"""What selector tells the user beside the results."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Notice:
    """A warning, which fails `--strict`. A serious one also opens the verdict."""

    code: str
    message: str
    serious: bool = False


@dataclass(frozen=True)
class Note(Notice):
    """Only informs."""
