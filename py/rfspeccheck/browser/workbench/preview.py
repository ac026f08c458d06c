"""What the page shows of a table before there is a model."""

import re
from typing import Any

import numpy as np

from ...arrays import Ints
from ...errors import InputError
from ...formula import quote
from ...steps import Progress, Steps
from ...table import Column, Table
from ...table.cells import suspect_code
from ...table.labels import number_label
from ...table.occasions import NUMBER
from ..source import Source
from .guess import Profile, first_formula, guess_cluster, guess_reshape, guess_roles

FIRST_ROWS, FIRST_COLUMNS, EXAMPLES = 8, 40, 4
MOST_CODES = 8  # Up to this many consecutive whole numbers are probably codes for groups.


def preview(source: dict[str, Any]) -> Steps[dict[str, Any]]:
    given = Source.of(source)
    yield Progress("read")
    read = yield from _profiles(given.as_read)
    _require_a_table(read)
    table, reshape = given.table, given.reshape
    profiles = (yield from _profiles(table)) if reshape else read
    wide = None
    if reshape:
        response, cluster = next(iter(reshape["columns"])), reshape["id"] or "id"
        formula = first_formula(response, [cluster], reshape["time"])
        time = reshape["time"] if table.column(reshape["time"]).is_numeric else None
    else:
        roles = guess_roles(profiles)
        wide = guess_reshape(profiles)
        _, cluster, time = (None, None, None) if wide else roles
        formula = "" if wide else first_formula(roles[0], guess_cluster(profiles), time)
    cells = [_first_cells(p.column) for p in profiles[:FIRST_COLUMNS]]
    columns = [_describe(p) for p in profiles]
    return {
        "n_rows": table.n_rows,
        "columns": columns,
        "read": [_describe(p) for p in read] if reshape else columns,
        "first_rows": [list(table)[:FIRST_COLUMNS], *zip(*cells, strict=True)],
        "notes": [*table.layout_notes, *(n for p in read for n in _remarks(p.column))][:8],
        "layout": table.layout,
        "wide": wide,
        "clustered": cluster is not None,
        "guess": {"formula": formula, "time": time},
    }


def _require_a_table(profiles: list[Profile]) -> None:
    """Prose, too, can be split into cells, but none of them is a measure and no label repeats."""
    if len(profiles) < 2:
        raise InputError(
            "This has a single column. A model needs a response and a cluster, each in a column "
            "of its own."
        )
    if not any(p.column.is_numeric or p.distinct <= len(p.codes) / 2 for p in profiles):
        raise InputError("This is not a table of data: no column holds numbers or repeated labels.")


def _profiles(table: Table) -> Steps[list[Profile]]:
    profiles: list[Profile] = []
    for name in table:
        profiles.append(Profile.of(table.column(name)))
        yield Progress("read", len(profiles), len(table))
    return profiles


def _remarks(column: Column) -> list[str]:
    """The notes that the table of columns does not already show."""
    return [note for note in column.notes if "missing" not in note or "Stray" in note]


def _describe(profile: Profile) -> dict[str, Any]:
    column = profile.column
    firsts = np.sort(np.unique(profile.codes[:5000], return_index=True)[1])
    rows = firsts[~column.missing[firsts]][:EXAMPLES]
    values = column.values[~column.missing] if column.values is not None else None
    is_number = column.kind == "number" and values is not None and len(values) > 0
    suspect = suspect_code(values) if values is not None and is_number else None
    few = is_number and 2 < profile.distinct <= MOST_CODES and profile.whole
    in_name = None if re.fullmatch(r"V\d+", column.name) else NUMBER.search(column.name)
    doubt = column.doubt.details if column.doubt else None
    return {
        "name": column.name,
        "term": quote(column.name),
        "kind": column.kind,
        "missing": int(column.missing.sum()),
        "distinct": profile.distinct,
        "examples": _cells(column, rows),
        "coded": bool(few and values is not None and np.ptp(values) == profile.distinct - 1),
        "suspect": None if suspect is None else number_label(suspect),
        "time": in_name[0].replace(",", ".") if in_name else "",
        "doubt": doubt and doubt["problem"],
        "question": doubt and _question(doubt),
        "whole": profile.whole,
    }


def _question(doubt: dict[str, Any]) -> dict[str, str]:
    """The option that answers a doubt, and the punctuation of the value that raised it."""
    option = next((name for fix in doubt["fixes"] for name in fix["options"]), "")
    return {"option": option, "marks": re.sub(r"[^.,/]", "", str(doubt.get("value", "")))}


def _first_cells(column: Column) -> list[str]:
    return _cells(column, np.arange(min(FIRST_ROWS, len(column.missing))))


def _cells(column: Column, rows: Ints) -> list[str]:
    return [text[:40] for text in column.texts(rows)]
