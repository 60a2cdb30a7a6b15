"""A query, and the URL of the database to put it to."""

import os
import re
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import quote

from selector.core.errors import InputError
from selector.core.passwords import VARIABLE, without_passwords

URL = re.compile(r"[a-z][\w+]+://", re.I)
_SQLITE = re.compile(r"(sqlite(?:\+\w+)?:///)(?!:memory:|file:)([^?]+)(.*)")
_PASSWORD = re.compile(r"([^:]+://[^:/]*:)(.*)(@[^@]*)")


@dataclass(frozen=True)
class Query:
    """Rows in a database, to give to a model in place of a table. It needs the extra `sql` or `postgresql`.

    Parameters
    ----------
    url : str
        A SQLAlchemy URL. `${NAME}` in it is read from the environment.
    query : str
        The SELECT statement that gives the rows.

    Examples
    --------
    >>> import sqlite3
    >>> import selector
    >>> from sklearn.datasets import load_breast_cancer
    >>> rows = load_breast_cancer(as_frame=True).frame.iloc[:, [0, 1, -1]]
    >>> rows = rows.assign(target=rows["target"].map({0: "malignant", 1: "benign"}))
    >>> config = {
    ...     "data": {"target": "target", "positive": "malignant"},
    ...     "costs": {"false_negative": 5, "false_positive": 1},
    ...     "candidates": {"logistic": {}},
    ... }
    >>> model = selector.run(config, rows).model
    >>> database = sqlite3.connect("clinic.db")
    >>> _ = rows.to_sql("samples", database)
    >>> database.close()
    >>> len(model.decide(selector.Query("sqlite:///clinic.db", "select * from samples limit 3")))
    3
    """

    url: str
    query: str

    def __repr__(self) -> str:
        return f"Query({without_passwords(self.url)!r}, {self.query!r})"

    def relative_to(self, folder: Path) -> "Query":
        """With the path of a SQLite file taken from `folder`."""
        return replace(self, url=with_file_under(self.url, folder))

    def secrets(self) -> list[str]:
        """What the environment adds to the URL."""
        return [value for name in VARIABLE.findall(self.url) if (value := os.environ.get(name))]

    def filled_in(self) -> "Query":
        """With the environment's values. Those in a password are escaped, so they may hold any character."""
        if parts := _PASSWORD.fullmatch(self.url):
            password = VARIABLE.sub(lambda name: quote(_variable(name), safe=""), parts[2])
            return replace(self, url=VARIABLE.sub(_variable, parts[1] + password.replace("@", "%40") + parts[3]))
        return replace(self, url=VARIABLE.sub(_variable, self.url))

    @property
    def sqlite_file(self) -> Path | None:
        found = _SQLITE.fullmatch(self.url)
        return Path(found[2]) if found else None


def with_file_under(url: str, folder: Path) -> str:
    if (found := _SQLITE.fullmatch(url)) is None or found[2].startswith("${"):
        return url
    return f"{found[1]}{folder / Path(found[2]).expanduser()}{found[3]}"


def _variable(found: re.Match[str]) -> str:
    if found[1] not in os.environ:
        raise InputError(f"the URL needs the environment variable {found[1]}, which is not set. Set it.")
    return os.environ[found[1]]
