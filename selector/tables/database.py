"""Tables from a database, through SQLAlchemy."""

import re
from collections.abc import Generator, Iterator
from contextlib import closing
from typing import Any
from urllib.parse import quote, unquote

import pyarrow as pa

from selector.core.errors import InputError
from selector.core.query import Query
from selector.tables.files import BATCH_ROWS
from selector.tables.table import Table
from selector.tables.typed import arrow_column, numbered

_READ_ONLY = {"sqlite": "PRAGMA query_only = ON", "postgresql": "SET TRANSACTION READ ONLY"}


def read_query(query: Query, origin: str) -> Iterator[Table]:
    """Streamed, and never committed."""
    try:
        import sqlalchemy
    except ImportError:
        raise InputError("reading a database needs SQLAlchemy. Run `pip install sqlalchemy`.") from None

    query = query.filled_in()
    if (file := query.sqlite_file) and not file.is_file():  # connecting would create it
        raise InputError(f"there is no SQLite file {file}. Check the path; an absolute one needs four slashes.")
    try:
        url = sqlalchemy.make_url(re.sub("^postgres://", "postgresql://", query.url))
    except (sqlalchemy.exc.ArgumentError, ValueError):
        raise InputError("expected a database URL such as postgresql://user:${PASSWORD}@host/name.") from None

    doing = "connect to the database"
    try:
        with sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool).connect() as connection:
            doing = "run the query"
            with closing(_parts(connection, query.query)) as parts:  # its cursor must close before the connection
                yield from numbered(parts, origin)
    except ImportError as error:
        raise InputError(f"this database needs the driver {error.name}. Install it with pip.") from None
    except (sqlalchemy.exc.SQLAlchemyError, ValueError, TypeError) as error:
        if isinstance(error, InputError):
            raise
        said = " ".join(_without_secrets(str(getattr(error, "orig", None) or error), url).split())[:400]
        raise InputError(f"cannot {doing}: {said.rstrip('.')}. Check the URL and the query.") from None


def _parts(connection: Any, query: str) -> Generator[pa.Table, None, None]:
    if statement := _READ_ONLY.get(connection.dialect.name):
        connection.exec_driver_sql(statement)
    # With no parameters, a % or : in the query is only a character.
    result = connection.execution_options(stream_results=True, no_parameters=True).exec_driver_sql(query)
    with result:
        names = list(result.keys())
        for rows in result.partitions(BATCH_ROWS):
            yield pa.Table.from_arrays([arrow_column(values) for values in zip(*rows, strict=True)], names)


def _without_secrets(message: str, url: Any) -> str:
    """A driver may repeat what it was given."""
    settings = [value for name, value in url.query.items() if re.search("pass|pwd|secret|token|odbc", name, re.I)]
    for secret in map(str, filter(None, [url.password, *settings])):
        for spelling in {secret, unquote(secret), quote(secret, safe="")}:
            message = message.replace(spelling, "***")
    return message
