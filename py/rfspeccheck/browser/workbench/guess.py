"""A first model and a likely reshaping. They only fill the pickers, which the user then sees."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...arrays import Ints
from ...formula import quote
from ...table import Column
from ...table.occasions import families
from ...table.reshape import repeated_id, witness_of

_CLUSTER_NAME = re.compile(
    r"(^|[\W_])(p?id|code)($|[\W_])|(?-i:[a-z]I[dD]$)|subj|patient|particip|person|cluster|animal"
    r"|child|student|respondent|proband|sujet",
    re.IGNORECASE,
)
_TIME_NAME = re.compile(
    r"time|day|week|month|year|visit|wave|occasion|session|hour|date|^t$|zeit|^tag|woche|temps",
    re.IGNORECASE,
)
_GROUP_NAME = re.compile(r"^(arm|group|gruppe|treat\w*|trt|condition|sex|gender)$", re.IGNORECASE)
_ARM_NAME = re.compile(r"^(arm|group|gruppe|cohort)$", re.IGNORECASE)
_MOST_CANDIDATES = 12


@dataclass(frozen=True)
class Profile:
    """A column with its rows numbered by value, from 1; 0 is missing."""

    column: Column
    codes: Ints
    distinct: int

    @classmethod
    def of(cls, column: Column) -> "Profile":
        if column.values is not None and column.exact and not column.doubt:
            keys = np.where(column.missing, -np.inf, column.values)
        else:
            keys = column.spelled().codes.astype(float)
        codes = np.unique(keys, return_inverse=True)[1] + (not column.missing.any())
        return cls(column, codes, int(codes.max()))

    @property
    def name(self) -> str:
        return self.column.name

    @property
    def whole(self) -> bool:
        """Whether it holds labels or whole numbers."""
        values = self.column.values
        return values is None or not (np.nan_to_num(values, posinf=0, neginf=0) % 1).any()

    def cells_with(self, other: "Profile") -> int:
        return len(np.unique(self.codes.astype(np.int64) * (other.distinct + 1) + other.codes))


def guess_roles(profiles: Sequence[Profile]) -> tuple[str | None, str | None, str | None]:
    """The response, the cluster and the time, as far as the data shows them."""
    n = len(profiles[0].codes)
    repeating = [p for p in profiles if 2 <= p.distinct <= 0.7 * n and p.whole]
    repeating.sort(key=_cluster_merit, reverse=True)
    numeric = [p for p in profiles if p.column.is_numeric and p.distinct > 1]
    cluster = time = None
    if repeating:
        time = _time_within(repeating[0], numeric)
        if time or any(_cluster_merit(repeating[0])[:2]):
            cluster = repeating[0]
    others = [p for p in numeric if p is not cluster and p is not time and p.column.kind != "date"]
    others = [p for p in others if not _CLUSTER_NAME.search(p.name) and not _numbers_rows(p)]
    others.sort(
        key=lambda p: (p.distinct > 5, -round(20 * p.column.missing.mean()), p.distinct),
        reverse=True,
    )
    varying = (p for p in others if not cluster or p.cells_with(cluster) > cluster.distinct + 1)
    response = next(varying, None)
    return _name(response), _name(cluster), _name(time)


def guess_cluster(profiles: Sequence[Profile]) -> list[str]:
    """The cluster's column, and the arm too if people are numbered afresh in each."""
    name = guess_roles(profiles)[1]
    cluster = next((p for p in profiles if p.name == name), None)
    if cluster is None:
        return []
    arms = (p for p in profiles if _ARM_NAME.search(p.name) and p is not cluster)
    # No one is in two arms, though a slip may put a row or two there.
    arm = next((p for p in arms if cluster.cells_with(p) >= 1.5 * cluster.distinct), None)
    return [cluster.name, *([arm.name] if arm else [])]


def _name(profile: Profile | None) -> str | None:
    return profile.name if profile else None


def first_formula(response: str | None, cluster: Sequence[str], time: str | None) -> str:
    if response is None or not cluster:
        return ""
    group = ":".join(map(quote, cluster))
    return f"{quote(response)} ~ {quote(time) if time else 1} + (1 | {group})"


def guess_reshape(profiles: Sequence[Profile]) -> dict[str, Any] | None:
    """`wide_to_long`'s arguments, if names such as bp0, bp1, bp2 suggest them."""
    numbers = [p.name for p in profiles if p.column.kind == "number"]
    found = families([name for name in numbers if not re.fullmatch(r"V\d+", name)])
    if not found:
        return None
    times = list(found[0].times.values())
    measures = [family for family in found if list(family.times.values()) == times]
    stacked = {name for family in measures for name in family.times}
    others = [p for p in profiles if p.name not in stacked]
    unique = [p for p in others if p.distinct == len(p.codes) and p.whole]
    if _is_long(others, unique, timed=bool(found[0].unit)):
        return None
    taken = {p.name for p in profiles}

    def unused(name: str) -> str:
        while name in taken:
            name += "_"
        taken.add(name)
        return name

    time = unused(found[0].unit or "time")
    columns = {unused(family.measure or "value"): list(family.times) for family in measures}
    return {"columns": columns, "times": times, "time": time} | _guess_id(
        others, unique, profiles[0]
    )


def _guess_id(
    others: Sequence[Profile], unique: Sequence[Profile], first: Profile
) -> dict[str, Any]:
    """An id that repeats is numbered afresh, unless its rows are seen to be one person's."""
    for profile in unique:
        if _CLUSTER_NAME.search(profile.name) or profile is first:
            return {"id": profile.name}
    named = (p for p in others if p.whole and _CLUSTER_NAME.search(p.name))
    ids = max(named, key=lambda p: p.distinct, default=None)
    if ids is None or 8 * ids.distinct < len(ids.codes) or not repeated_id(ids.column):
        return {"id": None}
    return {"id": ids.name, "number_rows": not witness_of(ids.column, (p.column for p in others))}


def _is_long(others: Sequence[Profile], unique: Sequence[Profile], *, timed: bool) -> bool:
    """Whether the columns beside x1, x2 and their like already give each person several times."""
    _, cluster, time = guess_roles(others) if others else (None, None, None)
    if cluster is None or time is None or _CLUSTER_NAME.search(time) or _GROUP_NAME.search(time):
        return False
    if not _CLUSTER_NAME.search(cluster) and any(_CLUSTER_NAME.search(p.name) for p in unique):
        return False
    return not _GROUP_NAME.search(cluster) and (not timed or bool(_TIME_NAME.search(time)))


def _cluster_merit(profile: Profile) -> tuple[bool, bool, int]:
    runs = 1 + int(np.count_nonzero(np.diff(profile.codes)))
    in_blocks = 2 < profile.distinct > runs / 1.2 and not _TIME_NAME.search(profile.name)
    return bool(_CLUSTER_NAME.search(profile.name)), in_blocks, profile.distinct


def _time_within(cluster: Profile, numeric: Sequence[Profile]) -> Profile | None:
    """A schedule: hardly a tie inside a cluster, and either a telling name or shared values."""
    n = len(cluster.codes)

    def named(p: Profile) -> bool:
        return p.column.kind == "date" or bool(_TIME_NAME.search(p.name))

    likely = [p for p in numeric if p is not cluster and (named(p) or p.distinct <= n / 4)]
    likely.sort(key=lambda p: (not named(p), p.distinct))
    for p in likely[:_MOST_CANDIDATES]:
        if p.cells_with(cluster) >= (0.9 if named(p) else 1) * n:
            return p
    return None


def _numbers_rows(profile: Profile) -> bool:
    return profile.whole and bool((np.diff(profile.codes) == 1).all())
