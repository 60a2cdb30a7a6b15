"""The data that a command is given, and how to read it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from selector.config.writing import PASSWORD_VARIABLE
from selector.core.errors import InputError
from selector.core.passwords import without_passwords
from selector.core.query import URL, Query
from selector.core.text_files import known_encoding
from selector.model.description import Description
from selector.tables.files import Layout
from selector.tables.reading import Stored, files_behind, read_table
from selector.tables.table import Spelling, Table


@dataclass(frozen=True)
class GivenData:
    where: Stored
    spelling: Spelling
    layout: Layout

    @classmethod
    def of(
        cls,
        data: Sequence[str],
        *,
        query: str | None,
        sheet: str | None,
        header: str | None,
        encoding: str | None,
        decimal: str | None,
        dates: str | None,
    ) -> "GivenData":
        """From the command line."""
        layout = Layout(sheet, None if header is None else _header(header), encoding and known_encoding(encoding))
        return cls(_where(data, query), Spelling(decimal, dates), layout)

    def labelled_for(self, about: Description) -> Table:
        return read_table(self.where, [about.target], about.spelling(self.spelling), about.layout(self.layout))

    def as_words(self, options: Mapping[str, str | None]) -> list[object]:
        """For the command line of `retune`."""
        where = [without_passwords(self.where.url, PASSWORD_VARIABLE)] if isinstance(self.where, Query) else self.where
        named = [*(("data", each) for each in where), *options.items()]
        return [word for name, value in named if value is not None for word in (f"--{name}", value)]

    @property
    def files(self) -> list[Path]:
        return files_behind(self.where)


def _where(data: Sequence[str], query: str | None) -> Stored:
    is_url = bool(URL.match(data[0])) or data[0].startswith("${")
    if query is None and is_url:
        raise InputError("DATA is a URL. For a database, add --query 'select ...'; a file must be downloaded first.")
    if query is None:
        return [Path(each) for each in data]
    if len(data) > 1 or not is_url:
        raise InputError("--query needs one database URL as DATA, such as sqlite:///loans.db.")
    return Query(data[0], query)


def _header(text: str) -> bool | tuple[str, ...]:
    if text.lower() in ("true", "false"):
        return text.lower() == "true"
    return tuple(name.strip() for name in text.split(","))
