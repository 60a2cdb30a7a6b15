"""Choosing and spelling paths."""

import os
from itertools import count
from pathlib import Path


def unused_path(wanted: Path) -> Path:
    """Numbered if the name is taken."""
    choices = (wanted.with_stem(f"{wanted.stem}-{number}") if number > 1 else wanted for number in count(1))
    return next(path for path in choices if not os.path.lexists(path))


def path_from(folder: Path, path: Path) -> str:
    """Relative to the folder, with slashes, which every system reads. Absolute if it is on another drive."""
    try:
        return Path(os.path.relpath(path.resolve(), folder.resolve())).as_posix()
    except ValueError:
        return path.resolve().as_posix()
