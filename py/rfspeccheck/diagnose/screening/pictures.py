"""The data behind each finding's picture. Every picture has one shape, so one routine draws it."""

from dataclasses import dataclass, field

import numpy as np

from ...arrays import Floats, Ints
from ...layout.predictors import Predictor
from .features import MAX_LEVELS, bands

MAX_POINTS = 600
MAX_LINES = 60

Rows = list[list[float]]


@dataclass(frozen=True)
class Picture:
    """`curve` rows are x, mean, low and high. With `x_levels`, x counts those levels from 0."""

    title: str
    x_label: str
    y_label: str
    points: Rows = field(default_factory=list)
    curve: Rows = field(default_factory=list)
    lines: list[Rows] = field(default_factory=list)
    line_labels: list[str] | None = None
    x_levels: list[str] | None = None
    reference: float | None = 0.0


def thinned(order: Ints, limit: int) -> Ints:
    return order[:: -(-len(order) // limit)]


def mean_curve(x: Floats, y: Floats, count: int) -> Rows:
    """The mean of y in bands of x, with a pointwise 95% interval."""
    groups = bands(x, count)
    means, pooled = groups.mean(y), np.sqrt(np.mean(groups.centre(y) ** 2))
    # Each band's own variance, steadied by the pooled one where the band is small.
    variances = (groups.sum(groups.centre(y) ** 2) + 2 * pooled**2) / (groups.sizes + 1)
    margin = 1.96 * np.sqrt(variances / groups.sizes)
    rows: Rows = np.column_stack([groups.mean(x), means, means - margin, means + margin]).tolist()
    return rows


def scatter(
    title: str, x: Predictor, y: Floats, y_label: str, order: Ints, reference: float = 0.0
) -> Picture:
    """Points, with the mean and its band. `order` decides which points are kept if many."""
    levels = list(x.levels) if x.levels and len(x.levels) <= MAX_LEVELS else None
    values, shown = x.values - bool(levels), thinned(order, MAX_POINTS)
    count = MAX_LEVELS if levels else int(np.clip(len(y) // 8, 3, 10))
    return Picture(
        title,
        x.name,
        y_label,
        points=np.column_stack([values[shown], y[shown]]).tolist(),
        curve=mean_curve(values, y, count),
        x_levels=levels,
        reference=reference,
    )


def split_lines(title: str, pair: tuple[Predictor, ...], y: Floats, y_label: str) -> Picture:
    """Mean y along one predictor, with a line for each level or third of the other."""
    x, by = sorted(pair, key=lambda predictor: -len(np.unique(predictor.values)))
    groups = bands(by.values, 4 if by.levels else 3)
    lines, labels = [], []
    for code in range(groups.count):
        rows = groups.codes == code
        curve = mean_curve(x.values[rows] - bool(x.levels), y[rows], 6)
        lines.append([row[:2] for row in curve])
        ends = dict.fromkeys([by.values[rows].min(), by.values[rows].max()])
        named = (by.levels[int(end) - 1] if by.levels else f"{end:.4g}" for end in ends)
        labels.append(f"{by.name} {' to '.join(named)}")
    levels = list(x.levels) if x.levels else None
    return Picture(title, x.name, y_label, lines=lines, line_labels=labels, x_levels=levels)
