"""The order of a study's visits: from the user, from their labels, or from each person's rows."""

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..arrays import Floats, Groups, Ints
from ..errors import InputError
from ..formula import Frame, Levels, Name, Node, columns_of, factor_column, label, spell
from ..formula.functions import bind
from ..formula.syntax import Call, Text
from ..table import Column, Table
from ..table.labels import Order, alphabetical, is_sorted
from ..table.options import question
from ..table.timeline import MAX_VISITS, contradicts_labels, order_in_labels, speaks_of_time
from ..text import listing
from .spec import Model

_FEWEST_PEOPLE = 6  # Shuffled rows would hardly agree in so many.
_AGREEMENT = 0.9  # Of the people who have two visits, the share whose rows have them in one order.


def in_visit_order(model: Model, table: Table, time: Name | None = None) -> Table:
    """The table with the model's visits in their order, so that everything after sees just one.

    `time` is a column that is known to hold visits, whatever its name and its labels.
    """
    time = time or (_column_of(model.correlation.time) if model.correlation else None)
    changed = []
    for column in map(table.column, columns_of(table, *model.predictors, *filter(None, [time]))):
        if column.is_numeric or column.listed or column.has_chosen_order:
            continue
        levels = column.factor().levels
        if not (Name(column.name) == time or speaks_of_time(column.name, levels)):
            continue
        order = order_in_labels(levels)
        by_rows = (_order_in_rows(column, people) for people in _people(model, table))
        if (seen := next(filter(None, by_rows), None)) and order != Order(seen, "labels"):
            order = Order(seen, "rows")
        if order != column.order:
            changed.append(replace(column, listed=order))
    return table.with_columns(changed) if changed else table


def _people(model: Model, table: Table) -> Iterator[Ints]:
    """Each grouping of the model, as a code for each row of the table; -1 where it is missing."""
    within = [model.correlation.group] if model.correlation and model.correlation.group else []
    for names in dict.fromkeys([*within, *(term.group for term in model.formula.random)]):
        codes = np.array([table.column(name.name).factor().codes for name in names])
        yield np.where((codes < 0).any(axis=0), -1, Groups.of(*codes).codes)


def _order_in_rows(column: Column, people: Ints) -> tuple[str, ...] | None:
    """The order in which people's own rows have the visits, unless mere sorting could give it."""
    codes, levels = column.factor()
    rows, k = np.flatnonzero((codes >= 0) & (people >= 0)), len(levels)
    if not rows.size or not 1 < k <= MAX_VISITS:
        return None
    firsts = rows[Groups.of(people[rows], codes[rows]).first]
    firsts = firsts[np.lexsort((firsts, people[firsts]))]
    person, visit = people[firsts], codes[firsts]
    follows = person[1:] == person[:-1]
    steps = np.bincount((visit[:-1] * k + visit[1:])[follows], minlength=k * k).reshape(k, k)
    before = steps > steps.T
    order: list[int] = []
    for _ in range(k):  # Only one visit at a time may have nothing left before it.
        (free,) = np.nonzero(~before.any(axis=0) & ~np.isin(np.arange(k), order))
        if len(free) != 1:
            return None
        order.append(int(free[0]))
        before[free[0]] = False
    steps = steps[np.ix_(order, order)]
    agreeing, seen = np.triu(steps).sum(), tuple(levels[code] for code in order)
    if len(np.unique(person[1:][follows])) < _FEWEST_PEOPLE or agreeing < _AGREEMENT * steps.sum():
        return None
    if _could_be_sorted(seen) or _could_be_sorted(seen[::-1]) or contradicts_labels(seen):
        return None
    return seen


def _could_be_sorted(labels: tuple[str, ...]) -> bool:
    padded = [re.sub(r"\d+", lambda n: n[0].zfill(20), alphabetical(text)) for text in labels]
    return is_sorted(labels) or padded == sorted(padded)


def _column_of(node: Node) -> Name | None:
    """The column whose order the variable has. Numbers, and listed levels, have their own."""
    if isinstance(node, Call) and "levels" in bind(node):
        return None
    return node if isinstance(node, Name) else factor_column(node)


def visit_order(frame: Frame, node: Node) -> Order:
    """The variable's labels from the first visit to the last, and what says so."""
    if (name := _column_of(node)) is None:
        return Order(frame.levels(node).labels, "given")
    column, labels = frame.table.column(name.name), frame.levels(name).labels
    if column.listed and column.listed.source != "guess":
        return Order(labels, column.listed.source)
    if column.is_numeric or column.ranked:
        return Order(labels, "given")
    # Categories may have been ordered for another purpose, such as to put a reference first.
    if column.has_chosen_order and not contradicts_labels(labels):
        return Order(labels, "given")
    order = order_in_labels(labels)  # The rows in use may lack the label that left it open.
    return order if order.source == "labels" else Order(labels, "guess")


def tells_order(frame: Frame, node: Node) -> bool:
    """Whether it is known which visit comes first, and not merely guessed."""
    return visit_order(frame, node).source != "guess"


def visit_levels(frame: Frame, node: Node, need_order: bool = False) -> Levels:
    """The variable's values from the first visit to the last. A guess will not do if needed."""
    levels, order = frame.levels(node), visit_order(frame, node)
    name = _column_of(node)
    if need_order and name and order.source == "guess" and len(order.levels) > 2:
        every = list(frame.table.column(name.name).factor().levels)
        asked = question(
            f"The order of the visits cannot be told from the labels of {label(node)} or from the "
            f"rows, so please set it. The guess is {listing(order.levels, 12)}.",
            {"Keep that order": {"levels": {name.name: every}}},
            column=name.name,
        )
        listed = ", ".join(spell(Text(text)) for text in order.levels[:12])
        raise InputError(
            f"{asked} Or in place of {spell(node)} write factor({spell(name)}, levels = "
            f"c({listed})). Either way, list the visits from first to last.",
            **asked.details,
        )
    place = {text: index for index, text in enumerate(levels.labels)}
    return levels.starting_with([place[text] for text in order.levels])


def visit_times(frame: Frame, node: Node, need_order: bool = False) -> Floats:
    """A number as it is; for text or a factor, each row's visit counted from 1."""
    if not frame.is_factor(node):
        return frame.numbers(node)
    return visit_levels(frame, node, need_order).groups.codes.astype(np.float64) + 1


def visit_notes(model: Model, frame: Frame) -> Iterator[str]:
    """Shows each order that the user did not give, unless the labels leave no doubt of it."""
    for name in columns_of(frame.table, *model.predictors):
        column = frame.table.column(name)
        nodes = (node for node in model.predictors if _column_of(node) == Name(name))
        if not column.order or (node := next(nodes, None)) is None:
            continue
        levels, source = visit_order(frame, node)
        shown = ", ".join(levels if len(levels) <= 12 else [*levels[:8], "…", levels[-1]])
        if source == "rows":
            yield f"The order of {name} is that of each cluster's own rows: {shown}."
        elif source == "labels" and not is_sorted(levels):
            yield f"The order of {name} is read from its labels: {shown}."
        elif source == "guess" and len(levels) > 2:
            yield f"The order of {name} is only a guess: {shown}. Set it if these are visits."
