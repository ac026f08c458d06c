"""Differences of marginal means, on the reference grid that emmeans uses.

Other factors, and numbers with just two values, are averaged with equal weights. Other numeric
columns are held at their means, and terms such as log(x) or ns(x, 3) are computed there.
"""

from dataclasses import dataclass

import numpy as np

from ..arrays import Flags, Floats, Groups
from ..errors import InputError, did_you_mean
from ..formula import Call, Levels, Name, Node, columns_of, label
from ..formula.syntax import walk
from .cells import Cells

MAX_LEVELS = 50


@dataclass(frozen=True)
class _Focus:
    """A column or factor whose levels are taken one at a time."""

    name: str
    levels: Levels
    columns: frozenset[str]
    numbered: bool

    def label(self, level: int, joint: str) -> str:
        """A bare number says too little, so it follows the column's name."""
        text = self.levels.labels[level]
        return f"{self.name}{joint}{text}" if self.numbered else text


def _focus(cells: Cells, name: str) -> _Focus:
    frame, variables = cells.design.frame, cells.design.model.formula.fixed.variables
    known: dict[str, Node] = {c: Name(c) for c in columns_of(frame.table, *variables)}
    for factor, levels in cells.factors.items():
        for column in columns_of(frame.table, factor):
            if levels.groups.same_as(frame.levels(Name(column)).groups):
                known[column] = factor  # The formula may have put another level first.
        known[label(factor)] = factor
    if name not in known:
        raise InputError(
            f"'{name}' is not among the model's fixed effects ({', '.join(known) or 'none'})."
            + did_you_mean(str(name), known)
        )
    levels = cells.factors.get(known[name]) or frame.levels(known[name])
    columns = columns_of(frame.table, known[name])
    if levels.groups.count > MAX_LEVELS:
        raise InputError(
            f"{name} has {levels.groups.count:,} values; a comparison can take {MAX_LEVELS}. "
            "For a continuous predictor, read its coefficient."
        )
    numbered = all(text.lstrip("-").replace(".", "", 1).isdigit() for text in levels.labels)
    return _Focus(columns[0] if len(columns) == 1 else name, levels, frozenset(columns), numbered)


def _typical(cells: Cells, variable: Node, rows: Flags, chosen: set[str]) -> Floats:
    """A variable's place on the grid, given that the `chosen` columns confine it to `rows`."""
    if levels := cells.factors.get(variable):
        present = np.bincount(levels.groups.codes[rows], minlength=levels.groups.count) > 0
        shares: Floats = present / present.sum()
        return shares
    frame = cells.design.frame
    in_factors = columns_of(frame.table, *cells.factors)
    means, codes = {}, [np.zeros(rows.sum(), dtype=np.intp)]
    for column in columns_of(frame.table, variable):
        groups = frame.levels(Name(column)).groups
        if column in in_factors or column in chosen or groups.count <= 2:
            codes.append(groups.codes[rows])
        elif not frame.is_factor(Name(column)):
            means[column] = float(frame.numbers(Name(column)).mean())
    values = frame.holding(means).basis(variable)[0][:, rows]
    if not any(isinstance(part, Call) and part.function == "ave" for part in walk(variable)):
        values = values[:, Groups.of(*codes).first]
    mean: Floats = values.mean(axis=1)
    return mean


def _grid_row(cells: Cells, chosen: list[tuple[_Focus, int]], seen: dict[object, Floats]) -> Floats:
    """The marginal mean at the chosen levels. NaN if a variable is not defined there."""
    frame, values = cells.design.frame, {}
    for variable in cells.design.model.formula.fixed.variables:
        columns = columns_of(frame.table, variable)
        own = [(focus, level) for focus, level in chosen if focus.columns.intersection(columns)]
        key = (variable, *((focus.name, level) for focus, level in own))
        if key not in seen:
            rows = np.ones(len(frame.rows), dtype=bool)
            for focus, level in own:
                rows &= focus.levels.groups.codes == level
            fixed = {column for focus, _ in own for column in focus.columns}
            everywhere = _typical(cells, variable, rows if rows.any() else ~rows, fixed)
            seen[key] = everywhere if rows.any() else everywhere * np.nan
        values[variable] = seen[key]
    return cells.row(values)


def _in_order(cells: Cells, focus: _Focus) -> list[int]:
    """Its levels, from first to last if they are the model's visits."""
    groups, visits = focus.levels.groups, cells.design.visits
    if visits and visits.visits.same_as(groups):
        return list(groups.codes[visits.visits.first].tolist())
    return list(range(groups.count))


def comparisons(cells: Cells, factor: str, by: str | None) -> dict[str, Floats]:
    """Those that the data cannot estimate, as when a cell is empty, are left out."""
    focus, stratum = _focus(cells, factor), None if by is None else _focus(cells, by)
    if stratum and stratum.columns & focus.columns:
        raise InputError(f"{factor} cannot be compared by {by}, which is the same column.")
    strata = [[(stratum, k)] for k in _in_order(cells, stratum)] if stratum else [[]]
    vectors, seen = {}, dict[object, Floats]()
    for within in strata:
        first = _grid_row(cells, [(focus, 0), *within], seen)
        where = "".join(f" {other.label(level, '=')}" for other, level in within)
        for level in range(1, focus.levels.groups.count):
            row = _grid_row(cells, [(focus, level), *within], seen) - first
            vector = cells.contrast(row) if np.isfinite(row).all() and row.any() else None
            if vector is not None:
                vectors[f"{focus.label(level, '')} - {focus.label(0, '')}{where}"] = vector
    if not vectors:
        raise InputError(
            f"The levels of {factor} cannot be compared: some combinations of the factors have no "
            "rows, or other columns determine it. Compare it by the factor that it interacts with."
        )
    return vectors
