"""Split text into rows of cells."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from ..errors import InputError
from .cells import is_value
from .grid import Grid, Row
from .limits import MAX_LINE
from .options import SEPARATORS, ReadOptions

_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_FILLED_LINE = re.compile(r'[^\s,;|"][^\r\n]*')
_DECLARED = re.compile(r'"?sep=(.)"?[,;\t ]*(?=[\r\n])', re.IGNORECASE)
_OTHER_FORMAT = re.compile(r'\s*(<(\?xml|!doctype|html|table)\b|\[\s*\{\s*"|\{\s*")', re.IGNORECASE)
_SAMPLE_ROWS, _SAMPLE_CELLS = 100, 40


def split_text(text: str, options: ReadOptions) -> Grid:
    """The rows of delimited text. The separator is the user's, the file's own, or the likeliest."""
    text = text.lstrip("\ufeff").rstrip("\x1a\0")
    if "\0" in text:
        raise InputError("The file holds binary data, not a table. Save it as CSV or a workbook.")
    if _OTHER_FORMAT.match(text):
        raise InputError("The file is HTML, XML or JSON, not a table. Save it as CSV or .xlsx.")
    declared = _DECLARED.match(text)
    skip = max(options.skip or 0, 1 if declared else 0)
    separator = options.separator or (declared[1] if declared else _likeliest_separator(text, skip))
    n_rows = sum(1 for _ in _FILLED_LINE.finditer(text))
    return Grid(_rows(text, separator, skip), n_rows, separator)


def _likeliest_separator(text: str, skip: int) -> str:
    """The right separator frees the most numbers, and then gives the most rows of one length."""

    def merit(separator: str) -> tuple[bool, int, int]:
        rows: list[Row] = []
        with suppress(InputError):  # Judge by the rows before a fault; the winner meets it again.
            rows.extend(islice(_rows(text, separator, skip), _SAMPLE_ROWS))
        split = [row.cells for row in rows if len(row.cells) > 1]
        values = sum(is_value(cell.strip()) for cells in split for cell in cells[:_SAMPLE_CELLS])
        if separator == " " and 2 * sum(map(_is_still_joined, split)) > len(split):
            values = 0  # It only freed the 2 of "Week 2".
        lengths = Counter(map(len, split))
        return 2 * len(split) > len(rows), values, max(lengths.values(), default=0)

    merits = {separator: merit(separator) for separator in SEPARATORS}
    # Runs of blanks also cover tabs, but would close up a tabbed file's empty cells.
    if merits["\t"][0] and merits["\t"][2] >= merits[" "][2]:
        del merits[" "]
    best = max(merits, key=merits.__getitem__)
    return best if merits[best][0] else ","


def _is_still_joined(cells: list[str]) -> bool:
    """Whether a row that was split at its blanks still holds a run of another separator's cells."""
    return any(max(map(cell.count, ",;|")) > 1 and not is_value(cell) for cell in cells)


def _rows(text: str, separator: str, skip: int) -> Iterator[Row]:
    record: list[str] = []  # The lines of the row being read.

    def lines() -> Iterator[str]:
        for match in islice(_LINE.finditer(text), skip, None):
            if match.end() - match.start() > MAX_LINE:
                raise InputError(f"Line {line} is over the limit of {MAX_LINE:,} characters.")
            record.append(match[0].replace("\t", " ").strip() if separator == " " else match[0])
            yield record[-1]

    line = skip + 1
    try:
        for cells in csv.reader(lines(), delimiter=separator, skipinitialspace=True):
            if len(record) > 1 or record[0].count('"') % 2:
                _check_quotes(record, cells, separator)
            if "".join(cells).strip():
                yield Row(line, cells)
            line += len(record)
            record.clear()
    except csv.Error as error:
        raise InputError(
            f'Line {line} has a quotation mark (") that is not closed, or a cell of more than '
            f"{csv.field_size_limit():,} characters. Close or remove the mark.",
            line=line,
        ) from error


def _check_quotes(record: list[str], cells: list[str], separator: str) -> None:
    """A quoted cell may hold line breaks, but a stray quotation mark must not swallow rows."""
    broken = [cell for cell in cells if "\n" in cell or "\r" in cell]
    if broken or len(record) > 1:
        list(csv.reader(record, delimiter=separator, skipinitialspace=True, strict=True))
    if any(cell[0] in (separator, "\n", "\r") and separator in cell for cell in broken):
        raise csv.Error("a ditto mark opened a cell")
