"""Polynomial and spline bases, scaled as R scales them so that coefficients agree."""

import numpy as np

from ..arrays import Floats


def orthogonal_polynomials(x: Floats, degree: int) -> Floats:
    """R's `poly`: orthonormal columns of degree 1 to `degree`, as rows."""
    centred = x - x.mean()
    basis = np.full((degree + 1, x.size), x.size**-0.5)
    for k in range(1, degree + 1):
        column = centred * basis[k - 1]
        for _ in range(2):  # The second pass removes what round-off left.
            column -= (basis[:k] @ column) @ basis[:k]
        basis[k] = column / np.linalg.norm(column)
    return basis[1:]


def _cubic_b_splines(knots: Floats, x: Floats, derivative: int = 0) -> Floats:
    """The Cox-de Boor recursion; its last `derivative` steps differentiate instead."""
    interval = np.clip(np.searchsorted(knots, x, side="right") - 1, 3, knots.size - 5)
    basis: Floats = (np.arange(knots.size - 1)[:, None] == interval).astype(float)
    for degree in (1, 2, 3):
        start, end = knots[:-degree, None], knots[degree:, None]
        scaled = basis / np.where(end > start, end - start, np.inf)
        if degree > 3 - derivative:
            basis = degree * (scaled[:-1] - scaled[1:])
        else:
            basis = (x - start[:-1]) * scaled[:-1] + (end[1:] - x) * scaled[1:]
    return basis


def natural_splines(x: Floats, df: int) -> Floats:
    """R's `splines::ns`: cubic between quantiles of `x`, straight at both ends."""
    breaks = np.quantile(x, np.linspace(0, 1, df + 1))
    knots = np.concatenate([breaks[:1].repeat(3), breaks, breaks[-1:].repeat(3)])
    end_curvature = _cubic_b_splines(knots, breaks[[0, -1]], derivative=2)[1:]
    rotation = np.linalg.qr(end_curvature, mode="complete")[0]
    basis: Floats = rotation[:, 2:].T @ _cubic_b_splines(knots, x)[1:]
    return basis
