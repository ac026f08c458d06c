"""Predictors that answer to earlier responses, as an adjusted dose or a lagged response does.

The next visit's value of a predictor should add nothing within clusters (Wooldridge, 2010).
"""

from collections.abc import Iterator

import numpy as np

from .. import cutoffs
from ..arrays import Floats, Groups, orthonormalise
from ..effects.results import Effect
from ..fit.base import Fit
from ..model.whitening import Series
from ..study.columns import Crossing, switch_points
from .predictors import Predictor


def _lead_test(fit: Fit, clusters: Groups, series: Series, x: Floats) -> float:
    later = np.flatnonzero(series.position > 0)
    rows = series.previous[later]
    own = Groups.of(clusters.codes[rows])
    centred = own.centre(np.vstack([x[later], (fit.design.y - fit.design.offset)[rows]]))
    within = own.centre(fit.design.fixed.basis[:, rows])
    basis = orthonormalise(within[np.linalg.norm(within, axis=1) > 1e-7])[0]
    lead, y = centred - centred @ basis.T @ basis
    informed = int((own.sum(lead**2) > 1e-12 * (size := lead @ lead)).sum())
    if size <= 1e-6 * centred[0] @ centred[0] or informed < cutoffs.FEW_CLUSTERS:
        return 1.0
    slope = lead @ y / size
    error = np.linalg.norm(own.sum(lead * (y - slope * lead))) / size
    return Effect.of(
        slope, error * (informed / (informed - 1)) ** 0.5 + 1e-300, informed - 1
    ).pvalue


def _only_switches(x: Predictor, crossing: Crossing) -> bool:
    """What comes before a switch is a trend, which another rival looks at."""
    ends = x.values.min(), x.values.max()
    two = np.isin(x.values, ends).all()
    return bool(two) and any(switch_points(crossing, x.values == end) is not None for end in ends)


def responsive(
    fit: Fit, clusters: Groups, time: Predictor, predictors: list[Predictor]
) -> Iterator[Predictor]:
    crossing = Crossing.of(clusters, Groups.of(time.values))
    if clusters.sizes.max() < 3 or not crossing.untied:
        return
    series = Series.of(clusters, time.values)
    for x in predictors:
        planned = crossing.levels.count < len(x.values) and crossing.levels.holds_constant(x.values)
        if x.node == time.node or planned or len(x.levels or ()) > 2 or _only_switches(x, crossing):
            continue
        if _lead_test(fit, clusters, series, x.values) < cutoffs.REAL_CHANCE:
            yield x
