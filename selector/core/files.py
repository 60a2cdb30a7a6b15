"""Files that appear whole or not at all."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from selector.core.errors import RunError
from selector.core.paths import unused_path

PARTIAL = ".partial"


@contextmanager
def whole_file(path: Path, like: Path | None = None) -> Iterator[IO[bytes]]:
    """Writes through a symbolic link. The file keeps its mode, or takes that of `like`."""
    if path.exists() and not path.is_file() and not path.is_dir():  # such as /dev/stdout
        with path.open("wb") as file:
            yield file
        return
    target = Path(os.path.realpath(path))
    partial = target.with_name(f".{target.name}.{os.getpid()}{PARTIAL}")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            with partial.open("wb") as file:
                if (like or target).is_file():
                    shutil.copymode(like or target, partial)  # before the content, which may be private
                yield file
            _replace(partial, target)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise RunError(f"cannot write {path} ({error.strerror or error}). What was there before is intact.") from None


def _replace(partial: Path, target: Path) -> None:
    """Windows refuses while another program has the target open. The work is then kept beside it."""
    try:
        partial.replace(target)
    except PermissionError as error:
        if not target.is_file():
            raise
        kept = partial.replace(unused_path(target.with_stem(f"{target.stem}-new")))
        raise RunError(
            f"{in_use(target, error)} It is unchanged, and the new content is in {kept}. Use that file, or close "
            f"{target.name} and run the command again."
        ) from None


def in_use(path: Path, error: OSError) -> str:
    return f"cannot replace {path} ({error.strerror or error}). It may be open in a spreadsheet or another program."


def write_whole(path: Path, content: bytes) -> None:
    with whole_file(path) as file:
        file.write(content)
