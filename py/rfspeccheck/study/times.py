"""Which column is the time: the one that orders each cluster's rows, alike in all of them."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from .. import cutoffs
from ..arrays import Groups, correlation
from ..errors import InputError
from ..formula import Frame, Name
from ..model.visits import tells_order, visit_times
from ..model.whitening import Series
from ..names import suggests
from ..table.timeline import MAX_VISITS, speaks_of_time
from .columns import Crossing, Values, switched_on

_YEARS = 1800, 2100

# The strongest first.
EVIDENCE = {
    "switch": "a predictor switches on along it",
    "calendar": "its values are dates or times",
    "name": "it orders each cluster's rows, and is named as a time",
    "attrition": "every cluster begins at its start, and some end early",
    "order": "each cluster's rows follow it",
    "schedule": "every cluster has the same values of it",
}


@dataclass(frozen=True, eq=False)
class Clock:
    """A column that could be the time. With no `evidence` it is only worth asking about."""

    name: str
    crossing: Crossing
    evidence: tuple[str, ...]
    used: bool

    @property
    def is_sure(self) -> bool:
        """A dose, or the number of an item, can be laid out just as a time is."""
        return bool(set(self.evidence) - {"order", "schedule"})

    @property
    def merit(self) -> tuple[object, ...]:
        return *(kind in self.evidence for kind in EVIDENCE), self.crossing.levels.count

    def is_like(self, other: "Clock") -> bool:
        clusters = self.crossing.clusters
        ranks = (clusters.centre(c.crossing.levels.codes.astype(float)) for c in (self, other))
        return abs(correlation(*ranks)) > cutoffs.FOLLOWS_TIME


def in_order(frame: Frame, column: Values) -> Groups | None:
    """Its levels from first to last, if they have a known order."""
    if column.gaps or frame.table.column(column.name).doubt:
        return None
    if column.numbers is not None:
        return column.groups
    with suppress(InputError):  # A doubt about its labels is raised only if the model uses it.
        if column.levels <= MAX_VISITS and tells_order(frame, Name(column.name)):
            return Groups.of(visit_times(frame, Name(column.name)))
    return None


def _is_calendar(frame: Frame, column: Values) -> bool:
    if (numbers := column.numbers) is None:
        return speaks_of_time("", frame.levels(Name(column.name)).labels)
    years = column.whole and _YEARS[0] <= numbers.min() and numbers.max() <= _YEARS[1]
    return years or frame.table.column(column.name).kind == "date"


def _shows_attrition(crossing: Crossing) -> bool:
    clusters, levels = crossing.clusters, crossing.levels
    starting = len(np.unique(clusters.codes[levels.codes == 0]))
    ending = len(np.unique(clusters.codes[levels.codes == levels.count - 1]))
    enough = starting >= cutoffs.UNTIED_CLUSTERS * clusters.count
    return enough and ending <= starting - cutoffs.LEAVERS


def _rises_down_the_file(crossing: Crossing) -> bool:
    codes = crossing.levels.codes
    earlier = Series.of(crossing.clusters, np.arange(len(codes), dtype=float)).previous
    return bool((codes >= codes[earlier]).all())


def _clock(
    frame: Frame, clusters: Groups, column: Values, switches: Sequence[Values], used: bool
) -> Clock | None:
    """An unused column may be an outcome, so it must be laid out as no outcome could be."""
    if clusters.holds_constant(column.groups.codes) or not (levels := in_order(frame, column)):
        return None
    calendar, named = _is_calendar(frame, column), suggests("time", column.name)
    if not (
        used or calendar or named or levels.count * cutoffs.SHARED_VISITS <= clusters.sizes.max()
    ):
        return None  # As most columns are, at little cost.
    crossing = Crossing.of(clusters, levels)
    untied, scheduled = crossing.untied, crossing.coverage >= cutoffs.SHARED_VISITS
    found = {
        "switch": scheduled
        and any(switched_on(crossing, other.groups) is not None for other in switches),
        "calendar": calendar,
        "name": named,
        "attrition": untied and _shows_attrition(crossing),
        "order": _rises_down_the_file(crossing),
        "schedule": scheduled and crossing.designed,
    }
    told = calendar or named
    sizes = crossing.cells.sizes
    even = scheduled and sizes.std() < cutoffs.EVEN_CELLS * sizes.mean()
    planned = found["schedule"] and crossing.coverage >= cutoffs.FULL_SCHEDULE
    if found["switch"] or (told and even) or (calendar and (untied or scheduled)):
        plausible = True
    elif column.numbers is None:  # Stools T1 to T4 are numbered as visits are.
        plausible = told and untied
    elif used:
        plausible = untied and any(found.values())
    else:
        plausible = planned or (untied and told and (found["order"] or found["attrition"]))
    if not plausible and not (untied and (used or scheduled)):
        return None
    evidence = tuple(kind for kind in EVIDENCE if plausible and found[kind])
    return Clock(column.name, crossing, evidence, used)


def clocks(
    frame: Frame, clusters: Groups, columns: Sequence[Values], used: Collection[str]
) -> Iterator[Clock]:
    """The likeliest first. Of two that keep step, it is the one that is `used` in the model."""
    switches = [column for column in columns if column.name in used and column.levels == 2]
    own = (_clock(frame, clusters, c, switches, c.name in used) for c in columns)
    left = sorted(filter(None, own), key=lambda clock: clock.merit, reverse=True)
    while left:
        alike = [clock for clock in left if clock is left[0] or clock.is_like(left[0])]
        left = [clock for clock in left if clock not in alike]
        twin = next((clock for clock in alike if clock.used and clock.evidence), alike[0])
        yield Clock(twin.name, twin.crossing, alike[0].evidence, twin.used)
