"""The clusters' estimated effects, standardised so that they can be shuffled across clusters."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ... import cutoffs
from ...arrays import Floats
from ...formula import spell
from ...model.grouping import Grouping
from .null import Null


@dataclass(frozen=True)
class ClusterEffects:
    """One random effect of one factor. `scores` has unit variance; `precision` is its weight."""

    grouping: Grouping
    column: int
    slope: str | None  # The term that it is the slope of.
    scores: Floats
    precision: Floats
    dispersion: float  # The scores' mean square before they were scaled; about 1.
    variance: float


def cluster_effects(null: Null, index: int) -> Iterator[ClusterEffects]:
    fit = null.layout.fit
    grouping, variances = fit.design.groupings[index], fit.view.effect_variances(index)
    terms = [term for block in grouping.blocks for term in block.terms] or [()]
    row_scores = null.layout.view.scores(null.observed)
    for column, precision in enumerate(null.score_variances(index)):
        usable = precision > 1e-9
        if usable.sum() < cutoffs.COMPARABLE_CLUSTERS or grouping.by_row:
            continue
        raw = grouping.groups.sum(row_scores * grouping.shifts[column])
        scores = usable * raw / np.sqrt(np.where(usable, precision, 1))
        if (dispersion := float(np.mean(scores[usable] ** 2))) > 1e-9:
            slope, variance = ":".join(map(spell, terms[column])) or None, variances[column]
            scaled = scores / np.sqrt(dispersion)
            yield ClusterEffects(
                grouping, column, slope, scaled, precision * usable, dispersion, variance
            )
