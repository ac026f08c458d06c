"""Data and residuals as CSV that a spreadsheet opens without running any of it."""

import csv
import io
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path, PureWindowsPath

import numpy as np

from ..arrays import Floats, Ints
from ..table import Column, Table, as_table

_BEFORE_FORMULA = re.compile(r"(^|[;\t\r\n])(?=[-=+@])")
_HARMLESS = re.compile(r"[-+]+|[-+][0-9.]+(e[-+][0-9]+)?")


def table_csv(table: Table) -> str:
    rows = np.arange(table.n_rows)
    return _written({name: _cells(table.column(name), rows) for name in table})


def write_table(data: object, path: str | os.PathLike[str]) -> None:
    """Save a table or a data frame as plain CSV, after its cleaning and reshaping."""
    Path(path).expanduser().write_text(table_csv(as_table(data)), encoding="utf-8", newline="")


def export_name(table: Table) -> str:
    """The name under which generated code expects the cleaned table."""
    file = table.origin.file
    return f"{PureWindowsPath(file).stem}-data.csv" if file else "data.csv"


def residuals_csv(
    table: Table, rows: Ints, names: Sequence[str], computed: Mapping[str, Floats]
) -> str:
    """The 1-based data `rows`, the named columns on them, and `computed` values beside them.

    Last comes each row's place in the file, by which a result names it."""

    def unused(name: str) -> str:
        return unused(f"{name}_") if name in names else name

    columns = {unused("row"): [str(row + 1) for row in rows.tolist()]}
    columns |= {name: _cells(table.column(name), rows) for name in names}
    columns |= {unused(name): list(map(repr, values.tolist())) for name, values in computed.items()}
    columns[unused("place")] = [escaped(table.place(row)) for row in rows.tolist()]
    return _written(columns)


def rows_csv(rows: Iterable[Iterable[str]]) -> str:
    return _as_csv(map(escaped, row) for row in rows)


def _written(columns: Mapping[str, list[str]]) -> str:
    return _as_csv([map(escaped, columns), *zip(*columns.values(), strict=True)])


def _as_csv(rows: Iterable[Iterable[str]]) -> str:
    out = io.StringIO()
    out.write("\ufeff")  # Without the mark, Excel takes UTF-8 for the local code page.
    csv.writer(out).writerows(rows)
    return out.getvalue()


def _cells(column: Column, rows: Ints) -> list[str]:
    texts = column.texts(rows)
    return texts if column.is_numeric and not column.doubt else list(map(escaped, texts))


def escaped(cell: str) -> str:
    """An apostrophe goes before a formula's sign: also where some locales would split the cell."""
    if _HARMLESS.fullmatch(cell):
        return cell
    return _BEFORE_FORMULA.sub(r"\1'", cell)
