"""Whether a table has a column for each time, and how to make it long."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from .. import cutoffs
from ..arrays import Groups, correlation
from ..names import suggests
from ..table import Table
from ..table.occasions import families
from ..table.reshape import repeated_id, witness_of
from ..table.timeline import order_in_labels
from .columns import Values
from .options import StudyOptions
from .pool import columns_in
from .roles import roles_of
from .units import is_named_person

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+")
_MOST_ROWS_AN_ID = 8  # Ids restart in a few arms. A label that recurs more often is a group's.


class _Repeats(NamedTuple):
    """Each measure's columns, and their `times`, which may be in a named `unit`."""

    measures: list[tuple[str, list[str]]]
    times: Sequence[float | str]
    unit: str | None = None


def _numbered(names: Sequence[str]) -> _Repeats | None:
    found = families([name for name in names if not re.fullmatch(r"V\d+", name)])
    if not found:
        return None
    times = list(found[0].times.values())
    alike = (family for family in found if list(family.times.values()) == times)
    return _Repeats(
        [(family.measure, list(family.times)) for family in alike], times, found[0].unit
    )


def _staged(names: Sequence[str]) -> _Repeats | None:
    """Names such as Pre, Post and FollowUp, alone or beside a measure's."""
    by_measure: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for name in (name for name in names if not re.search(r"\d", name)):
        words = _WORD.findall(name)
        spans = ((at, at + size) for size in (3, 2, 1) for at in range(len(words) - size + 1))
        for start, end in spans:
            if order_in_labels([stage := " ".join(words[start:end])]).source == "labels":
                by_measure[" ".join([*words[:start], *words[end:]])][stage] = name
                break
    stages = max(map(list, by_measure.values()), key=len, default=[])
    order = order_in_labels(stages)
    if len(stages) < 2 or order.source != "labels":
        return None
    alike = ((measure, own) for measure, own in by_measure.items() if set(own) == set(stages))
    return _Repeats([(name, [own[s] for s in order.levels]) for name, own in alike], order.levels)


def _go_together(columns: Sequence[Values]) -> bool:
    """One person's values of one measure are alike from each time to the next."""
    for a, b in pairwise(columns):
        both = a.known & b.known
        if a.numbers is None or b.numbers is None or both.sum() < 3:
            continue
        if correlation(a.numbers[both], b.numbers[both]) < cutoffs.LIKE_BASELINE:
            return False
    return True


def _is_long(table: Table, repeats: _Repeats, unique: Sequence[Values]) -> bool:
    """Whether the rows already come in clusters, so that x1 and x2 are just two columns."""
    columns, study = columns_in(table), roles_of(table, StudyOptions())
    stacked = repeats.measures[0][1]
    if not study.cluster or study.cluster[0] in stacked:
        return bool(study.cluster) and not _go_together([columns[name] for name in stacked])
    who = columns[study.cluster[0]]
    others = (c for c in columns.values() if c is not who and c.name not in stacked)
    keys = [c for c in others if 1 < c.levels <= table.n_rows / 2 and _are_a_key(who, c)]
    if any(suggests("time", key.name) for key in keys) or (study.time and not keys):
        return not repeats.unit or suggests("time", study.time or "")
    if repeats.unit or any(suggests("exposure", key.name) for key in keys):
        return False  # People are numbered afresh in each arm.
    if not keys and len(stacked) == 2 and who.levels >= cutoffs.MANY_UNITS:
        return table.n_rows > _MOST_ROWS_AN_ID * who.levels  # A baseline and an outcome, in groups.
    if any(is_named_person(column.name) for column in unique) and not keys:
        return False
    return not _go_together([columns[name] for name in stacked])


def _are_a_key(a: Values, b: Values) -> bool:
    cells = Groups.of(a.groups.codes, b.groups.codes)
    full = cells.count >= cutoffs.SHARED_VISITS * a.levels * b.levels
    return full and cells.count >= cutoffs.UNTIED_CLUSTERS * len(cells.codes)


def _id_of(table: Table, others: Sequence[Values], unique: Sequence[Values]) -> Mapping[str, Any]:
    """An id that repeats is numbered afresh, unless its rows are seen to be one person's."""
    for column in unique:
        if is_named_person(column.name) or column.name == next(iter(table)):
            return {"id": column.name}
    named = (column for column in others if column.whole and is_named_person(column.name))
    most = max(named, key=lambda column: column.levels, default=None)
    if most is None or _MOST_ROWS_AN_ID * most.levels < table.n_rows:
        return {"id": None}
    if not repeated_id(ids := table.column(most.name)):
        return {"id": None}
    witness = witness_of(ids, (table.column(column.name) for column in others))
    return {"id": most.name, "number_rows": not witness}


def guess_reshape(table: Table) -> dict[str, Any] | None:
    """`wide_to_long`'s arguments, if the names hold times, as bp0 and bp4 or Pre and Post do."""
    numbers = [name for name in table if table.column(name).kind == "number"]
    if not (repeats := _numbered(numbers) or _staged(numbers)):
        return None
    stacked = {name for _, names in repeats.measures for name in names}
    others = [column for name, column in columns_in(table).items() if name not in stacked]
    unique = [column for column in others if column.levels == table.n_rows and column.whole]
    if _is_long(table, repeats, unique):
        return None
    taken = set(table)

    def unused(name: str) -> str:
        while name in taken:
            name += "_"
        taken.add(name)
        return name

    time = unused(repeats.unit or "time")
    columns = {unused(measure or "value"): names for measure, names in repeats.measures}
    times = list(repeats.times)
    return {"columns": columns, "times": times, "time": time, **_id_of(table, others, unique)}
