"""A fitted generalised linear mixed model."""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from ...arrays import Floats, Groups, Ints
from ...distributions import normal_quantiles
from ...effects.marginal import Mean
from ...effects.means import Spot
from ...effects.reference import ReferenceGrid
from ...effects.sandwich import Sandwich
from ...effects.satterthwaite import Satterthwaite
from ...errors import InputError
from ...solver.view import LinearView
from ..base import Fit
from ..variances import Interval, Spread, components_of, spreads_of, wald_intervals
from .expected import overall_predictor, population_mean, typical_mean
from .inference import sandwich_of, satterthwaite_of
from .laplace import Mode
from .working import marginal_view

_STREAM = 16


@dataclass(frozen=True, repr=False, eq=False)
class GeneralisedFit(Fit):
    """Effects are on the scale of the link, with Wald tests. `sigma` is 1.

    `state` is the working linear model, and `covariance` is of every parameter of `mode.point`.
    """

    mode: Mode = field(repr=False)
    covariance: Floats = field(repr=False)
    counts_levels: bool = field(default=False, repr=False)

    @property
    def family_parameters(self) -> dict[str, float]:
        return self.mode.family.estimates

    @property
    def notes(self) -> list[str]:
        return [*super().notes, *self.mode.family.notes, *filter(None, [self.doubt])]

    @property
    def doubt(self) -> str | None:
        return self.mode.family.doubt(np.linalg.norm(self.mode.loadings.values, axis=0).mean())

    @property
    def row_scores(self) -> Floats:
        return self.view.sigma * self.mode.family.score_and_weight(self.design.y, self.mode.eta)[0]

    def respond(
        self, shifts: Floats, errors: Floats, rng: "np.random.Generator", order: Ints
    ) -> Floats:
        return self.mode.family.draw_in_order(self.view.mean + self.view.sigma * shifts, rng, order)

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
    def _covariance(self) -> Floats:
        laplace = self.mode.laplace
        count = laplace.n_variances
        return laplace.frame @ self.covariance[count:, count:] @ laplace.frame.T

    def _expected(self, grid: ReferenceGrid, spot: Spot, population: bool) -> Mean:
        mean = population_mean if population else typical_mean
        return mean(self.mode, grid, spot, self.coefficients)

    def _variance_of(self, weights: Floats, other: Floats) -> float:
        if not other.size:
            return super()._variance_of(weights, other)
        own = weights @ self.design.fixed.unscale @ self.mode.laplace.frame
        slopes = np.concatenate([other, own])
        return float(slopes @ self.covariance @ slopes)

    @cached_property
    def _error_variance(self) -> float | None:
        return self.mode.family.latent_variance(lambda: overall_predictor(self.design))

    @cached_property
    def spreads(self) -> dict[Spread, Interval]:
        layout, moved = self.mode.laplace.layout, []
        variances, axes = np.linalg.eigh(self.covariance[: layout.size, : layout.size])
        for axis, variance in zip(axes.T[variances > 0], variances[variances > 0], strict=True):
            roots = layout.roots(self.mode.point[: layout.size] + 1e-5 * axis)
            moved.append((spreads_of(components_of(self.design, roots, 1)), 1e-5 / variance**0.5))
        return wald_intervals(spreads_of(self.random), moved)

    @cached_property
    def cautious(self) -> "GeneralisedFit":
        return replace(self, counts_levels=True)

    @cached_property
    def _satterthwaite(self) -> Satterthwaite:
        return satterthwaite_of(self.mode, self.state, self.covariance)

    def _new_sandwich(self, clusters: Groups) -> Sandwich:
        return sandwich_of(self.mode, self.state, self.covariance, clusters)

    def _allowance(self, contrasts: Floats) -> tuple[float, float]:
        """Maximum likelihood ignores the degrees of freedom that it spends."""
        if not self.counts_levels:
            return math.inf, 1.0
        df = max(self._satterthwaite.joint_df(contrasts) - 1, 1)
        return df, (df + 1) / df


def normal_scores(lower: Floats, upper: Floats) -> Floats:
    """The normal quantiles with these two tails, each from the smaller, which is the exact one."""
    return np.sign(lower - upper) * -normal_quantiles(np.minimum(lower, upper).clip(1e-300, 0.5))
