"""R statements that leave the model's columns in `d`, with a row for each row of the table."""

from collections.abc import Callable, Mapping

import numpy as np

from ...table import Column, Table
from ...table.origin import Stacked, TextFile
from ...table.table import ROW
from ..spreadsheet import escaped, export_name
from . import r_text
from .r_cells import MAX_LISTED, Converter, Inexpressible

_ENCODINGS = {"macintosh": "MACINTOSH", "utf-16-le": "UTF-16LE", "utf-16-be": "UTF-16BE"}
_UNESCAPE = """unescape <- function(x) gsub("(^|[;\\t\\r\\n])'([-=+@])", "\\\\1\\\\2", x)"""

Convert = Callable[[Column, bool], str]  # The flag asks for labels, not numbers.


def reading(table: Table, names: Mapping[str, str], as_labels: set[str]) -> list[str]:
    """`names` maps the columns to their names in R. Those `as_labels` become factors."""

    def read(name: str, convert: Convert) -> str:
        if name == ROW and name not in list(table):
            return f"factor(seq_len({table.n_rows}))"
        column = table.column(name)
        text = convert(column, name in as_labels)
        return _factor(column, text) if name in as_labels else text

    def frame(convert: Convert) -> str:
        columns = (f"{new} = {read(old, convert)}" for old, new in names.items())
        return f"d <- {r_text.call('data.frame', columns)}"

    try:
        source: _OwnFile | _Export = _OwnFile(table)
        columns = frame(source.convert)
    except Inexpressible as reason:
        source = _Export(table, str(reason))
        columns = frame(source.convert)
    return [*source.opening(), *source.converter.helpers.values(), columns]


def _factor(column: Column, text: str) -> str:
    """The levels in our order, which does not depend on the locale."""
    levels = column.factor().levels
    if column.is_boolean and not column.order:
        return f"as.logical({text})"
    if len(levels) <= MAX_LISTED / 2 or column.ordered or column.order:
        return f"factor({text}, levels = {r_text.strings(levels)})"
    key = 'x, method = "radix"' if list(levels) == sorted(levels) else "as.numeric(x)"
    return f"local({{ x <- {text}; factor(x, levels = unique(x[order({key})])) }})"


def _values(column: Column, as_labels: bool) -> list[str | None] | list[float | None]:
    if as_labels:
        codes, levels = column.factor()
        return [levels[code] if code >= 0 else None for code in codes.tolist()]
    return [None if value != value else value for value in column.numbers().tolist()]


def _converted(
    converter: Converter, source: str, cells: list[str], column: Column, as_labels: bool
) -> str:
    convert = converter.labels if as_labels else converter.numbers
    return convert(source, dict(zip(cells, _values(column, as_labels), strict=True)))  # type: ignore[arg-type]


class _OwnFile:
    """The user's text file, with its cleaning and reshaping done again in R."""

    def __init__(self, table: Table) -> None:
        origin, self.converter = table.origin, Converter()
        self._table, self._wide = table, origin.rows if isinstance(origin.rows, Stacked) else None
        if not origin.steps or origin.steps[0].function != "read_table":
            raise Inexpressible("the data came from a data frame")
        if origin.text is None:
            raise Inexpressible("it is not plain text")
        if not origin.text.verbatim or (self._wide and isinstance(self._wide.wide, Stacked)):
            raise Inexpressible("it holds cells or a layout that R would take differently")
        self._text: TextFile = origin.text

    def opening(self) -> list[str]:
        text, file = self._text, self._table.origin.file
        path = r_text.string(file or "data.csv")
        if text.encoding in (None, "utf-8"):
            lines = f'readLines({path}, encoding = "UTF-8", warn = FALSE)'
        else:
            encoding = r_text.string(_ENCODINGS.get(text.encoding, text.encoding).upper())
            lines = f"readLines(file({path}, encoding = {encoding}), warn = FALSE)"
        separator = {" ": '""', "\t": '"\\t"'}.get(text.separator, r_text.string(text.separator))
        arguments = [
            f"text = {lines}[{r_text.vector(r_text.runs(text.lines))}]",
            f'sep = {separator}, header = FALSE, col.names = paste0("V", 1:{text.width})',
            'colClasses = "character", na.strings = character(), flush = TRUE',
        ]
        return [
            *([] if file else ["# The file had no name. Put its path in place of data.csv."]),
            "# The lines that hold data, as text. Columns are then taken by position.",
            f"cells <- {r_text.call('read.csv', arguments)}",
            'cells[] <- lapply(cells, trimws, whitespace = "[\\\\h\\\\v]")',
            'cells[cells == ""] <- NA',
        ]

    def convert(self, column: Column, as_labels: bool) -> str:
        if self._wide is None:
            return self._read(column.name, column, as_labels)
        measures, n_rows = self._wide.measures, self._table.n_rows
        count = len(next(iter(measures.values())))

        def at(occasion: int) -> Column:
            return column.take(np.arange(occasion, n_rows, count), settled=as_labels)

        if column.name in measures:
            parts = (self._read(n, at(k), as_labels) for k, n in enumerate(measures[column.name]))
            return f"c(rbind({', '.join(parts)}))"
        if old := self._wide.kept.get(column.name):
            return f"rep({self._read(old, at(0), as_labels)}, each = {count})"
        if column.name != self._wide.time:
            return f"rep(seq_len(nrow(cells)), each = {count})"
        times = _values(column, as_labels)[:count]
        spelt = (r_text.string(t) if isinstance(t, str) else r_text.number(t or 0) for t in times)
        return f"rep({r_text.vector(spelt)}, nrow(cells))"

    def _read(self, name: str, column: Column, as_labels: bool) -> str:
        position, packed = self._text.columns[name]
        return _converted(
            self.converter, f"cells$V{position + 1}", packed.split("\0"), column, as_labels
        )


class _Export:
    """The cleaned table, as `write_table` and the page save it."""

    def __init__(self, table: Table, reason: str) -> None:
        self._table, self._reason, self.converter = table, reason, Converter()

    def opening(self) -> list[str]:
        name = export_name(self._table)
        arguments = [
            f'{r_text.string(name)}, colClasses = "character", na.strings = "", encoding = "UTF-8"'
        ]
        return [
            r_text.comment(f"R is given the cleaned table, as {self._reason}."),
            '# First download "Data as CSV" from the page, or in Python run',
            r_text.comment(f"rf.write_table(data, {name!r})"),
            f"cells <- {r_text.call('read.csv', arguments)}",
        ]

    def convert(self, column: Column, as_labels: bool) -> str:
        source = f"cells[[{list(self._table).index(column.name) + 1}]]"
        cells = column.texts(np.arange(self._table.n_rows))
        if any(escaped(cell) != cell for cell in set(cells)) and not column.is_numeric:
            self.converter.helpers["unescape"], source = _UNESCAPE, f"unescape({source})"
        return _converted(self.converter, source, cells, column, as_labels)
