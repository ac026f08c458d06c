"""A file's contents as a Table."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import Any, TypeVar

from ..errors import InputError
from .cells import column_from_cells
from .column import Column, with_listed_order
from .dataset import Dataset, open_dataset
from .delimited import split_text
from .encoding import decode
from .header import clean_name
from .layout import Layout, lay_out
from .limits import check_bytes
from .numerals import decimal_evidence
from .options import ENCODINGS, Context, ReadOptions, unknown_column
from .origin import Lines, Origin, TextFile
from .table import Table
from .workbook import OLE, ZIP, lay_out_sheet

LAYOUT_OPTIONS = ("sheet", "encoding", "separator", "header", "skip", "skip_last", "keep_summaries")

Cells = TypeVar("Cells")

_FOREIGN: dict[bytes | tuple[bytes, ...], str] = {
    (b"\x1f\x8b", b"BZh9", b"\xfd7zXZ", b"RDX"): "compressed, or an R data file. Unpack it, or in "
    "R run: write.csv(data, 'data.csv')",
    b"%PDF": "a PDF. Copy its table into a spreadsheet.",
    bytes(12) + b"\xc2\xea\x81\x63": "a SAS catalog of formats. Open the .sas7bdat file.",
}


def find_layout(contents: bytes | str, settings: ReadOptions) -> Layout | Dataset:
    """The slow half of reading. It depends on `LAYOUT_OPTIONS` alone."""
    check_bytes(len(contents))
    if isinstance(contents, bytes) and contents.startswith((ZIP, OLE)):
        return lay_out_sheet(contents, settings)
    dataset = open_dataset(contents, settings) if isinstance(contents, bytes) else None
    if settings.sheet is not None and not (dataset and dataset.member):
        raise InputError("A sheet was named, but the file is not a workbook.")
    if isinstance(contents, str):
        return lay_out(split_text(contents, settings), settings)
    if dataset:
        if settings.skip or settings.skip_last or settings.header is False:
            raise InputError(
                f"A file from {dataset.program} has no titles or totals to skip, and names its "
                "columns. Leave out skip, skip_last and header."
            )
        return dataset
    for signature, advice in _FOREIGN.items():
        if contents.startswith(signature):
            raise InputError(f"This file is {advice}")
    text, encoding, notes = decode(contents, settings.encoding)
    return lay_out(replace(split_text(text, settings), encoding=encoding, notes=notes), settings)


def typed_table(layout: Layout | Dataset, settings: ReadOptions, file: str | None) -> Table:
    """Name the columns as the user wishes. Each is typed when first used."""
    found: dict[str, Any] = {"sheet": None, "sheets": [], "separator": None, "header": True}
    found |= {"skip": 0, "encoding": settings.encoding, "encodings": ENCODINGS, "summaries": 0}
    text = None
    if isinstance(layout, Dataset):
        where = f"data set '{layout.member}'" if layout.members[1:] else "the file"
        rows = Lines(range(1, layout.n_rows + 1), f"case {{}} of {where}")
        context = Context(settings, partial(rows.place, _column=None), literal=True)
        makers = _makers(layout.column, layout.columns, context)
        found |= {"format": layout.program, "sheet": layout.member, "sheets": list(layout.members)}
    else:
        grid = layout.grid
        rows = Lines(layout.lines, grid.wording)
        makers = _makers(_from_packed, layout.columns, _context(layout, settings))
        if grid.separator:
            cells = zip(layout.positions.values(), layout.columns.values(), strict=True)
            columns = dict(zip(makers, cells, strict=True))
            text = TextFile(
                grid.separator, grid.encoding, layout.lines, layout.width, columns, layout.verbatim
            )
        found |= {
            "format": "text" if grid.separator else "workbook",
            "sheet": grid.sheet,
            "sheets": list(grid.sheets),
            "separator": grid.separator,
            "encoding": grid.encoding,
            "header": layout.header,
            "skip": layout.skip,
            "summaries": layout.summaries,
        }
    origin = Origin(file, rows=rows, text=text).then("read_table", settings.given())
    return Table(makers, len(rows.numbers), layout.notes, found, origin)


def _from_packed(name: str, packed: str, context: Context) -> Column:
    return column_from_cells(name, partial(packed.split, "\0"), context)


def _context(layout: Layout, settings: ReadOptions) -> Context:
    lines: Sequence[int] = layout.lines

    @cache
    def decimal_marks() -> set[str]:
        starts = (packed[:4000].split("\0")[:-1] for packed in layout.columns.values())
        return {mark for cells in starts for mark in decimal_evidence(cells)[0]}

    return Context(
        settings,
        place=lambda row: f"row {row + 1} ({layout.grid.place(lines[row])})",
        decimal_marks=decimal_marks,
        separator=layout.grid.separator,
    )


def _makers(
    make: Callable[[str, Cells, Context], Column], columns: Mapping[str, Cells], context: Context
) -> dict[str, Callable[[], Column]]:
    """Each column's maker, under its new name."""
    options = context.options
    for old in options.rename:
        if old not in columns:
            raise unknown_column(old, list(columns))
    makers: dict[str, Callable[[], Column]] = {}
    for old, cells in columns.items():
        new = clean_name(str(options.rename.get(old, old))) or old
        if new in makers:
            raise InputError(f"Two columns cannot both be named '{new}'.", column=new)
        makers[new] = partial(with_listed_order, partial(make, new, cells, context), options)
    options.check_columns(list(makers))
    return makers
