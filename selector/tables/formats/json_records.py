"""JSON and JSON Lines. Nested objects become columns named `outer.inner`."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from typing import Any

import pyarrow as pa
import pyarrow.json

from selector.core import limits
from selector.core.errors import InputError
from selector.core.labels import plain
from selector.tables.files import TableFile, whole_lines
from selector.tables.table import Table, too_many_columns
from selector.tables.threads import read_ahead
from selector.tables.typed import arrow_column, numbered

NAME, SUFFIXES, IS_TEXT = "JSON", (".json", ".jsonl", ".ndjson"), True
START = rb'(\xef\xbb\xbf)?\s*(\[\s*[\[{]|\{\s*")'
_OBJECT_AFTER_OBJECT = re.compile(r"\}[ \t]*\n\s*\{")  # within one document, a comma would stand between
_BETWEEN_RECORDS = re.compile(r"\} *, *\{")
_DECODER = json.JSONDecoder()


def read(file: TableFile) -> Iterator[Table]:
    blocks = file.text_blocks()
    first = next(blocks, "")
    if _OBJECT_AFTER_OBJECT.search(first) or (file.suffix in SUFFIXES[1:] and not first.lstrip().startswith("[")):
        parts = _by_lines(read_ahead(whole_lines(chain([first], blocks), file.name)), file.name)
    else:
        parts = iter([_document(file.whole_text(chain([first], blocks)), file.name, file.keys)])
    names: list[str] = []
    for table in numbered(parts, file.name):
        # A key that a batch never mentions has no value there.
        names = list(dict.fromkeys([*names, *table.frame.columns]))
        yield replace(table, frame=table.frame.reindex(columns=names))


def _by_lines(blocks: Iterator[str], origin: str) -> Iterator[pa.Table]:
    line = 1
    for text in blocks:
        try:
            table = _with_arrow(text)
        except ValueError:  # a column of mixed types, or a mistake that deserves a better message
            lines = [(number, each) for number, each in enumerate(text.split("\n"), line) if each.strip()]
            table = _of_records([_loads(each, origin, number) for number, each in lines], origin)
        yield table
        line += text.count("\n")


def _document(text: str, origin: str, keys: frozenset[str]) -> pa.Table:
    if (listed := text.strip()).startswith("[") and listed.endswith("]") and re.match(r"\[\s*\{", listed):
        # As lines, the records are parsed on all cores. A cut within a text or a nested list makes Arrow raise.
        with suppress(ValueError):
            return _with_arrow(_BETWEEN_RECORDS.sub("}\n{", listed[1:-1].replace("\n", " ")))
    return _of_document(_loads(text, origin, 1), origin, keys)


def _with_arrow(lines: str) -> pa.Table:
    """Raises ValueError for what Arrow cannot read."""
    first = _DECODER.raw_decode(lines, lines.index("{"))[0]
    # Arrow would make dates of text that looks like one.
    stated = pa.schema([(key, pa.large_string()) for key, value in first.items() if isinstance(value, str)])
    table = pyarrow.json.read_json(pa.py_buffer(lines.encode()), parse_options=pyarrow.json.ParseOptions(stated))
    return table.select(list(dict.fromkeys([*first, *table.column_names])))


def _loads(text: str, origin: str, line: int) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        place = f"{origin}, line {line + error.lineno - 1}, character {error.colno}"
        raise InputError(f"{place}: not valid JSON ({error.msg}). Correct it, or export it again.") from None


def _of_document(document: Any, origin: str, keys: frozenset[str]) -> pa.Table:
    """The shapes that pandas and web services give a table."""
    if not isinstance(document, dict):
        return _of_records(document, origin)
    values = list(document.values())
    if isinstance(document.get("columns"), list) and isinstance(document.get("data"), list):
        return _of_records([document["columns"], *document["data"]], origin)
    wrapped = list(_lists_of_records(document, depth=3))
    fitting = [each for each in wrapped if keys.intersection(map(plain, _flat(each[0])))]
    if len(fitting or wrapped) == 1 and not keys.intersection(map(plain, document)):
        return _of_records((fitting or wrapped)[0], origin)
    if values and all(isinstance(each, list) and len(each) == len(values[0]) for each in values):
        return pa.table({name: arrow_column(each) for name, each in document.items()})
    if values and all(isinstance(each, dict) for each in values):
        if (len(values) > len(values[0]) and not all(map(str.isdigit, values[0]))) or all(map(str.isdigit, document)):
            return _of_records(values, origin)  # by row; otherwise by column
        rows = dict.fromkeys(chain.from_iterable(values))
        return pa.table({name: arrow_column([each.get(row) for row in rows]) for name, each in document.items()})
    return _of_records([document], origin)


def _lists_of_records(document: dict[str, Any], depth: int) -> Iterator[list[Any]]:
    for value in document.values():
        if isinstance(value, list) and value and isinstance(value[0], dict):
            yield value
        elif isinstance(value, dict) and depth > 1:
            yield from _lists_of_records(value, depth - 1)


def _flat(record: dict[str, Any]) -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in record.items():
        if isinstance(value, dict):
            flat |= {f"{key}.{inner}": each for inner, each in _flat(value).items()}
        else:
            flat[key] = value
    return flat


def _of_records(records: Any, origin: str) -> pa.Table:
    if isinstance(records, list) and records and all(isinstance(each, list) for each in records):
        names, *rows = records
        if all(len(row) == len(names) for row in rows) and all(isinstance(name, str) for name in names):
            return pa.Table.from_arrays([arrow_column([row[n] for row in rows]) for n in range(len(names))], names)
    if not isinstance(records, list) or not all(isinstance(each, dict) for each in records):
        raise InputError(f'{origin} is JSON, but no table. Expected records, as in [{{"age": 41, "plan": "basic"}}].')
    records = list(map(_flat, records))
    names = dict.fromkeys(chain.from_iterable(records))
    if len(names) > limits.TABLE_COLUMNS:
        raise too_many_columns(origin, len(names))
    return pa.table({name: arrow_column([each.get(name) for each in records]) for name in names})
