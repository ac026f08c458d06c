"""Polynomial and spline bases, scaled as R scales them so that coefficients agree."""

import numpy as np

from ..arrays import Flags, Floats, Groups

MOST_ONSETS = 12  # With more times since a start, neighbours are pooled.


def orthogonal_polynomials(x: Floats, degree: int, at: Floats | None = None) -> Floats:
    """R's `poly`: columns of degree 1 to `degree`, as rows, orthonormal over `x`.

    They are given at `x` itself, or else `at` other values.
    """
    n = x.size
    centred = (x if at is None else np.concatenate([x, at])) - x.mean()
    basis = np.full((degree + 1, centred.size), n**-0.5)
    for k in range(1, degree + 1):
        column = centred * basis[k - 1]
        for _ in range(2):  # The second pass removes what round-off left.
            column -= (basis[:k, :n] @ column[:n]) @ basis[:k]
        basis[k] = column / np.linalg.norm(column[:n])
    return basis[1:] if at is None else basis[1:, n:]


def _b_splines(breaks: Floats, x: Floats, degree: int = 3, derivative: int = 0) -> Floats:
    """The Cox-de Boor recursion; its last `derivative` steps differentiate instead.

    Beyond the outer `breaks` the end polynomials carry on.
    """
    knots = np.pad(breaks, degree, mode="edge")
    wide = np.flatnonzero(np.diff(knots))
    interval = np.clip(np.searchsorted(knots, x, side="right") - 1, wide[0], wide[-1])
    basis: Floats = (np.arange(knots.size - 1)[:, None] == interval).astype(float)
    for step in range(1, degree + 1):
        start, end = knots[:-step, None], knots[step:, None]
        scaled = basis / np.where(end > start, end - start, np.inf)
        if step > degree - derivative:
            basis = step * (scaled[:-1] - scaled[1:])
        else:
            basis = (x - start[:-1]) * scaled[:-1] + (end[1:] - x) * scaled[1:]
    return basis


def quantile_knots(x: Floats, count: int, low: float, high: float) -> Floats:
    """Knots at quantiles of `x`. As since R 4.3, one on a boundary moves an eighth of the way
    to the nearest knot that is not on it, if there is one."""
    knots: Floats = np.quantile(x[(x >= low) & (x <= high)], np.linspace(0, 1, count + 2)[1:-1])
    for boundary, nearest in ((low, np.min), (high, np.max)):
        tied = knots == boundary
        if tied.any() and not tied.all():
            knots[tied] += (nearest(knots[~tied]) - boundary) / 8
    return knots


def b_splines(x: Floats, breaks: Floats, degree: int) -> Floats:
    """R's `splines::bs`. `breaks` are all the knots in order, with the boundaries."""
    return _b_splines(breaks, x, degree)[1:]


def natural_splines(x: Floats, breaks: Floats) -> Floats:
    """R's `splines::ns`: cubic between the `breaks`, and straight beyond them."""
    inside = np.clip(x, breaks[0], breaks[-1])
    cubics = _b_splines(breaks, inside)
    if (inside != x).any():
        cubics += (x - inside) * _b_splines(breaks, inside, derivative=1)
    end_curvature = _b_splines(breaks, breaks[[0, -1]], derivative=2)[1:]
    rotation = np.linalg.qr(end_curvature, mode="complete")[0]
    basis: Floats = rotation[:, 2:].T @ cubics[1:]
    return basis


def onset_columns(on: Flags, time: Floats, clusters: Groups) -> Floats:
    """A column for each later time since a cluster's first row that is `on`, by the times' ranks.

    Each sums to zero over the rows that are on, so the effect of being on is their average.
    """
    ranks, starts = Groups.of(time).codes, np.full(clusters.count, len(time))
    np.minimum.at(starts, clusters.codes[on], ranks[on])
    since = (ranks - starts[clusters.codes])[on]
    steps = Groups.of(since // (since.max(initial=0) // MOST_ONSETS + 1))
    columns = np.zeros((steps.count, len(time)))
    columns[:, on] = np.eye(steps.count)[:, steps.codes] - steps.sizes[:, None] / len(since)
    return columns[1:]
