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
_MAX_TRIALS = 12
_EXACT = 1e-3  # In z.


class Profile:
    """Contrasts are on the design's basis."""

    def __init__(self, mode: Mode, separation: Separation) -> None:
        self._mode, self._separation = mode, separation
        moves = np.abs(separation.free @ mode.laplace.design.fixed.basis).max(axis=1)
        self._free = separation.free.T * _STRIDE * mode.family.unit / moves
        self._known: dict[bytes, Effect] = {}

    def _loss(self, contrasts: Floats, values: Floats) -> float:
        """The rise of the deviance when the contrasts are held at these values; NaN if unknown."""
        mode, whole = self._mode, self._mode.laplace
        held, effects = Laplace(whole.design, mode.points), whole.on_basis(mode.point)
        eager = np.hstack([whole.frame, 1e3 * self._free])  # The free effects give way first.
        held.origin = effects + eager @ np.linalg.pinv(contrasts @ eager) @ (
            values - contrasts @ effects
        )
        frame = np.hstack([whole.frame, self._free])
        held.frame = (
            frame @ np.linalg.svd(contrasts @ frame)[2][np.linalg.matrix_rank(contrasts) :].T
        )
        start = np.append(mode.point[: whole.n_variances], np.zeros(held.frame.shape[1]))
        with np.errstate(all="ignore"):
            try:
                best = descend(held, start)
            except np.linalg.LinAlgError:
                return math.nan
        return max(best.value - mode.deviance, 0) if best.converged else math.nan

    def test(self, contrasts: Floats) -> FTest:
        count = int(np.linalg.matrix_rank(contrasts))
        loss = self._loss(contrasts, np.zeros(len(contrasts)))
        return FTest.of(float(np.nan_to_num(loss)) / count, count, math.inf)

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

        if math.isnan(at_zero := excess(0)):
            return 0.0, -math.inf
        step = math.copysign(float(np.abs(contrast @ self._free).max()) / _STRIDE, at_zero)
        a, at_a = 0.0, at_zero
        for k in range(_REACH + 1):
            if not (at_b := excess(b := step * 2**k)) * at_zero > 0:
                break
            a, at_a = b, at_b
        for _ in range(_MAX_TRIALS):  # False position, in the Illinois form.
            if not at_a * at_b <= 0:
                break
            c = b - at_b * (b - a) / (at_b - at_a)
            if abs(at_c := excess(c)) < _EXACT:
                return at_zero + limit, c
            if math.isnan(at_c):
                break
            a, at_a = (b, at_b) if at_c * at_b < 0 else (a, at_a / 2)
            b, at_b = c, at_c
        # Where the search fails, the nearest value that is surely excluded stands for the limit.
        excluded = [value for value, at in ((a, at_a), (b, at_b)) if at > 0]
        return at_zero + limit, max(excluded, default=-math.inf)
