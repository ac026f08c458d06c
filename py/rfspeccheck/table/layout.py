"""Turn a grid of cells into named columns."""

import re
import unicodedata
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, compress, islice

from ..errors import InputError
from ..text import counted
from .grid import Grid, Row
from .header import HEAD_ROWS, Body, clean_name, count_footer, find_start
from .limits import MAX_COLUMNS, check_shape
from .options import ReadOptions
from .summaries import summary_rows

_CHUNK_CELLS = 50_000
_FORCED_TEXT = re.compile('="([^"\0]*)"')  # How exports stop a spreadsheet from dropping zeros.


@dataclass(frozen=True)
class Layout:
    """Each column is one string, its cells joined by NUL: a tenth of the memory of a list."""

    grid: Grid
    columns: dict[str, str]
    lines: Sequence[int]
    header: bool
    skip: int
    notes: list[str]
    positions: dict[str, int]
    width: int
    verbatim: bool  # As `TextFile` defines it.
    summaries: int  # How many rows look like summaries, whether or not they were kept.


def lay_out(grid: Grid, options: ReadOptions) -> Layout:
    """Find the header, set aside what is not data, and gather the rest by column."""
    head = list(islice(grid.rows, HEAD_ROWS))
    if not head:
        raise InputError("The file is empty." if not options.skip else "No line is left to read.")
    body = Body.of(head)
    at, first = find_start(head, body, options)
    top = first if at is None else at
    if first >= len(head) or (len(head) == 1 and not body.value_columns):
        raise InputError("The file has a header but no rows of data.")

    notes = list(grid.notes)
    if top:
        notes.append(f"Skipped as a title: everything above {grid.place(head[top].line)}.")
    if at is None:
        notes.append("There is no header, so the columns are named V1, V2 and so on.")
    elif first > at + 1:
        notes.append(f"Skipped as units or descriptions: {grid.place(head[at + 1].line)}.")
    header = None if at is None else head[at].cells
    names = list(header or [""] * body.length)
    while len(names) > MAX_COLUMNS and not names[-1].strip():
        names.pop()
    row_names = header is not None and _has_row_names(header, head[first:], body)
    if row_names:
        names.insert(0, "row")
        notes.append("The first column has no name, so it was taken as R's row names.")
    check_shape(grid.n_rows - HEAD_ROWS, len(names))

    rows = chain(head[first:], grid.rows)
    chunks = _chunks(rows, max(100, _CHUNK_CELLS // len(names)), body, grid, options, notes)
    raw, lines = _pack(chunks, len(names), header, grid, notes)
    if not lines:
        raise InputError("The file has a header but no rows of data.")
    raw, lines, summaries = _without_summaries(raw, lines, grid, options, notes)
    verbatim = not any(mark in cells for cells in raw for mark in '"\r\n')
    for position, cells in enumerate(raw):
        raw[position] = _FORCED_TEXT.sub(r"\1", unicodedata.normalize("NFC", cells))
        verbatim &= raw[position] == cells
    positions = _name_columns(names, raw, notes)
    columns = {name: raw[position] for name, position in positions.items()}
    skip = head[top].line - 1
    return Layout(
        grid, columns, lines, at is not None, skip, notes, positions, len(raw), verbatim, summaries
    )


def _without_summaries(
    packed: list[str], lines: Sequence[int], grid: Grid, options: ReadOptions, notes: list[str]
) -> tuple[list[str], Sequence[int], int]:
    """With `skip_last=0` the user has already said that a last row such as Mean is data."""
    rows = summary_rows(packed)
    if rows is None:
        return packed, lines, 0
    count, first = int(rows.sum()), grid.place(lines[int(rows.argmax())])
    keep = options.skip_last == 0 if options.keep_summaries is None else options.keep_summaries
    what = "Kept, though they look like" if keep else "Skipped as"
    notes.append(f"{what} summaries such as a mean: {counted(count, 'row')}, from {first}.")
    if keep:
        return packed, lines, count
    kept = (~rows).tolist()
    packed = ["\0".join(compress(cells.split("\0"), kept)) for cells in packed]
    return packed, array("i", compress(lines, kept)), count


def _has_row_names(header: list[str], rows: Sequence[Row], body: Body) -> bool:
    """R's write.table leaves the first column, of distinct labels, out of the header."""
    full = [row.cells for row in rows if len(row.cells) == body.length]
    if len(header) != body.length - 1 or not any(cells[-1].strip() for cells in full):
        return False
    labels = [cells[0].strip() for cells in full]
    measured = any(re.fullmatch(r"-?\d+[.,]\d{3,}", label) for label in labels)
    return len(set(labels)) == len(labels) and not measured


def _chunks(
    rows: Iterator[Row], size: int, body: Body, grid: Grid, options: ReadOptions, notes: list[str]
) -> Iterator[list[Row]]:
    """The rows a few at a time, without the footer."""
    held: list[Row] = []
    keep = size + (options.skip_last or 0)
    while chunk := list(islice(rows, size)):
        held += chunk
        if len(held) >= keep + size:
            yield held[:size]
            del held[:size]
    footer = count_footer(held, body) if options.skip_last is None else options.skip_last
    if footer := min(footer, len(held)):
        notes.append(f"Skipped as totals or notes: {grid.place(held[-footer].line)} and below.")
    yield held[: len(held) - footer]


def _pack(
    chunks: Iterable[list[Row]], width: int, header: list[str] | None, grid: Grid, notes: list[str]
) -> tuple[list[str], Sequence[int]]:
    pieces: list[list[str]] = [[] for _ in range(width)]
    lines = array("i")
    short: list[int] = []
    for chunk in chunks:
        kept = []
        for line, cells in chunk:
            if cells == header or (len(cells) != width and cells[0].startswith("# ")):
                notes.append(f"Skipped as a comment or a repeated header: {grid.place(line)}.")
                continue
            if len(cells) < width:
                short.append(line)
            kept.append(cells if len(cells) == width else _fit(Row(line, cells), width, grid))
            lines.append(line)
        check_shape(len(lines), width)
        for piece, column in zip(pieces, zip(*kept, strict=True), strict=False):
            piece.append("\0".join(map(str.strip, column)))
    if short and len(short) < len(lines):
        notes.append(
            f"Rows that end early were filled with missing values: {len(short):,}, "
            f"from {grid.place(short[0])}."
        )
    del notes[20:]
    return ["\0".join(piece) for piece in pieces], lines


def _fit(row: Row, width: int, grid: Grid) -> list[str]:
    """Pad or trim a row of the wrong length, unless its cells may have shifted."""
    count = len(row.cells)
    if count > width and "".join(row.cells[width:]).strip():
        cause = f"A value that holds the separator '{grid.separator}' must be in quotation marks"
        cause += ", as must a number with a comma in it" if grid.separator == "," else ""
        cause += "; or the header lacks a name"
    elif count < width and grid.separator == " ":
        cause = "Between spaces an empty cell cannot be seen: write NA for a missing value"
    else:
        return (row.cells + [""] * (width - count))[:width]
    raise InputError(
        f"Line {row.line} has {count} values, but the table has {width} columns. {cause}.",
        line=row.line,
    )


def _name_columns(header: list[str], packed: list[str], notes: list[str]) -> dict[str, int]:
    """Each column's own name and its position, without empty unnamed columns and exact copies."""
    names = list(map(clean_name, header))
    kept = [at for at, name in enumerate(names) if name or packed[at].strip("\0")]
    named: dict[tuple[str, str], int] = {}
    for number, at in enumerate(kept, start=1):
        named.setdefault((names[at] or f"V{number}", packed[at]), at)
    counts = Counter(name for name, _ in named)
    positions: dict[str, int] = {}
    numbered: Counter[str] = Counter()
    for (name, _), at in named.items():
        unique = name
        while counts[name] > 1 and (unique in counts or unique in positions):
            numbered[name] += 1
            unique = f"{name}_{numbered[name]}"
        positions[unique] = at
    notes += [f"Several columns are named '{name}', so they were numbered." for name in numbered]
    return positions
