"""The picture of a data set that the page shows before any result."""

from typing import Any

import numpy as np

from ..arrays import Floats
from ..diagnose.screening.pictures import Picture, mean_curve
from ..formula import Name, Node, label
from ..model.design import Design
from ..model.grouping import Grouping
from ..present.pictures import picture

PICTURED_CLUSTERS, PICTURED_VISITS, PICTURED_BANDS = 60, 100, 12


def _axis(design: Design, time: Node) -> tuple[Floats, str, list[str] | None]:
    """Each row's place, the axis's label, and the names of the visits if they are not numbers."""
    frame = design.frame
    if not isinstance(time, Name) or not frame.table.column(time.name).is_numeric:
        visits = frame.levels(time)
        return visits.groups.codes.astype(float), label(time), list(visits.labels)
    column = frame.table.column(time.name)
    x = column.numbers()[frame.rows]
    if column.kind == "date" and np.isfinite(x).any():
        return x - np.nanmin(x), f"{time.name} (days from the first)", None
    return x, time.name, None


def _shares(design: Design, time: Node) -> dict[str, Any]:
    """Lines between 0 and 1 would show nothing, so a yes/no response is averaged."""
    x, x_label, visits = _axis(design, time)
    known, event = np.isfinite(x), design.outcome.event
    which = f"{label(design.model.formula.response)} = {event}" if event else "an event"
    title = f"The share of rows with {which}, over {label(time)}"
    curve = np.array(mean_curve(x[known], design.y[known], PICTURED_BANDS))
    curve[:, 1:] = curve[:, 1:].clip(0, 1)
    shown = Picture(title, x_label, "Share", curve=curve.tolist(), x_levels=visits, reference=None)
    return dict(vars(shown))


def trajectories(design: Design, time: Node, cluster: Grouping) -> dict[str, Any]:
    """The response over time, one line for each of a spread of clusters."""
    if design.outcome.is_yes_no:
        return _shares(design, time)
    x, x_label, visits = _axis(design, time)
    groups, known = cluster.groups, np.isfinite(x)
    count = min(groups.count, PICTURED_CLUSTERS)
    y, response, lines = design.y, label(design.model.formula.response), []
    if design.trials is not None:
        y, response = y / design.trials, "Share of events"
    for code in np.linspace(0, groups.count - 1, count).astype(int):
        rows = np.flatnonzero((groups.codes == code) & known)
        rows = rows[np.argsort(x[rows])][:: len(rows) // PICTURED_VISITS + 1]
        lines.append(np.column_stack([x[rows], y[rows]]))
    whole = count == groups.count
    which = f"each {cluster.name}" if whole else f"{count} of the {groups.count:,} clusters"
    title = f"{response} over {label(time)}, with a line for {which}"
    return picture(title, x_label, response, np.empty((0, 2)), lines) | {"x_levels": visits}
