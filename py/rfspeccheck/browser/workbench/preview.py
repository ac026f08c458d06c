"""What the page shows of a table before there is a model."""

import re
from typing import Any, NamedTuple

import numpy as np

from ...arrays import Ints
from ...errors import InputError
from ...formula import quote
from ...steps import Progress, Steps
from ...study.columns import Values
from ...study.pool import columns_in
from ...study.wide import guess_reshape
from ...table import Column, Table
from ...table.cells import idle_code_notes, suspect_code
from ...table.labels import number_label
from ...table.occasions import NUMBER
from ...table.options import ReadOptions
from ...table.origin import Stacked
from ...table.reshape import repeated_id
from ..source import Source

FIRST_ROWS, FIRST_COLUMNS, EXAMPLES = 8, 40, 4
MOST_CODES = 8  # Up to this many consecutive whole numbers are probably codes for groups.


class Profile(NamedTuple):
    column: Column
    values: Values

    @property
    def name(self) -> str:
        return self.column.name


def preview(source: dict[str, Any]) -> Steps[dict[str, Any]]:
    given = Source.of(source)
    yield Progress("read")
    read = yield from _profiles(given.as_read)
    _require_a_table(read)
    table, reshape = given.table, given.reshape
    profiles = (yield from _profiles(table)) if reshape else read
    cells = [_first_cells(p.column) for p in profiles[:FIRST_COLUMNS]]
    columns = [_describe(p, _sources(table, p.name)) for p in profiles]
    return {
        "n_rows": table.n_rows,
        "columns": columns,
        "read": [_describe(p, [p.name]) for p in read] if reshape else columns,
        "first_rows": [list(table)[:FIRST_COLUMNS], *zip(*cells, strict=True)],
        "notes": [*table.layout_notes, *_remarks(read, table, source["options"])][:8],
        "layout": table.layout,
        "wide": None if reshape else guess_reshape(table),
        "shared_id": _shared_id(given.as_read, table, reshape["id"] or "id") if reshape else None,
    }


def _require_a_table(profiles: list[Profile]) -> None:
    """Prose, too, can be split into cells, but none of them is a measure and no label repeats."""
    if len(profiles) < 2:
        raise InputError(
            "This has a single column. A model needs a response and a cluster, each in a column "
            "of its own."
        )
    if not any(p.column.is_numeric or p.values.levels <= len(p.values.known) / 2 for p in profiles):
        raise InputError("This is not a table of data: no column holds numbers or repeated labels.")


def _profiles(table: Table) -> Steps[list[Profile]]:
    for done, name in enumerate(table, start=1):
        table.column(name)
        yield Progress("read", done, len(table))
    return [Profile(table.column(name), values) for name, values in columns_in(table).items()]


def _remarks(read: list[Profile], table: Table, options: dict[str, Any]) -> list[str]:
    """The notes that the table of columns does not already show. Idle codes come first."""
    codes = ReadOptions(missing=options.get("missing") or ())
    columns = {p.name: p.column for p in read}
    idle, own = [], set[str]()
    for name in table:
        parts = [columns[source] for source in _sources(table, name)]
        # A code for a stacked measure need not be in each of its columns.
        matched = frozenset[str]().union(*(part.matched for part in parts))
        idle += [note for part in parts for note in idle_code_notes(part.name, matched, codes)]
        own.update(note for p in parts for note in idle_code_notes(p.name, p.matched, codes))
    notes = (note for column in columns.values() for note in column.notes if note not in own)
    return idle + [note for note in notes if "missing" not in note or "Stray" in note]


def _sources(table: Table, name: str) -> list[str]:
    """The file's columns that this one is made of. Times and row numbers have none."""
    stack = table.origin.rows
    if not isinstance(stack, Stacked):
        return [name]
    return list(stack.measures.get(name, [stack.kept[name]] if name in stack.kept else []))


def _shared_id(wide: Table, long: Table, name: str) -> dict[str, Any] | None:
    example = repeated_id(wide.column(name)) if name in wide else None
    return {"example": example, "numbered": not _sources(long, name)} if example else None


def _describe(profile: Profile, sources: list[str]) -> dict[str, Any]:
    column, distinct, whole = profile.column, profile.values.levels, profile.values.whole
    firsts = np.sort(np.unique(profile.values.groups.codes[:5000], return_index=True)[1])
    rows = firsts[~column.missing[firsts]][:EXAMPLES]
    values = column.values[~column.missing] if column.values is not None else None
    is_number = column.kind == "number" and values is not None and len(values) > 0
    suspect = suspect_code(values) if values is not None and is_number else None
    few = is_number and 2 < distinct <= MOST_CODES and whole
    in_name = None if re.fullmatch(r"V\d+", column.name) else NUMBER.search(column.name)
    doubt = column.doubt.details if column.doubt else None
    return {
        "name": column.name,
        "term": quote(column.name),
        "kind": column.kind,
        "missing": int(column.missing.sum()),
        "distinct": distinct,
        "examples": _cells(column, rows),
        "coded": bool(few and values is not None and np.ptp(values) == distinct - 1),
        "suspect": None if suspect is None else number_label(suspect),
        "time": in_name[0].replace(",", ".") if in_name else "",
        "doubt": doubt and doubt["problem"],
        "question": doubt and _question(doubt),
        "whole": whole,
        "repeats": bool(distinct < (~column.missing).sum()),
        "sources": sources,
    }


def _question(doubt: dict[str, Any]) -> dict[str, str]:
    """The option that answers a doubt, and the punctuation of the value that raised it."""
    option = next((name for fix in doubt["fixes"] for name in fix["options"]), "")
    return {"option": option, "marks": re.sub(r"[^.,/]", "", str(doubt.get("value", "")))}


def _first_cells(column: Column) -> list[str]:
    return _cells(column, np.arange(min(FIRST_ROWS, len(column.missing))))


def _cells(column: Column, rows: Ints) -> list[str]:
    return [text[:40] for text in column.texts(rows)]
