"""Rows such as Mean and SD that stand between the groups of a table, and are not data."""

import re
from collections.abc import Sequence

import numpy as np

from ..arrays import Flags
from .labels import Factor, encode

_LABEL_COLUMNS = 3
_OF = r"( ?\([^\0]*\))?:?"
_CENTRE = re.compile(
    r"(grand |sub)?totals?:?|totale|summe|somme|gesamt"
    rf"|(\w+ )?(mean|average|avg|mittelwert|moyenne|median)( ?(±|\+/-) ?\w+)?{_OF}",
    re.IGNORECASE,
)
# Alone, each may be a name or a place: Max, or SD for South Dakota.
_SPREAD = re.compile(
    rf"(s\.?d\.?|std?\.? ?dev\.?|std|s\.?e\.?m?\.?|min|max|n|count|sum|cv|iqr|range){_OF}",
    re.IGNORECASE,
)
_ANY_CENTRE = re.compile(r"total|summe|somme|gesamt|mean|average|avg|mittelw|moyenne|median")


def summary_rows(packed: Sequence[str]) -> Flags | None:
    """Which rows are summaries, if any are. Each column is its cells, joined by NUL."""
    for cells in packed[:_LABEL_COLUMNS]:
        if not _ANY_CENTRE.search(cells.lower()):
            continue
        labels = encode(cells.split("\0"))
        centres, spreads = (_matching(labels, pattern) for pattern in (_CENTRE, _SPREAD))
        runs = np.cumsum(~(centres | spreads))
        rows = (centres | spreads) & np.isin(runs, runs[centres])
        if 0 < 2 * rows.sum() <= len(rows) and _stand_apart(rows, spreads, labels, packed):
            return rows
    return None


def _matching(labels: Factor, pattern: re.Pattern[str]) -> Flags:
    matches: Flags = np.array([bool(pattern.fullmatch(text)) for text in labels.levels])
    return matches[labels.codes]


def _stand_apart(rows: Flags, spreads: Flags, labels: Factor, packed: Sequence[str]) -> bool:
    """Average may be a rating. It is a summary beside SD, among ids, or in a row with no group."""
    others = [labels.levels[code] for code in np.unique(labels.codes[~rows]).tolist()]
    numbered = len(others) > 5 and all(re.search(r"\d", text) for text in others if text)
    if numbered or (rows & spreads).any():
        return True
    blanks = (np.array([not cell for cell in cells.split("\0")]) for cells in packed[:10])
    return any(np.array_equal(blank, rows) for blank in blanks)
