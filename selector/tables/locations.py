"""Which files a path stands for: itself, those of a folder, or those that match a pattern."""

import glob
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePath

from selector.core.errors import InputError, listing, suggestion
from selector.core.notices import Note
from selector.core.plugins import modules_of
from selector.tables import formats

STANDARD_INPUT = Path("-")
PACKED_SUFFIXES = (".zip", ".gz", ".bz2", ".xz")
_NO_DATA = re.compile(r"[._~]|(readme|licen[cs]e|metadata|codebook)\.\w+$", re.I)


@dataclass(frozen=True)
class Location:
    path: Path
    members: str | None = None  # a pattern for the names within a zip archive

    def partitions(self, root: Path) -> dict[str, str]:
        """The columns that folders named `column=value` stand for, as Spark and Arrow write them."""
        folders = self.path.parent.relative_to(root).parts if self.path != root and root in self.path.parents else ()
        return dict(folder.split("=", 1) for folder in folders if "=" in folder)


def locate(path: Path) -> list[Location]:
    """At least one, in the order of their names."""
    if path == STANDARD_INPUT or (path.exists() and not path.is_dir()):
        return [Location(path)]
    if path.is_dir():
        found = list(_tables_in(path))
        if not found:
            raise InputError(f"the folder {path} holds no table. Name a file, or a pattern such as {path / '*.dat'}.")
        if twice := [file for file in found if file.suffix in PACKED_SUFFIXES and file.with_suffix("") in found]:
            raise InputError(f"{path} holds {twice[0].name} both packed and unpacked. Remove one, or give a pattern.")
        return [Location(file) for file in in_natural_order(found)]
    root = next(parent for parent in path.parents if parent.exists())
    rest = path.relative_to(root).as_posix()
    if root.is_file():
        return [Location(root, rest)]
    matching = [root / name for name in glob.glob(rest, root_dir=root, recursive=True)]  # noqa: PTH207 skips hidden files
    if files := [file for file in matching if file.is_file()]:
        return [Location(file) for file in in_natural_order(files)]
    hint = suggestion(path.name, [file.name for file in path.parent.glob("*.*")])
    raise InputError(f"there is no file {path}. {hint if hint.startswith('Did') else 'Check the path.'}")


def folder_note(path: Path) -> Note | None:
    """What a folder holds beside the tables that are read."""
    if not path.is_dir():
        return None
    read = [location.path for location in locate(path)]
    used = {file.relative_to(path).parts[0] for file in read}
    others = sorted(each.name for each in path.iterdir() if each.name not in used and each.name[0] not in "._")
    message = (
        f"Read {len(read):,} file(s) of {path}, and not {listing(others)}. A pattern such as **/*.csv reaches others."
    )
    return Note("skipped_files", message) if others else None


def _tables_in(folder: Path) -> Iterator[Path]:
    for path in folder.iterdir():
        if path.is_dir() and "=" in path.name:
            yield from _tables_in(path)
        elif path.is_file() and is_named_like_table(path):
            yield path


def is_named_like_table(path: PurePath) -> bool:
    suffixes = {suffix for module in modules_of(formats.__name__) for suffix in module.SUFFIXES}
    return path.suffix.lower() in {*suffixes, *PACKED_SUFFIXES} and not _NO_DATA.match(path.name)


def in_natural_order(paths: Sequence[Path]) -> list[Path]:
    """part2 comes before part10."""
    return sorted(paths, key=lambda path: re.sub(r"\d+", lambda digits: digits[0].zfill(20), str(path)))
