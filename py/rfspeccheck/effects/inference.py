"""How a linear model tests its fixed effects: by Satterthwaite's method, or by CR2."""

from functools import cached_property

import numpy as np

from ..arrays import Floats, Groups, orthonormalise
from ..solver.likelihood import Likelihood
from ..solver.state import State
from .results import Effect, FTest, Inference, Robust
from .sandwich import Sandwich, independent_clusters
from .satterthwaite import Satterthwaite


class LinearInference(Inference):
    """The costly parts are computed when first needed, and kept."""

    state: State

    @property
    def vcov(self) -> Floats:
        """The covariance of the fixed effects, in the order of `fixed`."""
        root = self.state.system.fixed_covariance_root @ self.design.fixed.unscale.T
        return self.state.sigma**2 * root.T @ root

    @property
    def can_be_robust(self) -> bool:
        """Cluster-robust errors need independent clusters, which crossed factors do not give."""
        return self.design.outermost is not None

    @cached_property
    def _satterthwaite(self) -> Satterthwaite:
        return Satterthwaite.at(Likelihood(self.design), self.state.point)

    @cached_property
    def _sandwiches(self) -> list[Sandwich]:
        return []

    def _sandwich(self, robust: Robust) -> Sandwich:
        clusters = independent_clusters(self.design, robust)
        for sandwich in self._sandwiches:
            if np.array_equal(sandwich.clusters.codes, clusters.codes):
                return sandwich
        self._sandwiches.append(self._new_sandwich(clusters))
        return self._sandwiches[-1]

    def _new_sandwich(self, clusters: Groups) -> Sandwich:
        state = self.state
        return Sandwich(state.system, clusters, self.design.y - state.fixed_mean, state.on_basis)

    def _test_one(self, weights: Floats, robust: Robust) -> Effect:
        state, contrast = self.state, weights @ self.design.fixed.unscale
        if robust:
            return self._sandwich(robust).effect(contrast)
        se = state.sigma * float(np.linalg.norm(state.system.fixed_covariance_root @ contrast))
        return Effect.of(float(contrast @ state.on_basis), se, self._satterthwaite.df(contrast))

    def _test_several(self, weights: Floats, robust: Robust) -> FTest:
        state, contrasts = self.state, weights @ self.design.fixed.unscale
        scaled = state.sigma * contrasts @ state.system.fixed_covariance_root.T
        _, triangle, kept = orthonormalise(scaled)
        independent: Floats = np.linalg.inv(triangle).T @ contrasts[kept]
        if robust:
            return self._sandwich(robust).test(independent)
        f = float(np.mean((independent @ state.on_basis) ** 2))
        return FTest.of(f, len(kept), self._satterthwaite.joint_df(contrasts[kept]))

    def without_each_cluster(
        self, contrasts: Floats | None = None, clusters: Groups | None = None
    ) -> Floats:
        """The fixed effects, or these rows of `contrasts`, with each cluster left out in turn.

        The variance parameters are held. There is a row for each level of the outermost factor,
        or of `clusters`, with NaN for whatever cannot be estimated without it.
        """
        unscale = self.design.fixed.unscale
        on_basis = unscale if contrasts is None else self._checked(contrasts, 2) @ unscale
        return self._sandwich(clusters or True).without_each(on_basis)
