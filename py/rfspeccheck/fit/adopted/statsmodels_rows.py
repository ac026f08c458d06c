"""Finds which rows of the data a statsmodels model was fitted to, or refuses.

Index labels and missing values only propose sets of rows. A set is accepted when the model's own
arrays are found in it, value for value, so that no two different rows could have been confused.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...arrays import Floats, Groups, Ints
from ...errors import InputError
from ...formula import Formula, Frame, Name, Node, build_matrix, columns_of, parse_formula, quote
from ...formula import parse_expression as parse
from ...table import Table

_MAX_FACTOR_LEVELS = 50


@dataclass(frozen=True)
class Match:
    """`formula` is the model's own fixed part, where ours can say the same thing."""

    frame: Frame
    response: Node
    formula: Formula | None


def _close(a: Floats, b: Floats) -> bool:
    return bool(np.allclose(a, b, rtol=1e-12, atol=1e-12 * np.abs(b).max()))


def _gives(frame: Frame, node: Node, values: Floats) -> bool:
    try:
        return _close(frame.numbers(node), values)
    except InputError:
        return False


def _complete_columns(frame: Frame, preferred: str) -> list[Name]:
    names = [n for n in frame.table if not frame.table.column(n).missing[frame.rows].any()]
    return [Name(name) for name in sorted(names, key=lambda name: name != preferred)]


def column_with(frame: Frame, values: Floats, preferred: str = "") -> Name | None:
    """The column that holds these numbers."""
    return next((n for n in _complete_columns(frame, preferred) if _gives(frame, n, values)), None)


def partitions(frame: Frame) -> Iterator[tuple[Name, Groups]]:
    """Every column that can be read as a factor, text columns first."""
    for name in sorted(_complete_columns(frame, ""), key=lambda name: not frame.is_factor(name)):
        try:
            yield name, frame.levels(name).groups
        except InputError:
            continue


def _patsy_formula(model: Any) -> Formula | None:
    text = re.sub(r"\b(?:np|numpy)\.", "", getattr(model, "formula", None) or "")
    text = re.sub(r"""\bQ\((["'])(.*?)\1\)""", lambda found: quote(found[2]), text)
    try:
        return parse_formula(re.sub(r"\bC\(", "factor(", text))
    except InputError:
        return None


def _spans_exog(formula: Formula, frame: Frame, exog: Floats) -> bool:
    try:
        columns = columns_of(frame.table, *formula.fixed.variables)
        if len(Frame.complete(frame.table, columns, frame.rows).rows) < len(frame.rows):
            return False
        ours = build_matrix(formula.fixed, frame).values.T
    except InputError:
        return False
    if ours.shape != exog.shape:
        return False
    rest = exog - ours @ np.linalg.lstsq(ours, exog, rcond=None)[0]
    return bool((np.linalg.norm(rest, axis=0) <= 1e-8 * np.linalg.norm(exog, axis=0)).all())


def _response(model: Any, formula: Formula | None, frame: Frame) -> Node | None:
    if formula is not None and _gives(frame, formula.response, model.endog):
        return formula.response
    names = _complete_columns(frame, str(model.endog_names))
    transformed = (parse(f"{f}({quote(n.name)})") for f in ("log", "sqrt") for n in names)
    return next((n for n in (*names, *transformed) if _gives(frame, n, model.endog)), None)


def _rows_are_told_apart(model: Any, match: Match) -> bool:
    """Whether rows that agree on everything found in the data also agree on all the rest."""
    frame, factors = match.frame, [groups for _, groups in partitions(match.frame)]
    clusters = Groups.of(np.asarray(model.groups))
    found, rest = [model.endog], list[Any]()
    (found if any(map(clusters.same_as, factors)) else rest).append(clusters.codes)
    for values in model.exog.T:
        located = (
            match.formula is not None
            or column_with(frame, values) is not None
            or any(f.count <= _MAX_FACTOR_LEVELS and f.holds_constant(values) for f in factors)
        )
        (found if located else rest).append(values)
    alike = Groups.of(*found)
    return all(map(alike.holds_constant, rest))


def _verify(model: Any, formula: Formula | None, frame: Frame) -> Match | None:
    response = _response(model, formula, frame)
    if response is None:
        return None
    for name, values in zip(model.exog_names, model.exog.T, strict=False):
        # A column that the model names must hold what the model saw. Bare arrays get made-up names.
        named = model.data.row_labels is not None and name in frame.table
        if named and not _gives(frame, Name(name), values):
            return None
    same_terms = formula is not None and _spans_exog(formula, frame, model.exog)
    match = Match(frame, response, formula if same_terms else None)
    return match if _rows_are_told_apart(model, match) else None


def _proposals(model: Any, data: object, table: Table) -> Iterator[Ints]:
    everything = np.arange(table.n_rows)
    yield everything
    index, labels = getattr(data, "index", None), model.data.row_labels
    if labels is not None and index is not None and getattr(index, "is_unique", False):
        positions = index.get_indexer(labels)
        if (positions >= 0).all():
            yield positions.astype(np.intp)
    yield np.setdiff1d(everything, getattr(model.data, "missing_row_idx", None) or [])
    text = " ".join(map(str, [getattr(model, "formula", ""), model.endog_names, *model.exog_names]))
    gappy = [name for name in table if table.column(name).missing.any()]
    named = [name for name in gappy if re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text)]
    for extra in ([], gappy, *([name] for name in gappy)):
        yield Frame.complete(table, named + extra).rows


def match_rows(model: Any, data: object, table: Table) -> Match:
    """The rows of `table` that `model` used, in the model's order."""
    formula = _patsy_formula(model)
    proposals = {
        tuple(rows.tolist()): rows
        for rows in _proposals(model, data, table)
        if len(rows) == len(np.unique(rows)) == len(model.endog)
    }
    frames = (Frame(table, rows, np.sort(rows)) for rows in proposals.values())
    matches = [match for frame in frames if (match := _verify(model, formula, frame))]
    if len(matches) != 1:
        raise InputError(
            f"The model's {len(model.endog):,} rows cannot be matched with certainty to the "
            f"data's {table.n_rows:,}. Pass the very frame that the model was fitted to, in the "
            "same order, with the response and the groups among its columns."
        )
    return matches[0]
