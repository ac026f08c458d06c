"""Dropout: whether people leave because of responses already seen.

The likelihood stays valid under such dropout, but a shuffle does not, since a person's last
response is then no typical one.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from .. import cutoffs
from ..arrays import Flags, Floats, Groups, Ints
from ..distributions import normal_tail
from ..model.grouping import Grouping
from ..model.whitening import Series
from .predictors import Predictor

MAX_VISITS = 12  # Shown in the table.


@dataclass(frozen=True)
class FollowUp:
    """`remaining` counts, for each arm, the clusters that last to each of `visits`.

    `z` is positive if those with higher responses leave. `lost` is the share of rows they cost.
    """

    cluster: str
    time: str
    arm: str | None
    z: float
    lost: float
    visits: list[str]
    remaining: dict[str, list[int]]
    scheduled: bool

    @property
    def pvalue(self) -> float:
        return min(1.0, 4 * normal_tail(abs(self.z)))  # Two tails of two statistics.

    @property
    def related(self) -> bool:
        return self.pvalue < cutoffs.ALPHA


def _log_rank(visits: Groups, leaves: Flags, values: Floats) -> float:
    """The leavers' excess in `values` over those at the same visit, as a z-score."""
    centred, left = visits.centre(values), visits.sum(leaves.astype(float))
    spread = visits.sum(centred**2) / np.maximum(visits.sizes - 1, 1)
    variance = float((spread * left * (1 - left / visits.sizes)).sum())
    return float(centred[leaves].sum()) / math.sqrt(variance) if variance > 0 else 0.0


def _running_mean(values: Floats, clusters: Groups, series: Series) -> Floats:
    totals = np.cumsum(values[series.order])
    before = np.append(0, totals)[clusters.starts]
    means = np.empty(len(values))
    means[series.order] = totals - np.repeat(before, clusters.sizes)
    return means / (series.position + 1)


def _are_cohorts(column: Groups, clusters: Groups) -> bool:
    """Whether its levels might have schedules of their own, as sites or years do."""
    few = 1 < column.count <= clusters.count / cutoffs.LEAVERS
    return few and clusters.holds_constant(column.codes)


def _final_visits(visits: Groups, is_last: Flags, waves: Iterable[Groups]) -> Ints:
    """For each row, the last visit that was planned: of its cohort, if that explains most ends."""
    final = np.full(len(is_last), visits.count - 1)
    fewest = (1 - cutoffs.COHORT_EXPLAINS) * (is_last & (visits.codes < final)).sum()
    for cohort in waves if fewest else ():
        own = np.zeros(cohort.count, dtype=np.intp)
        np.maximum.at(own, cohort.codes, visits.codes)
        if (count := (is_last & (visits.codes < own[cohort.codes])).sum()) < fewest:
            final, fewest = own[cohort.codes], count
    return final


def follow_up(
    cluster: Grouping,
    time: Predictor,
    arm: Predictor | None,
    deviations: Floats,
    columns: Iterable[Groups],
    planned: Sequence[str] | None = None,
) -> FollowUp | None:
    """None if hardly anyone leaves. `deviations` are the responses less the fixed effects.

    Any of the `columns` may account for early ends. So may the visits that were `planned`.
    """
    name, clusters = cluster.name, cluster.groups
    series, times = Series.of(clusters, time.values), Groups.of(time.values)
    scheduled = times.count <= cutoffs.SCHEDULED_TIMES * clusters.sizes.max()
    visits = times if scheduled else Groups(series.position)
    is_last = series.position == clusters.expand(clusters.sizes.astype(float)) - 1
    final = _final_visits(visits, is_last, (c for c in columns if _are_cohorts(c, clusters)))
    if planned is not None:  # Nobody leaves after the last of them, or if there were none.
        labels = [time.label_of(value) for value in time.values[times.first].tolist()]
        last = max((k for k, label in enumerate(labels) if label in planned), default=0)
        final = np.minimum(final, last) if scheduled or not planned else final
    leaves = is_last & (visits.codes < final)
    if leaves.sum() < cutoffs.LEAVERS:
        return None
    histories = (deviations, _running_mean(deviations, clusters, series))
    z = max((_log_rank(visits, leaves, values) for values in histories), key=abs)
    shown = np.unique(np.linspace(0, visits.count - 1, MAX_VISITS).round().astype(int))
    ends, arms = visits.codes[is_last], {"All": np.ones(int(is_last.sum()), dtype=bool)}
    if arm:
        own = arm.values[is_last]
        arms = {arm.label_of(value): own == value for value in np.unique(own).tolist()}
    return FollowUp(
        cluster=name,
        scheduled=bool(scheduled),
        time=time.name if scheduled else "Visit",
        arm=arm.name if arm else None,
        z=z,
        lost=float((final[leaves] - visits.codes[leaves]).sum() / (final[is_last] + 1).sum()),
        visits=[
            time.label_of(float(time.values[times.first[k]])) if scheduled else str(k + 1)
            for k in shown
        ],
        remaining={
            label: (ends[members, None] >= shown).sum(axis=0).tolist()
            for label, members in arms.items()
        },
    )
