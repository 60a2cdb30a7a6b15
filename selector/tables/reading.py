"""Tables from files or a database, whole or in batches. `known` are column names to look for."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from types import ModuleType
from urllib.parse import unquote

from selector.core.errors import InputError, describe
from selector.core.garbage import rare_collections
from selector.core.labels import plain
from selector.core.plugins import modules_of
from selector.core.query import Query
from selector.tables import formats
from selector.tables.files import Layout, NotText, TableFile
from selector.tables.formats import delimited
from selector.tables.joining import joined
from selector.tables.locations import STANDARD_INPUT, Location, folder_note, locate
from selector.tables.other_files import refuse_other_file
from selector.tables.table import Spelling, Table
from selector.tables.unpacking import open_files

Stored = Sequence[Path] | Query  # where a table lives
_NO_PARTITION = "__HIVE_DEFAULT_PARTITION__"


@rare_collections()
def read_table(where: Stored, known: Sequence[str], spelling: Spelling, layout: Layout = Layout()) -> Table:
    return joined(_batches(where, known, spelling, layout, in_batches=False), _name(where))


def read_batches(where: Stored, known: Sequence[str], spelling: Spelling, layout: Layout = Layout()) -> Iterator[Table]:
    """At least one batch, each with at least one row."""
    previous = None
    for batch in _batches(where, known, spelling, layout, in_batches=True):
        if previous is not None and previous.origin == batch.origin:
            batch = replace(batch, earlier_decimal=previous.shown_decimal, date_orders=previous.date_orders)
        yield (previous := batch)


def files_behind(where: Stored) -> list[Path]:
    """Those that reading it opens."""
    if isinstance(where, Query):
        return list(filter(None, [where.filled_in().sqlite_file]))
    return [location.path for path in where if path != STANDARD_INPUT for location in locate(path)]


def _name(where: Stored) -> str:
    return (
        "the query's result"
        if isinstance(where, Query)
        else ", ".join(map(str, where[:3])) + ", ..." * (len(where) > 3)
    )


def _batches(
    where: Stored, known: Sequence[str], spelling: Spelling, layout: Layout, in_batches: bool
) -> Iterator[Table]:
    if isinstance(where, Query):
        from selector.tables.database import read_query

        batches = read_query(where, _name(where))
    else:
        batches = _of_files(where, frozenset(map(plain, known)), layout, in_batches)
    is_empty = True
    for batch in filter(len, batches):
        is_empty = False
        yield replace(batch, spelling=spelling)
    if is_empty:
        raise InputError(f"{_name(where)} has no data rows. Expected a header and at least one row under it.")


def _of_files(paths: Sequence[Path], keys: frozenset[str], layout: Layout, in_batches: bool) -> Iterator[Table]:
    # A file that two patterns match is read once.
    roots = {Location(each.path.resolve(), each.members): (each, path) for path in paths for each in locate(path)}
    notes = tuple(filter(None, map(folder_note, paths)))
    for location, root in roots.values():
        partitions = {
            name: unquote(value).replace(_NO_PARTITION, "") for name, value in location.partitions(root).items()
        }
        for batch in _of_file(location, keys, layout, in_batches):
            if notes and len(batch):
                batch, notes = replace(batch, notices=notes + batch.notices), ()
            absent = {name: value for name, value in partitions.items() if name not in batch.frame}
            yield replace(batch, frame=batch.frame.assign(**absent)) if absent else batch


def _of_file(location: Location, keys: frozenset[str], layout: Layout, in_batches: bool) -> Iterator[Table]:
    name, seems = str(location.path), "a compressed file"
    try:
        for file in open_files(location):
            reader = _reader(file)
            name, seems = file.name, reader.NAME
            if layout.sheet is not None and not getattr(reader, "HAS_SHEETS", False):
                raise InputError(f"{name} is no spreadsheet, so it has no sheet {layout.sheet!r}. Remove `sheet`.")
            yield from reader.read(replace(file, keys=keys, layout=layout, in_batches=in_batches))
    except (InputError, MemoryError):
        raise
    except NotText:
        raise InputError(
            f"cannot read {name}: it seems to be binary data, or text that is not in {' or '.join(layout.encodings)}. "
            "If it is text, name its encoding with `data.encoding` (or --encoding); otherwise save it as CSV."
        ) from None
    except (PermissionError, FileNotFoundError) as error:
        raise InputError(f"cannot read {name}: {error.strerror}. Check the path, and who may read it.") from None
    except Exception as error:  # each library has errors of its own for a broken file, and some raise anything
        raise InputError(
            f"cannot read {name}: it seems to be {seems}, but damaged or cut short ({describe(error)}). Save or "
            "fetch it again."
        ) from None


def _reader(file: TableFile) -> ModuleType:
    """By the first bytes, since files are often misnamed: many an .xls is text."""
    modules = modules_of(formats.__name__)
    for module in modules:
        if module.START and re.match(module.START, file.head, re.DOTALL):
            return module
    refuse_other_file(file.name, file.head)
    is_binary = b"\0" in file.head and not file.head.startswith((b"\xff\xfe", b"\xfe\xff"))
    by_suffix = (module for module in modules if file.suffix in module.SUFFIXES and (module.IS_TEXT or is_binary))
    return next(by_suffix, delimited)
