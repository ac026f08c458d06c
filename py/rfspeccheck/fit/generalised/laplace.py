"""The Laplace approximation to the deviance, with its exact gradient.

A point holds the random effects' roots as `Likelihood` lays them out, then the family's own
parameters, and then the fixed effects.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...arrays import Floats
from ...model.design import Design
from ...model.families.family import Law
from ...model.whitening import Whitener
from ...solver.likelihood import Likelihood
from ...solver.system import Cholesky, ColumnPlaces, CrossProducts
from .loadings import Loadings, row_covariances

LEAST_WEIGHT = 1e-14
_MAX_STEPS = 100
_AT_THE_MODE = 1e-7  # The largest move of a linear predictor.
_SAFE_STEP = 0.5  # The weights change too little over such a move for Newton's step to overshoot.
_DIFFERENCE = 1e-4


def factorise(places: ColumnPlaces, weights: Floats, roots: list[Floats]) -> Cholesky:
    """The system of the linear model whose rows have these precisions."""
    whitener = Whitener(np.maximum(weights, LEAST_WEIGHT) ** -0.5)
    # Only the factor is wanted, so the response is any that no column can span.
    return Cholesky(CrossProducts(places, np.cos(np.arange(len(weights)) ** 2.0), whitener), roots)


def smooth(system: Cholesky, pull: Floats) -> Floats:
    """H⁻¹A' times `pull`, which has a value for each row."""
    solution = system.solve(system.products.whitener.colour(pull)[None], fixed=False)
    return np.concatenate([effects.ravel() for effects in solution.spherical])


class Laplace:
    """Fixed effects in a point are `frame` times its last entries, plus `origin`, on the basis."""

    def __init__(self, design: Design) -> None:
        self.design, self.layout = design, Likelihood(design)
        none = replace(design.fixed, basis=design.fixed.basis[:0])
        self._random_only = ColumnPlaces(replace(design, fixed=none))
        law = design.model.law
        assert issubclass(law, Law)
        self._law, size = law, self.layout.size
        self.own_start = law.start(design.outcome)
        self.n_variances = size + len(self.own_start)
        self.own = slice(size, self.n_variances)
        self.parts = {**self.layout.parts, design.model.family: self.own}
        self.diagonal = np.array([*self.layout.diagonal, *[size] * law.vanishes], dtype=np.intp)
        count = len(design.fixed.names)
        self.origin, self.frame = np.zeros(count), np.eye(count)
        self.evaluations = 0
        self.last: Mode | None = None

    def family(self, point: Floats) -> Law:
        return self._law.at(self.design.outcome, point[self.own])

    def on_basis(self, point: Floats) -> Floats:
        return self.origin + self.frame @ point[self.n_variances :]

    def at(self, point: Floats) -> "Mode":
        """Each search for the mode starts from the last one's predictor."""
        if self.last is None or not np.array_equal(point, self.last.point):
            self.evaluations += 1
            self.last = self._mode(point.copy())
        return self.last

    def __call__(self, point: Floats) -> float:
        try:
            return self.at(point).deviance
        except np.linalg.LinAlgError:
            return math.inf

    def _mode(self, point: Floats) -> "Mode":
        """Newton's method on the penalised likelihood, which is concave."""
        design, y, family = self.design, self.design.y, self.family(point)
        roots = self.layout.roots(point)
        loadings = Loadings(design, roots)
        fixed = self.on_basis(point) @ design.fixed.basis + design.offset

        def newton(eta: Floats) -> tuple[Floats, Cholesky]:
            score, weights = family.score_and_weight(y, eta)
            system = factorise(self._random_only, weights, roots)
            return smooth(system, score + weights * (eta - fixed)), system

        def penalised(effects: Floats) -> float:
            kernel = family.kernel(y, fixed + loadings.spread(effects)).sum()
            return float(effects @ effects - 2 * kernel)

        near = self.last.eta if self.last else family.rough_predictor(y)
        effects = newton(near)[0]
        eta = fixed + loadings.spread(effects)
        if np.abs(eta - near).max() > 5 and penalised(0 * effects) < penalised(effects):
            effects, eta = 0 * effects, fixed
        for _ in range(_MAX_STEPS):
            target, system = newton(eta)
            step = target - effects
            move = loadings.spread(step)
            if (longest := float(np.abs(move).max())) < _AT_THE_MODE:
                return Mode(self, point, family, loadings, system, target, fixed, eta + move)
            if not math.isfinite(longest):
                break
            share = 1.0
            before = penalised(effects) if longest > _SAFE_STEP else math.inf
            while share * longest > _SAFE_STEP and not penalised(effects + share * step) < before:
                share /= 2
            effects, eta = effects + share * step, eta + share * move
        raise np.linalg.LinAlgError("The random effects have no mode that can be found.")

    @cached_property
    def constant(self) -> float:
        """The part of -2 log-likelihood that no parameter changes."""
        family = self._law.at(self.design.outcome, self.own_start)
        return -2 * float(family.constant(self.design.y).sum())


@dataclass(frozen=True, eq=False)
class Mode:
    """The likeliest spherical `effects` at a point. `eta` is `fixed` plus their part."""

    laplace: Laplace
    point: Floats
    family: Law
    loadings: Loadings
    system: Cholesky
    effects: Floats
    fixed: Floats
    eta: Floats

    def _varying(self, family: Law) -> Floats:
        """Each row's log-probability, less what no parameter changes."""
        y = self.laplace.design.y
        return family.kernel(y, self.eta) + family.own_part(y)

    @cached_property
    def deviance(self) -> float:
        """Less `Laplace.constant`."""
        determinant = self.system.log_determinant - self.system.products.log_determinant
        total = self.effects @ self.effects - 2 * self._varying(self.family).sum() + determinant
        return float(total) if math.isfinite(total) else math.inf

    @cached_property
    def _by_row(self) -> tuple[Floats, Floats]:
        """Each row's part in the gradient: by the variance parameters, and by its predictor.

        The determinant changes with the weights, which follow the mode as it moves.
        """
        laplace, loadings, design = self.laplace, self.loadings, self.laplace.design
        score, weights = self.family.score_and_weight(design.y, self.eta)
        covariances = row_covariances(self.system, loadings)
        variance = (covariances * loadings.values).sum(axis=0)
        pull = variance * weights * self.family.weight_growth(design.y, self.eta)
        answer = smooth(self.system, pull)
        echo = loadings.spread(answer)
        by_predictor = pull - 2 * score - weights * echo
        by_loading = 2 * weights * covariances
        by_loading += by_predictor * loadings.by_row(self.effects) + score * loadings.by_row(answer)
        parts, at = [], 0
        for grouping, (rows, columns) in zip(design.groupings, laplace.layout.cells, strict=True):
            parts.append(grouping.z[rows] * by_loading[at + columns])
            at += len(grouping.z)
        by_root = np.concatenate(parts) * np.cosh(self.point[: laplace.layout.size, None])

        def held(step: Floats) -> Floats:
            family = laplace.family(self.point + step)
            score, weights = family.score_and_weight(design.y, self.eta)
            return np.asarray(variance * weights + echo * score - 2 * self._varying(family))

        steps = np.eye(len(self.point))[laplace.own] * _DIFFERENCE
        by_own = ((held(step) - held(-step)) / (2 * _DIFFERENCE) for step in steps)
        return np.vstack([by_root, *by_own]), by_predictor

    @property
    def gradient(self) -> Floats:
        by_variance, by_predictor = self._by_row
        on_basis = self.laplace.design.fixed.basis @ by_predictor
        return np.concatenate([by_variance.sum(axis=1), on_basis @ self.laplace.frame])

    @property
    def gradient_by_row(self) -> Floats:
        """Summed over an independent cluster, it is the gradient of that cluster's deviance."""
        by_variance, by_predictor = self._by_row
        columns = self.laplace.frame.T @ self.laplace.design.fixed.basis
        return np.vstack([by_variance, columns * by_predictor])
