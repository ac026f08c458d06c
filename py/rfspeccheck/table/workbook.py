"""One sheet of an .xlsx, .xls or .ods workbook as rows of cells."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from typing import Any

from ..errors import InputError, did_you_mean, require
from .frames import cell_text
from .grid import Grid, Row
from .limits import MAX_CELLS, MAX_UNPACKED_BYTES
from .options import ReadOptions

ZIP, OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"

_XLSX_CELL = re.compile(rb' r="([A-Z]{1,3})([0-9]{1,7})"[^<>/]*>')
_ODS_TOKEN = re.compile(rb"<table:(table|table-row|(?:covered-)?table-cell)([ /][^<>]*)?>")
_ODS_REPEAT = re.compile(rb'-repeated="([0-9]{1,12})"')
_DAMAGED = "The workbook cannot be opened: it is damaged, or protected by a password."


def open_sheet(data: bytes, options: ReadOptions) -> Grid:
    """The named sheet; by default the first that holds a table, not just a few notes."""
    is_ods = data.startswith(ZIP) and "content.xml" in _measured_members(data)
    calamine = require("python_calamine", extra="workbooks", purpose="Reading a workbook")
    try:
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
        names = tuple(book.sheet_names)
        name = _choose(book, names, options.sheet, calamine.SheetVisibleEnum.Visible)
        sheet = book.get_sheet_by_name(name, load_merged_cells=not is_ods)
        merges = [] if is_ods else sheet.merged_cell_ranges  # The library has none for .ods.
    except (calamine.CalamineError, OSError) as error:
        raise InputError(f"{_DAMAGED} Save a copy as .xlsx or CSV.") from error
    chosen = len(names) > 1 and options.sheet is None
    notes = (f"The workbook has {len(names)} sheets; '{name}' was read.",) if chosen else ()
    return Grid(_rows(sheet, merges, options.skip or 0), sheet.height, None, name, names, notes)


def _choose(book: Any, names: tuple[str, ...], wanted: str | None, visible: object) -> str:
    if wanted is not None:
        if wanted not in names:
            hint = did_you_mean(wanted, names) or f" Its sheets are: {', '.join(names)}."
            raise InputError(f"The workbook has no sheet '{wanted}'.{hint}", sheets=list(names))
        return wanted
    shown = [sheet.name for sheet in book.sheets_metadata if sheet.visible == visible] or names
    if len(shown) == 1:
        return str(shown[0])
    numbers = {}
    for name in shown:
        rows = book.get_sheet_by_name(name, load_merged_cells=False).to_python(nrows=50)
        numbers[name] = sum(isinstance(cell, int | float) for row in rows for cell in row)
        if numbers[name] >= 20:
            break
    return str(max(numbers, key=numbers.__getitem__))


def _rows(sheet: Any, merges: list[Any], skip: int) -> Iterator[Row]:
    if not sheet.height:
        return
    # A cell merged down several rows, as an id often is, stands for each of them.
    left = sheet.start[1]
    merged: dict[int, list[tuple[int, int]]] = {}
    for (top, column), (bottom, _) in merges:
        merged.setdefault(top, []).append((column - left, bottom))
    carried: dict[int, tuple[str, int]] = {}
    for index, values in enumerate(sheet.iter_rows()):
        cells = [cell_text(value).replace("\0", "") for value in values]
        filled = bool("".join(cells).strip())
        for column, (text, bottom) in carried.items():
            if index <= bottom:
                cells[column] = text
        for column, bottom in merged.get(index, ()):
            if 0 <= column < len(cells):
                carried[column] = cells[column], bottom
        if filled and index >= skip:
            yield Row(index + 1, cells)


def _measured_members(data: bytes) -> list[str]:
    """Measure the sheets first: the library makes room for every cell up to the farthest one."""
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
        names = archive.namelist()
        if "content.xml" not in names and not any(name.startswith("xl/") for name in names):
            raise InputError("The file is a zip archive, not a workbook. Unpack it first.")
        if sum(entry.file_size for entry in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise InputError(
                f"Unpacked, the workbook is over the limit of {MAX_UNPACKED_BYTES // 1_000_000} MB."
                " Save the sheet as CSV."
            )
        for name in names:
            content = archive.read(name)  # Fails if the stated size was false.
            measure = _ods_area if name == "content.xml" else _xlsx_area
            if (name == "content.xml" or "worksheets/" in name) and measure(content) > MAX_CELLS:
                raise InputError(
                    f"A sheet spans more than the limit of {MAX_CELLS:,} cells. Delete any stray "
                    "cell far from the table, or copy the table to a new workbook."
                )
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise InputError(f"{_DAMAGED} Save a copy as .xlsx or CSV.") from error
    return names


def _xlsx_area(xml: bytes) -> int:
    letters, rows = {b"A"}, 0
    for cell in _XLSX_CELL.finditer(xml):
        letters.add(cell[1])
        rows = max(rows, int(cell[2]))
    last = max(letters, key=lambda column: (len(column), column))
    return rows * sum((letter - 64) * int(26**place) for place, letter in enumerate(reversed(last)))


def _ods_area(xml: bytes) -> int:
    area = row = column = width = 0
    for token in _ODS_TOKEN.finditer(xml):
        attributes = token[2] or b""
        repeat = _ODS_REPEAT.search(attributes)
        count = int(repeat[1]) if repeat else 1
        if token[1] == b"table":
            row = width = 0
        elif token[1] == b"table-row":
            row, column = row + count, 0
        else:
            column += count
            if b"value-type" in attributes:
                width = max(width, column)
                area = max(area, row * width)
    return area
