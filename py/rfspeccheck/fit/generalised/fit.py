"""A fitted model for counts or yes/no responses."""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from ...arrays import Floats, Groups, orthonormalise
from ...distributions import normal_quantiles
from ...effects.results import Effect, FTest, Robust
from ...effects.sandwich import Sandwich
from ...effects.satterthwaite import Satterthwaite
from ...errors import InputError
from ...model.families.family import NegativeBinomial
from ...solver.view import LinearView
from ..base import Fit
from .inference import sandwich_of, satterthwaite_of
from .laplace import Mode
from .working import marginal_view

_STREAM = 16
_POISSON_FROM = 1e6
_VAST_SD = 5  # On the logit scale.


@dataclass(frozen=True, repr=False, eq=False)
class GeneralisedFit(Fit):
    """Effects are log odds ratios or log rate ratios, with Wald tests. `sigma` is 1.

    `state` is the working linear model, and `covariance` is of every parameter of `mode.point`.
    """

    mode: Mode = field(repr=False)
    covariance: Floats = field(repr=False)
    counts_levels: bool = field(default=False, repr=False)

    @property
    def theta(self) -> float | None:
        """The negative binomial's, whose variance is μ + μ²/θ."""
        family = self.mode.family
        return family.theta if isinstance(family, NegativeBinomial) else None

    @property
    def notes(self) -> list[str]:
        notes = super().notes
        if self.theta and self.theta > _POISSON_FROM:
            notes.append("θ has no finite estimate: the counts vary no more than Poisson ones.")
        return [*notes, *filter(None, [self.doubt])]

    @property
    def doubt(self) -> str | None:
        widest = np.linalg.norm(self.mode.loadings.values, axis=0).mean()
        if self.design.trials is None or widest <= _VAST_SD:
            return None
        return (
            f"The random effects have an SD of {widest:.1f} in log odds, as most clusters never "
            "change their response. The Laplace approximation is poor there, so confirm the "
            "estimates by quadrature (nAGQ = 25 in R's glmer)."
        )

    @cached_property
    def view(self) -> LinearView:
        return marginal_view(self.mode)

    @property
    def own_deviations(self) -> Floats:
        family, fixed = self.mode.family, self.mode.fixed
        return (self.design.y - family.mean(fixed)) / np.sqrt(family.variance(fixed))

    def fitted(self) -> Floats:
        """Each row's expected count, or number of events, given its clusters' likeliest effects."""
        return self.mode.family.mean(self.mode.eta)

    @cached_property
    def tails(self) -> tuple[Floats, Floats, Floats]:
        """For each row, the fitted chances of a lower response, of its own and of a higher one."""
        return self.mode.family.tails(self.design.y, self.mode.eta)

    def residuals(self, kind: str = "conditional", seed: int = 1) -> Floats:
        """The response less its fitted value; that over its SD ("normalized", which is Pearson's);
        or Dunn and Smyth's randomised "quantile" residuals, which are normal if the model is right.
        """
        if kind == "quantile":
            return self._quantile_residuals(seed)
        if kind not in ("conditional", "normalized"):
            raise InputError(
                f'kind must be "conditional", "normalized" or "quantile", not {kind!r}.'
            )
        raw = self.design.y - self.fitted()
        return (
            raw if kind == "conditional" else raw / self.mode.family.variance(self.mode.eta) ** 0.5
        )

    def _quantile_residuals(self, seed: int) -> Floats:
        """The draws are dealt in an order that ignores the file's."""
        design, (below, own, above) = self.design, self.tails
        clusters = (grouping.groups.codes for grouping in design.groupings if not grouping.by_row)
        order = np.lexsort((design.y, self.mode.fixed.round(4), *clusters))
        share = np.empty(self.n_obs)
        share[order] = np.random.default_rng([seed, _STREAM]).random(self.n_obs)
        return normal_scores(below + share * own, above + (1 - share) * own)

    @cached_property
    def _on_basis_covariance(self) -> Floats:
        laplace = self.mode.laplace
        count = laplace.n_variances
        return laplace.frame @ self.covariance[count:, count:] @ laplace.frame.T

    @property
    def vcov(self) -> Floats:
        unscale = self.design.fixed.unscale
        return unscale @ self._on_basis_covariance @ unscale.T

    @cached_property
    def cautious(self) -> "GeneralisedFit":
        return replace(self, counts_levels=True)

    @cached_property
    def _satterthwaite(self) -> Satterthwaite:
        return satterthwaite_of(self.mode, self.state, self.covariance)

    def _new_sandwich(self, clusters: Groups) -> Sandwich:
        return sandwich_of(self.mode, self.state, self.covariance, clusters)

    def _allowance(self, contrasts: Floats) -> tuple[float, float]:
        """The df, and a factor for the variance: maximum likelihood ignores the df it spends."""
        if not self.counts_levels:
            return math.inf, 1.0
        df = max(self._satterthwaite.joint_df(contrasts) - 1, 1)
        return df, (df + 1) / df

    def _test_one(self, weights: Floats, robust: Robust) -> Effect:
        if robust:
            return super()._test_one(weights, robust)
        contrast = weights @ self.design.fixed.unscale
        df, factor = self._allowance(contrast[None])
        variance = factor * float(contrast @ self._on_basis_covariance @ contrast)
        return Effect.of(float(contrast @ self.state.on_basis), math.sqrt(max(variance, 0)), df)

    def _test_several(self, weights: Floats, robust: Robust) -> FTest:
        if robust:
            return super()._test_several(weights, robust)
        contrasts = weights @ self.design.fixed.unscale
        contrasts = contrasts[orthonormalise(contrasts)[2]]
        (df, factor), values = self._allowance(contrasts), contrasts @ self.state.on_basis
        covariance = factor * contrasts @ self._on_basis_covariance @ contrasts.T
        wald = float(values @ np.linalg.solve(covariance, values))
        return FTest.of(wald / len(values), len(values), df)


def normal_scores(lower: Floats, upper: Floats) -> Floats:
    """The normal quantiles with these two tails, each from the smaller, which is the exact one."""
    return np.sign(lower - upper) * -normal_quantiles(np.minimum(lower, upper).clip(1e-300, 0.5))
