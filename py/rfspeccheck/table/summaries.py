"""Rows such as Mean and SD that stand between the groups of a table, and are not data."""

import re
from collections.abc import Sequence

import numpy as np

from ..arrays import Flags
from .labels import Factor, encode

_LABEL_COLUMNS = 3  # Labels usually stand in the first few, so later ones need more evidence.
_BY_HAND_ROWS, _BY_HAND_COLUMNS = 10_000, 60  # In a longer table, only those few are searched.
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
    packed = packed[:_BY_HAND_COLUMNS]
    by_hand = packed[0].count("\0") < _BY_HAND_ROWS
    for place, cells in enumerate(packed if by_hand else packed[:_LABEL_COLUMNS]):
        if not _ANY_CENTRE.search(cells.lower()):
            continue
        labels = encode(cells.split("\0"))
        centres, spreads = (_matching(labels, pattern) for pattern in (_CENTRE, _SPREAD))
        runs = np.cumsum(~(centres | spreads))
        rows = (centres | spreads) & np.isin(runs, runs[centres])
        needed = 1 if place < _LABEL_COLUMNS else 2
        if 0 < 2 * rows.sum() <= len(rows) and _signs(rows, spreads, labels, packed) >= needed:
            return rows
    return None


def _matching(labels: Factor, pattern: re.Pattern[str]) -> Flags:
    matches: Flags = np.array([bool(pattern.fullmatch(text)) for text in labels.levels])
    return matches[labels.codes]


def _signs(rows: Flags, spreads: Flags, labels: Factor, packed: Sequence[str]) -> int:
    """Average may be a rating. It is a summary beside SD, among ids, or in a row with no group."""
    others = [labels.levels[code] for code in np.unique(labels.codes[~rows]).tolist()]
    numbered = len(others) > 5 and all(re.search(r"\d", text) for text in others if text)
    blanks = (np.array([not cell for cell in cells.split("\0")]) for cells in packed)
    no_group = any(np.array_equal(blank, rows) for blank in blanks)
    return numbered + no_group + bool((rows & spreads).any())
