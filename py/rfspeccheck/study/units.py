"""Which columns name people, items or groups, before there is a model to say so.

Nothing here reads the order of the rows.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from .. import cutoffs
from ..arrays import Floats, Groups, correlation
from ..distributions import f_tail
from ..formula import Frame
from ..names import suggests, words_of
from .columns import Crossing, Values
from .labels import shares
from .times import in_order, is_calendar

_MOST_UNITS = 12


def _thing_in(name: str) -> str:
    """The word that says what a name's values are: school in school_id, but age in child_age."""
    words = words_of(name)
    while len(words) > 1 and words[-1] in ("id", "no", "nr", "num", "number", "code", "name"):
        if not any(suggests(role, words[-2]) for role in ("person", "group")):
            break
        words.pop()
    return words[-1] if words else ""


def is_named_person(name: str) -> bool:
    return suggests("person", _thing_in(name))


def is_named_unit(name: str) -> bool:
    return is_named_person(name) or suggests("group", _thing_in(name))


def sizes_of(column: Values) -> Floats:
    return column.groups.sizes[bool(column.gaps) :].astype(float)


def are_crossed(a: Groups, b: Groups) -> bool:
    return not (a.holds_constant(b.codes) or b.holds_constant(a.codes))


def is_balanced(crossing: Crossing) -> bool:
    """Whether every cluster has every level about equally often, as only a design has it."""
    full = crossing.coverage >= cutoffs.FULL_SCHEDULE
    return crossing.varies and full and crossing.designed


def matters(y: Floats, levels: Groups, given: Groups) -> bool:
    """Whether the response differs among the levels, beyond what is `given`."""
    rest = given.centre(y)
    within, free = (levels.centre(rest) ** 2).sum(), len(y) - levels.count - given.count + 1
    if free < 1 or levels.count < 2 or not within > 0:
        return True
    ratio = ((rest**2).sum() - within) / (levels.count - 1) / (within / free)
    return f_tail(max(ratio, 0), levels.count - 1, free) < cutoffs.REAL_CHANCE


def smoothness(y: Floats, levels: Groups, clusters: Groups) -> float:
    """How much nearer a cluster's responses are at neighbouring levels than at any two, as a z."""
    cells = Groups.of(clusters.codes, levels.codes)
    owners = Groups(clusters.codes[cells.first])
    means, follows = owners.centre(cells.mean(y)), np.diff(owners.codes) == 0
    scatter = owners.sum(means**2)
    if not (usable := (owners.sizes > 2) & (scatter > 0)).any():
        return 0
    steps = np.bincount(owners.codes[1:][follows], np.diff(means)[follows] ** 2, owners.count)
    k = owners.sizes[usable]  # Von Neumann's ratio has a mean of 2 in any order.
    spread = np.sqrt((4 * (k - 2) / (k * k - 1)).sum())
    return float((2 - steps[usable] / scatter[usable]).sum() / spread)


def _counts_up(column: Values) -> bool:
    """From 1, and with sizes that do not rise and fall as those of a measure's values do."""
    assert column.numbers is not None
    numbers, sizes = column.numbers[column.known], sizes_of(column)
    starts = numbers.min() == 0 or numbers.min() % 100 == 1
    filled = column.levels >= cutoffs.UNTIED_CLUSTERS * (np.ptp(numbers) + 1)
    return bool(starts and filled and correlation(sizes[1:], sizes[:-1]) < cutoffs.HUMPED)


def is_even(column: Values) -> bool:
    sizes = sizes_of(column).astype(np.intp)
    usual = int(np.bincount(sizes).argmax())
    even = usual > 1 and np.mean(sizes == usual) >= cutoffs.EVEN_UNITS
    return bool(even or np.gcd.reduce(sizes) > 1)


def has_traits(column: Values, others: Sequence[Values], rows: Groups) -> bool:
    """Whether its levels each have one value of another column, which is no mere band of it.

    `rows` are what could have had values of their own.
    """
    for other in others:
        if other is column or other.levels < 2 or other.gaps > len(other.known) / 2:
            continue
        if shares(column, other.groups.codes.astype(float)[None], rows):
            steps = np.diff(other.groups.codes[column.groups.first][bool(column.gaps) :])
            if other.numbers is None and other.levels == column.levels:
                continue  # Its own labels.
            if column.numbers is None or np.count_nonzero(steps) >= other.levels:
                return True
            if other.numbers is not None and steps.min() < 0 < steps.max() and other.levels > 8:
                return True
    return False


def _has_a_schedule(column: Values, others: Sequence[Values]) -> bool:
    longest = sizes_of(column).max()
    few = (c for c in others if c is not column and 1 < c.levels <= longest and not c.gaps)
    crossings = (Crossing.of(column.groups, other.groups) for other in few)
    return any(c.coverage >= cutoffs.SHARED_VISITS and c.untied for c in crossings)


@dataclass(frozen=True, eq=False)
class Unit:
    """A column whose values are labels. `traits` are other columns that each label fixes."""

    column: Values
    traits: bool
    plain: bool  # It is text, or is numbered as things are.

    @property
    def name(self) -> str:
        return self.column.name

    @property
    def groups(self) -> Groups:
        return self.column.groups


def labels_in(frame: Frame, columns: Sequence[Values]) -> list[Values]:
    """Those whose values recur and could be labels, with the finest first."""
    found = [
        column
        for column in columns
        if column.whole
        and 2 <= column.levels <= column.known.sum() / cutoffs.ROWS_A_UNIT
        and column.known.mean() > 0.5
        and (column.numbers is None or column.numbers[column.known].min() >= 0)
        and (is_named_unit(column.name) or not _is_a_time(frame, column))
    ]
    return sorted(found, key=lambda column: (-column.levels, not is_named_unit(column.name)))


def _is_a_time(frame: Frame, column: Values) -> bool:
    if suggests("time", column.name):
        return True
    if column.gaps or not is_calendar(frame, column):
        return False
    return column.numbers is not None or in_order(frame, column) is not None  # BL01 may be a cow.


def units_among(labels: Sequence[Values], columns: Sequence[Values]) -> list[Unit]:
    """The labels that have some sign of naming things, and not of measuring them."""

    def unit(column: Values) -> Unit | None:
        named = is_named_unit(column.name)
        if column.levels < cutoffs.RANDOM_LEVELS and not named:
            return None
        traits = has_traits(column, columns, Groups(np.arange(len(column.known))))
        plain = column.numbers is None or _counts_up(column)
        signs = named or traits or plain or is_even(column) or _has_a_schedule(column, columns)
        return Unit(column, traits, plain) if signs else None

    return list(islice(filter(None, map(unit, labels[: 5 * _MOST_UNITS])), _MOST_UNITS))


def numbers_rows_of(unit: Unit, other: Unit, y: Floats) -> bool:
    """Whether it only counts through each of the other's rows, as days do, or pupils 1 to 30."""
    if unit.column.numbers is None or unit.traits or not are_crossed(unit.groups, other.groups):
        return False
    if not Crossing.of(other.groups, unit.groups).untied:
        return False
    if not matters(y, unit.groups, other.groups):
        return other.traits or matters(y, other.groups, unit.groups)
    if is_named_unit(unit.name):
        return False
    rival = 0 if other.column.numbers is None else smoothness(y, other.groups, unit.groups)
    along = smoothness(y, unit.groups, other.groups)
    return along > max(rival, cutoffs.SMOOTH_Z) and (
        other.traits or other.plain or rival < along / 2
    )


def cluster_among(units: Sequence[Unit], y: Floats | None) -> Unit | None:
    """The finest. Of two that are crossed, a name may say which are the people."""
    left = [
        unit
        for unit in units
        if y is None or not any(numbers_rows_of(unit, other, y) for other in units)
    ]
    if not left:
        return None
    rivals = [u for u in left if u is left[0] or are_crossed(u.groups, left[0].groups)]
    people = (u for u in rivals if is_named_person(u.name))
    return next(people, None) or next((u for u in rivals if is_named_unit(u.name)), left[0])
