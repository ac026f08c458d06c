"""The times that the clusters share, and a predictor that is the response at an earlier one."""

import numpy as np

from .. import cutoffs
from ..arrays import Floats, Groups, correlation
from ..formula import Frame, Name, Node, columns_of
from ..model.whitening import Series
from .layout import Layout
from .predictors import Predictor


def periods(layout: Layout) -> list[Predictor]:
    time = layout.study.time
    return [layout.time or Predictor.as_time(Name(time), layout.fit.design.frame)] if time else []


def _likeness(x: Floats, y: Floats, clusters: Groups) -> float:
    """Their correlation inside clusters, whatever each cluster's own centre and scale."""
    a, b = clusters.centre(x), clusters.centre(y)
    size = np.sqrt(clusters.sum(a**2) * clusters.sum(b**2))
    usable = (clusters.sizes > 2) & (size > 0)
    if usable.sum() < cutoffs.SLOPE_CLUSTERS:
        return correlation(x, y)
    return float(np.median(clusters.sum(a * b)[usable] / size[usable]))


def lagged_responses(layout: Layout, time: Node | None) -> list[Node]:
    """Told by their values. Rows that the model drops, as it does each first one, count too."""
    design = layout.fit.design
    table, response = design.frame.table, design.model.formula.response
    names = columns_of(table, response)[:1]
    needed = [*names, *columns_of(table, *layout.cluster.columns, *filter(None, [time]))]
    frame = Frame.complete(table, needed, design.left_out.kept)
    y = Predictor.read(Name(names[0]), frame).values
    clusters = frame.crossed(layout.cluster.columns)
    order = Predictor.as_time(time, frame).values if time else frame.rows.astype(float)
    series, at = Series.of(clusters, order), np.searchsorted(frame.rows, design.frame.rows)
    found = []
    for x in layout.within:
        earlier = at
        for lag in (1, 2):
            earlier, known = series.previous[earlier], series.position[at] >= lag
            if known.sum() < len(at) / 2 or layout.is_time(x):
                break
            own = Groups.of(clusters.codes[at][known])
            then, now = (_likeness(x.values[known], y[rows][known], own) for rows in (earlier, at))
            if then > cutoffs.LAG_LIKENESS and 1 - then < cutoffs.LAG_MARGIN * (1 - abs(now)):
                found.append(x.node)
                break
    return found
