"""Who was measured, and what they are grouped in."""

from collections.abc import Sequence

import numpy as np

from .. import cutoffs
from ..arrays import Floats, Groups
from ..names import suggests
from ..table.reshape import witness_of
from ..text import listing
from . import units
from .columns import Crossing, Values
from .pool import MOST_ANSWERS, Pool
from .restarts import are_strangers, restarting_arm
from .units import Unit, are_crossed, is_balanced, is_named_person, is_named_unit


def guess_cluster(pool: Pool, y: Floats | None) -> Values | None:
    if unit := units.cluster_among(pool.units, y):
        pool.guessed["cluster"] = "its values recur, as the labels of people or things do"
        return unit.column
    # A few blocks, each with every treatment.
    for block in (column for column in pool.labels if column.levels > 2):
        others = (c for c in pool.columns if c is not block and c.levels <= cutoffs.ARM_LEVELS)
        if any(is_balanced(Crossing.of(block.groups, c.groups)) for c in others):
            pool.guessed["cluster"] = "each of its values has every level of another column"
            return block
    return None


def doubt_cluster(pool: Pool, who: Values, others: Sequence[str]) -> None:
    """A few levels with nothing of their own could as well be a treatment's."""
    unit = next((unit for unit in pool.units if unit.column is who), None)
    if is_named_unit(who.name) or (unit and (unit.traits or who.levels >= cutoffs.MANY_UNITS)):
        return
    rivals = [c.name for c in pool.labels if c.name in others and c.levels > 2]
    if rivals or not unit:
        answers = {name: {"cluster": [name]} for name in [who.name, *rivals][:MOST_ANSWERS]}
        pool.ask("cluster", "Which column says who or what was measured?", answers)


def arm_of_ids(pool: Pool, who: Values, y: Floats) -> Values | None:
    """The arm in each of whose levels the ids start again. Blocks are meant to be shared."""
    if is_named_unit(who.name) and not is_named_person(who.name):
        return None
    ids, others = who.groups, [c for c in pool.columns if c is not who]
    crossed = [c for c in others if c.whole and not c.gaps and are_crossed(ids, c.groups)]
    arms = [c for c in crossed if not suggests("time", c.name) and c.name != pool.stated.time]
    if arm := restarting_arm(y, ids, arms, crossed):
        _restarts(pool, who, arm, f"one {who.name}'s responses in two of them are unrelated")
        return arm
    table = pool.frame.table
    for arm in (c for c in arms if suggests("arm", c.name)):
        people = Groups.of(ids.codes, arm.groups.codes)
        visits = (c.groups for c in crossed if c is not arm and c.levels <= people.sizes.max())
        twice = any(
            Crossing.of(people, v).untied and not Crossing.of(ids, v).untied for v in visits
        )
        if twice and people.count >= cutoffs.RESTARTS * ids.count:
            if witness_of(table.column(who.name), (table.column(c.name) for c in others)):
                return None
            _restarts(pool, who, arm, "no one is in two arms at once")
            return arm
    return None


def _restarts(pool: Pool, who: Values, outer: Values, evidence: str) -> None:
    pool.guessed["cluster"] = f"the ids start again in each {outer.name}: {evidence}"
    both = {"They are different": [who.name, outer.name], "They are the same": [who.name]}
    question = f"Does one {who.name} stand for someone else in each {outer.name}?"
    pool.ask("cluster", question, {label: {"cluster": own} for label, own in both.items()})


def nested_in(pool: Pool, who: Values, y: Floats) -> tuple[Values, Values] | None:
    """An inner unit that is numbered afresh in an outer one: class 1 of each school."""
    for other in (u.column for u in pool.units if are_crossed(u.groups, who.groups)):
        for inner, outer in sorted([(who, other), (other, who)], key=lambda p: p[0].levels):
            crossing = Crossing.of(inner.groups, outer.groups)
            if 2 * crossing.cells.count <= len(y) and not inner.gaps + outer.gaps:
                named = is_named_unit(inner.name) and outer.levels >= cutoffs.RANDOM_LEVELS
                if named and are_strangers(y, crossing):
                    _restarts(pool, inner, outer, "its responses in two of them are unrelated")
                    return inner, outer
    return None


def guess_groups(pool: Pool, clusters: Groups, y: Floats) -> tuple[str, ...]:
    if pool.stated.groups is not None:
        return pool.stated.groups
    sure, unsure = list[str](), list[str]()
    cluster = Unit(Values("", clusters, np.ones(len(y), dtype=bool), None), False, True)
    for unit in pool.units:
        column = unit.column
        if column not in pool.free or units.numbers_rows_of(unit, cluster, y):
            continue
        outer = clusters.holds_constant(unit.groups.codes)
        if outer and column.levels > clusters.count / cutoffs.ROWS_A_UNIT:
            named = is_named_unit(unit.name)
            sure += [unit.name] if named else []
            continue
        traits = units.has_traits(column, pool.columns, clusters) if outer else unit.traits
        many = column.levels >= cutoffs.MANY_UNITS
        even = column.numbers is None or units.is_even(column)
        balanced = is_balanced(Crossing.of(clusters, unit.groups))
        if is_named_unit(unit.name) or traits or (many and balanced):
            sure.append(unit.name)
        elif unit.plain and (column.levels > cutoffs.MAX_RATINGS or (outer and even)):
            unsure.append(unit.name)
    sure = [n for k, n in enumerate(sure) if not any(_same(pool, n, o) for o in sure[:k])]
    if sure:
        pool.guessed["groups"] = "rows share its labels, besides those of the cluster"
    if unsure:
        answers = {f"By {name}": {"groups": [*sure, name]} for name in unsure[:3]}
        question = f"Are the rows also grouped by {listing(unsure[:3], conjunction='or')}?"
        pool.ask("groups", question, answers | {"They are not": {"groups": sure}})
    return tuple(sure)


def _same(pool: Pool, name: str, other: str) -> bool:
    return pool.all[name].groups.same_as(pool.all[other].groups)
