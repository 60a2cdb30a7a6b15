"""Tables in spreadsheets."""

from collections.abc import Iterator

import pandas as pd

from selector.core.errors import InputError, describe, listing, suggestion
from selector.core.labels import plain
from selector.tables.header import HEAD_ROWS, find_header, unreadable
from selector.tables.table import Table, TableFile, header_names

SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")


def read(file: TableFile) -> Iterator[Table]:
    from python_calamine import CalamineError, CalamineWorkbook

    path, sheet = file.path, file.sheet
    try:
        with path.open("rb") as opened_file:
            book = CalamineWorkbook.from_filelike(opened_file)
        names = [name for name in book.sheet_names if sheet is None or plain(name) == plain(sheet)]
        opened = {name: book.get_sheet_by_name(name, load_merged_cells=False) for name in names}
        sheets = {name: each.to_python(skip_empty_area=False) for name, each in opened.items()}
    except CalamineError as error:
        raise unreadable(path, describe(error)) from None
    if not sheets:
        raise InputError(f"{path} has no sheet {sheet!r}. {suggestion(sheet or '', book.sheet_names)}")
    headers = {name: find_header(rows[:HEAD_ROWS], file.keys) for name, rows in sheets.items()}
    fitting = [name for name, (found, _, _) in headers.items() if found] or names[:1]
    if len(fitting) > 1:
        raise InputError(f"sheets {listing(fitting)} of {path} all fit. Choose one with `data.sheet` or --sheet.")
    rows, (_, filled, position) = sheets[fitting[0]], headers[fitting[0]]
    if not filled:
        return
    cells = pd.DataFrame(rows[position + 1 :], columns=header_names(rows[position], str(path)), dtype=object)
    blank = cells == ""
    used = [bool(str(name).strip()) or not empty for name, empty in zip(rows[position], blank.all(), strict=True)]
    frame = cells.mask(blank).loc[~blank.all(axis=1), used].infer_objects()
    # A spreadsheet has no integers, but its user sees 1 and not 1.0.
    whole = [name for name, column in frame.items() if column.dtype.kind == "f" and _whole(column.dropna())]
    frame = frame.astype(dict.fromkeys(whole, "Int64"))
    yield Table(frame, frame.index.to_numpy() + position + 2, str(path))


def _whole(numbers: pd.Series) -> bool:
    return bool(((numbers % 1 == 0) & (numbers.abs() < 2**53)).all())
