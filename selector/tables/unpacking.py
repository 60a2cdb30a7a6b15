"""Opens files, and what is packed in them. Compression is known by a file's first bytes, whatever its name."""

import bz2
import fnmatch
import gzip
import io
import lzma
import sys
import zipfile
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path, PurePath
from typing import Any

from selector.core.errors import InputError, listing
from selector.tables.files import HEAD_BYTES, TableFile
from selector.tables.locations import PACKED_SUFFIXES, STANDARD_INPUT, Location, in_natural_order, is_named_like_table

ZIP = b"PK\x03\x04"
_COMPRESSIONS: dict[bytes, Any] = {b"\x1f\x8b\x08": gzip.open, b"BZh": bz2.open, b"\xfd7zXZ\0": lzma.open}
_OFFICE_MEMBERS = {"[Content_Types].xml", "mimetype"}  # spreadsheets are zip archives too


def open_files(location: Location) -> Iterator[TableFile]:
    """Each stays open until the next is asked for."""
    path = location.path
    is_piped = path == STANDARD_INPUT
    with nullcontext(sys.stdin.buffer) if is_piped else path.open("rb", HEAD_BYTES) as stream:
        on_disk = path if not is_piped and path.is_file() else None
        file = _decompressed("standard input" if is_piped else str(path), stream, on_disk)
        if file.head.startswith(ZIP):
            yield from _members(file, location.members)
        elif location.members:
            raise InputError(f"there is no file {path / location.members}: {path} is neither a folder nor a zip file.")
        else:
            yield file


def _decompressed(name: str, stream: Any, path: Path | None) -> TableFile:
    suffixes = [suffix.lower() for suffix in PurePath(name).suffixes if suffix.lower() not in PACKED_SUFFIXES]
    suffix = "".join(suffixes[-1:])
    file = TableFile(name, suffix, stream if path else _peekable(stream), path)
    for start, opener in _COMPRESSIONS.items():
        if file.head.startswith(start):
            return TableFile(name, suffix, _peekable(opener(file.stream)), None)
    return file


def _peekable(stream: Any) -> io.BufferedReader:
    return io.BufferedReader(stream, HEAD_BYTES)


def _members(file: TableFile, pattern: str | None) -> Iterator[TableFile]:
    with file.on_disk() as path, zipfile.ZipFile(path) as archive:
        if _OFFICE_MEMBERS.intersection(archive.namelist()):
            file.refuse_over_limit(sum(member.file_size for member in archive.infolist()))
            with path.open("rb", HEAD_BYTES) as stream:
                yield TableFile(file.name, file.suffix, _peekable(stream), path)
            return
        for name in _chosen(archive, file.name, pattern):
            if archive.getinfo(name).flag_bits & 1:
                raise InputError(f"{file.name} is locked with a password. Unpack it first.")
            with archive.open(name) as member:
                yield _decompressed(f"{file.name}/{name}", member, None)


def _chosen(archive: zipfile.ZipFile, origin: str, pattern: str | None) -> list[str]:
    """An archive often holds a training and a test file, so several are read only if a pattern asks for them."""
    names = {Path(name): name for name in archive.namelist() if not name.endswith("/")}
    visible = [names[path] for path in in_natural_order(list(names)) if not path.name.startswith(".")]
    tables = [name for name in visible if is_named_like_table(PurePath(name))] or visible
    if pattern is None and len(tables) == 1:
        return tables
    if pattern in visible:
        return [pattern]
    if pattern and (found := fnmatch.filter(tables, pattern) or fnmatch.filter(visible, pattern)):
        return found
    if not tables:
        raise InputError(f"{origin} is an empty archive. Expected a table in it.")
    raise InputError(f"{origin} holds {listing(tables)}. Name one, as in {origin}/{tables[0]}, or all with {origin}/*.")
