"""Tests and one-sided bounds, by the likelihood ratio, for effects that separation touches."""

import math

import numpy as np

from ...arrays import Floats
from ...distributions import normal_quantile, normal_tail
from ...effects.results import Effect, FTest
from .laplace import Laplace, Mode
from .search import descend
from .separation import Separation

_STRIDE = 3  # Of the certain rows' predictor, in the family's units: the search's longest step.
_REACH = 6  # Doublings of a step of one unit, after which there is no bound.
_EXACT = 1e-3  # In z.


class Profile:
    """Contrasts are on the design's basis."""

    def __init__(self, mode: Mode, separation: Separation) -> None:
        self._mode, self._separation = mode, separation
        moves = np.abs(separation.free @ mode.laplace.design.fixed.basis).max(axis=1)
        self._free = separation.free.T * _STRIDE * mode.family.unit / moves
        self._known: dict[bytes, Effect] = {}

    def _loss(self, contrasts: Floats, values: Floats) -> float:
        """The rise of the deviance when the contrasts are held at these values."""
        mode, whole = self._mode, self._mode.laplace
        held, best = Laplace(whole.design, mode.points), whole.on_basis(mode.point)
        eager = np.hstack([whole.frame, 1e3 * self._free])  # The free effects give way first.
        held.origin = best + eager @ np.linalg.pinv(contrasts @ eager) @ (values - contrasts @ best)
        frame = np.hstack([whole.frame, self._free])
        held.frame = (
            frame @ np.linalg.svd(contrasts @ frame)[2][np.linalg.matrix_rank(contrasts) :].T
        )
        start = np.append(mode.point[: whole.n_variances], np.zeros(held.frame.shape[1]))
        with np.errstate(all="ignore"):
            return max(descend(held, start).value - mode.deviance, 0)

    def test(self, contrasts: Floats) -> FTest:
        count = int(np.linalg.matrix_rank(contrasts))
        return FTest.of(self._loss(contrasts, np.zeros(len(contrasts))) / count, count, math.inf)

    def effect(self, contrast: Floats) -> Effect:
        """Its estimate is infinite, or NaN if it has a bound on neither side."""
        if (key := contrast.tobytes()) not in self._known:
            side = math.copysign(1, contrast @ self._separation.direction)
            z, bound = self._bound(side * contrast)
            estimate = side * math.inf if math.isfinite(bound) else math.nan
            ends = sorted([side * bound, side * math.inf])
            self._known[key] = Effect(estimate, math.inf, math.inf, 2 * normal_tail(z), *ends)
        return self._known[key]

    def _bound(self, contrast: Floats) -> tuple[float, float]:
        """For a contrast whose likelihood rises with it: z at zero, and the lower limit."""
        limit = normal_quantile(0.975)

        def excess(value: float) -> float:
            return math.sqrt(self._loss(contrast[None], np.array([value]))) - limit

        at_zero = excess(0)
        step = math.copysign(float(np.abs(contrast @ self._free).max()) / _STRIDE, at_zero)
        a, at_a = 0.0, at_zero
        for k in range(_REACH + 1):
            if (at_b := excess(b := step * 2**k)) * at_zero <= 0:
                break
            a, at_a = b, at_b
        else:
            return at_zero + limit, -math.inf
        for _ in range(30):  # False position, in the Illinois form.
            c = b - at_b * (b - a) / (at_b - at_a)
            if abs(at_c := excess(c)) < _EXACT:
                break
            a, at_a = (b, at_b) if at_c * at_b < 0 else (a, at_a / 2)
            b, at_b = c, at_c
        return at_zero + limit, c
