"""Satterthwaite's degrees of freedom, from the observed information, as lmerTest and mmrm do."""

import itertools
import math
from dataclasses import dataclass, field

import numpy as np

from ..arrays import Floats
from ..solver.likelihood import Likelihood
from ..solver.newton import VisitLikelihood

_STEP = 1e-3
_FLAT = 1e-4  # A direction with less curvature than this is not identified, and is held fixed.


def _derivatives(likelihood: Likelihood, point: Floats) -> tuple[Floats, Floats]:
    """The profiled deviance's Hessian, and the slopes of the fixed effects' covariance."""
    steps = np.eye(len(point)) * _STEP
    centre, covariance = likelihood.with_covariance(point)
    hessian, slopes = np.empty(steps.shape), np.empty((len(point), *covariance.shape))
    for i, step in enumerate(steps):
        (ahead, wider), (behind, narrower) = (
            likelihood.with_covariance(point + sign * step) for sign in (1, -1)
        )
        hessian[i, i] = ahead + behind - 2 * centre
        slopes[i] = (wider - narrower) / (2 * _STEP)
    for i, j in itertools.combinations(range(len(point)), 2):
        both = steps[i] + steps[j]
        bend = likelihood(point + both) + likelihood(point - both) - 2 * centre
        hessian[i, j] = hessian[j, i] = (bend - hessian[i, i] - hessian[j, j]) / 2
    return hessian / _STEP**2, slopes


@dataclass(frozen=True)
class Satterthwaite:
    """Contrasts are on the design's orthonormal basis.

    Each of `shifts` is the change in `covariance` for one standard error of an independent
    combination of the variance parameters, which is a column of `errors`. Where σ is not among
    them, it has `residual_df`.
    """

    covariance: Floats
    shifts: Floats
    residual_df: float
    errors: Floats = field(default_factory=lambda: np.empty((0, 0)))

    @classmethod
    def at(cls, likelihood: Likelihood, point: Floats) -> "Satterthwaite":
        if visits := likelihood.design.visits_alone:
            at = VisitLikelihood(likelihood, visits).profiled(point)
            root = at.fixed_root
            slopes = root.T @ at.leverage_slopes @ root
            return cls._of(at.hessian(), slopes, root.T @ root, math.inf)
        with np.errstate(all="ignore"):
            hessian, slopes = _derivatives(likelihood, point)
        covariance = likelihood.with_covariance(point)[1]
        return cls._of(hessian, slopes, covariance, likelihood.degrees_of_freedom)

    @classmethod
    def _of(
        cls, hessian: Floats, slopes: Floats, covariance: Floats, residual_df: float
    ) -> "Satterthwaite":
        curvatures, axes = np.linalg.eigh(np.where(np.isfinite(hessian), hessian, 0))
        known = curvatures > _FLAT
        errors = axes[:, known] * np.sqrt(2 / curvatures[known])
        shifts = np.tensordot(errors.T, np.nan_to_num(slopes), 1)
        return cls(covariance, shifts, residual_df, errors)

    def df(self, contrast: Floats) -> float:
        relative = self.shifts @ contrast @ contrast / (contrast @ self.covariance @ contrast)
        return float(2 / (relative @ relative + 2 / self.residual_df))

    def joint_df(self, contrasts: Floats) -> float:
        """Fai and Cornelius: match the mean of F to that of its independent squared t's."""
        axes = np.linalg.eigh(contrasts @ self.covariance @ contrasts.T)[1]
        each = np.array([self.df(row) for row in axes.T @ contrasts])
        if np.ptp(each) < 1e-3 * each.min():
            return float(each.mean())
        if each.min() <= 2:
            return 2.0
        mean = (each / (each - 2)).sum()
        return float(2 * mean / (mean - len(each)))
