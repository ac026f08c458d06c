"""The times that the clusters share, and a predictor that is the response at an earlier one."""

import numpy as np

from .. import cutoffs
from ..arrays import Floats, Groups, correlation
from ..formula import Frame, Name, Node, columns_of
from ..model.whitening import Series
from .layout import Layout, names_a_time, timed_clusters
from .predictors import Predictor


def _steps_up(values: Floats, clusters: Groups) -> bool:
    """Whether the values put each cluster's rows in order: untied, or rising down the file."""
    untied = len(timed_clusters(clusters, values)) / (clusters.sizes > 1).sum()
    earlier = Series.of(clusters, np.arange(len(values), dtype=float)).previous
    return bool(max(untied, np.mean(values >= values[earlier])) >= cutoffs.UNTIED_CLUSTERS)


def periods(layout: Layout) -> list[Predictor]:
    """Its time, and any other schedule: among the predictors, or named as a time in the file.

    Unlike the time, a period may hold several rows of a cluster, as in a stepped wedge.
    """
    design, clusters = layout.fit.design, layout.cluster.groups
    frame, found = design.frame, [layout.time] if layout.time else []
    used = columns_of(frame.table, *design.model.variables)
    unused = [Name(name) for name in frame.table if name not in used and names_a_time(name)]
    own = [x.node for x in layout.predictors if x.levels is None or names_a_time(x.name)]
    for node in (*own, *unused):
        columns = [frame.table.column(name) for name in columns_of(frame.table, node)]
        if any(column.missing[frame.rows].any() or column.doubt for column in columns):
            continue
        if not all(c.values is None or np.isfinite(c.values[frame.rows]).all() for c in columns):
            continue
        x = Predictor.as_time(node, frame)
        times = Groups.of(x.values)
        shared = times.count * cutoffs.ROWS_A_TERM <= len(x.values)
        likeness = (correlation(*map(clusters.centre, (x.values, o.values))) for o in found)
        repeated = any(abs(r) > cutoffs.FOLLOWS_TIME for r in likeness)
        repeated = repeated or any(times.same_as(Groups.of(other.values)) for other in found)
        if shared and not (repeated or clusters.holds_constant(x.values)):
            found += [x] * _steps_up(x.values, clusters)
    return found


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
