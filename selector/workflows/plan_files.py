"""The tables that a config names, and the files that they lie in."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from selector.config.schema import Config, Data
from selector.config.source import Source
from selector.core.errors import InputError, Key
from selector.core.query import Query
from selector.tables.files import Layout
from selector.tables.reading import Stored, files_behind, read_table
from selector.tables.table import Spelling, Table

if TYPE_CHECKING:
    pass


def spelling_of(data: Data) -> Spelling:
    return Spelling(data.decimal, data.dates, data.missing, data.labels)


def paths_beside(source: Source, paths: Sequence[str]) -> list[Path]:
    return [source.folder / Path(path).expanduser() for path in paths]


def _stored(source: Source, data: Data) -> Stored:
    return (
        Query(data.sql.url, data.sql.query).relative_to(source.folder) if data.sql else paths_beside(source, data.paths)
    )


def training_table(source: Source, config: Config) -> Table:
    data = config.data
    if not data.paths and not data.sql:
        raise InputError("this key is required. Name the data file.", ("data", "path"))
    return _read(_stored(source, data), data, ("data", "sql" if data.sql else "path"))


def holdout_table(source: Source, data: Data, path: str) -> Table:
    return _read(paths_beside(source, [path]), data, ("validation", "holdout"))


def input_files(source: Source, config: Config, reads_data: bool) -> list[Path]:
    """The configs and the tables. Data that is named but not read need not exist."""
    data, holdout = _stored(source, config.data), config.validation.holdout
    files = [each.path for each in source.layers if each.path]
    if reads_data:
        files += files_behind(data)
    elif not isinstance(data, Query):
        files += data
    return files + (files_behind(paths_beside(source, [holdout])) if isinstance(holdout, str) else [])


def _read(where: Stored, data: Data, key: Key) -> Table:
    try:
        return read_table(where, [data.target], spelling_of(data), Layout(data.sheet, data.header, data.encoding))
    except InputError as error:
        raise InputError(str(error), key) from None
