"""Tables in spreadsheets."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from selector.core.errors import InputError, listing, suggestion
from selector.core.labels import plain
from selector.core.notices import Notice
from selector.tables.extra_rows import without_extra_rows
from selector.tables.files import TableFile
from selector.tables.formulas import formula_columns
from selector.tables.header import HEAD_ROWS, Header, find_header, is_few, read_header, spill_notice
from selector.tables.table import Table, header_names
from selector.tables.text_dtype import with_text_dtype
from selector.tables.typed import with_whole_numbers

NAME, SUFFIXES, IS_TEXT = "a spreadsheet", (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), False
START = rb"PK\x03\x04|\xd0\xcf\x11\xe0"
HAS_SHEETS = True


def read(file: TableFile) -> Iterator[Table]:
    from python_calamine import CalamineWorkbook, PasswordError

    with file.on_disk() as path, path.open("rb") as stream:
        file.refuse_over_limit(path.stat().st_size)
        try:
            name, sheet, merged = _choose_sheet(CalamineWorkbook.from_filelike(stream), file)
        except PasswordError:
            raise InputError(f"{file.name} is locked with a password. Save a copy without one.") from None
        rows = sheet.to_python(skip_empty_area=False)
        _fill_merged(rows, merged)
        if header := read_header(rows[:HEAD_ROWS], file):
            for table in without_extra_rows([_cells(rows, header, file.name)], header, in_batches=False):
                yield _typed(table, header, path, name)


def _choose_sheet(book: Any, file: TableFile) -> tuple[str, Any, Any]:
    """Its name, the sheet, and its merged cells."""
    from python_calamine import SheetTypeEnum, SheetVisibleEnum

    wanted = file.layout.sheet
    about = [each for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
    if wanted is None:
        names = [each.name for each in about if each.visible == SheetVisibleEnum.Visible]
    elif not (names := [each.name for each in about if plain(each.name) == plain(wanted)]):
        raise InputError(f"{file.name} has no sheet {wanted!r}. {suggestion(wanted, book.sheet_names)}")
    is_open_document = b"vnd.oasis.opendocument" in file.head[:200]  # the library knows no merged cells there
    sheets = {name: book.get_sheet_by_name(name, load_merged_cells=not is_open_document) for name in names}
    heads = {name: sheet.to_python(skip_empty_area=False, nrows=HEAD_ROWS) for name, sheet in sheets.items()}
    fitting = [name for name, rows in heads.items() if find_header(rows, file.keys).names_a_key]
    # A sheet that describes the columns names them too, but has fewer rows than the data has columns, or little more.
    widest = max((sheets[name].width for name in fitting), default=0)
    fitting = [name for name in fitting if sheets[name].height > widest + 3 or sheets[name].width == widest]
    if len(fitting) > 1:
        raise InputError(f"sheets {listing(fitting)} of {file.name} all fit. Choose one with `data.sheet` or --sheet.")
    chosen = (fitting or [name for name in names if heads[name]] or names)[0]
    return chosen, sheets[chosen], () if is_open_document else sheets[chosen].merged_cell_ranges or ()


def _fill_merged(rows: list[list[Any]], ranges: Any) -> None:
    """A file keeps a merged cell's value in its first corner only. One that is alone in its row is a heading."""
    for (top, left), (bottom, right) in ranges:
        if top >= len(rows) or left >= len(rows[top]):
            continue
        value = rows[top][left]
        is_heading = right > left and sum(cell != "" for cell in rows[top]) == 1
        for row in () if is_heading else rows[top : bottom + 1]:
            row[left : right + 1] = [value] * len(row[left : right + 1])


def _cells(rows: list[list[Any]], header: Header, origin: str) -> Table:
    names = header_names([*header.names, *[""] * header.unnamed], origin)
    cells = pd.DataFrame(rows[header.body :], columns=names, dtype=object)
    blank = cells == ""
    lines = cells.index.to_numpy() + header.body + 1
    spilled = ~blank.iloc[:, len(header.names) :].all(axis=1).to_numpy()
    unused = [name for name in names if name.startswith("Unnamed: ") and blank[name].all()]
    notices: tuple[Notice, ...] = ()
    if spilled.any() and is_few(int(spilled.sum()), len(cells)):
        unused += names[len(header.names) :]
        notices = (spill_notice(origin, "row", lines[spilled]),)
    kept = ~blank.drop(columns=unused).all(axis=1).to_numpy()
    return Table(cells.mask(blank).drop(columns=unused)[kept], lines[kept], origin, notices=notices)


def _typed(table: Table, header: Header, path: Path, sheet: str) -> Table:
    frame = with_whole_numbers(with_text_dtype(table.frame).infer_objects()).reset_index(drop=True)
    # A program that writes formulas stores a blank or a 0 for each, until a spreadsheet program works them out.
    suspects = [name for name, column in frame.items() if len(column) and (column.isna() | (column == 0)).all()]
    positions = {name: position for position, name in enumerate(header_names(header.names, table.origin))}
    uncomputed = formula_columns(path, sheet) if suspects else set()
    unusable = {
        name: f"{table.origin}: column {name!r} holds formulas with no stored values. Open the file in a spreadsheet "
        "program and save it, or list the column under `data.drop`."
        for name in suspects
        if positions.get(name) in uncomputed
    }
    return replace(table, frame=frame, unusable=unusable)
