"""Counts whose variance is their mean."""

from dataclasses import dataclass

import numpy as np

from ...arrays import Floats
from ...distributions import chi2_tail
from .family import MAX_LOG_MEAN, Counts, log_gamma, safe_exp


def poisson_draws(mean: Floats, rng: "np.random.Generator") -> Floats:
    """The browser's integers have 32 bits, so vast means are drawn as normal."""
    vast = mean > 1e9
    counts = rng.poisson(np.where(vast, 0, mean)).astype(float)
    counts[vast] = rng.normal(mean[vast], np.sqrt(mean[vast])).round()
    return counts


def after_the_first(rate: Floats, rng: "np.random.Generator") -> Floats:
    """Given that an event occurs at this rate, the share of the time that is left after it."""
    first: Floats = -np.log1p(rng.random(rate.shape) * np.expm1(-rate)) / np.maximum(rate, 1e-300)
    return (1 - first).clip(0)


@dataclass(frozen=True)
class Poisson(Counts):
    title, offer, in_r = "Poisson", "A count (Poisson)", "poisson"
    in_lme4 = True
    wider, narrower = "negative_binomial", "compois"

    def variance(self, eta: Floats) -> Floats:
        return safe_exp(eta)

    def kernel(self, y: Floats, eta: Floats) -> Floats:
        return y * np.minimum(eta, MAX_LOG_MEAN) - safe_exp(eta)

    def constant(self, y: Floats) -> Floats:
        return -log_gamma(y + 1)

    def score_and_weight(self, y: Floats, eta: Floats) -> tuple[Floats, Floats]:
        mean = safe_exp(eta)
        return y - mean, mean

    def weight_slope(self, y: Floats, eta: Floats) -> Floats:
        return safe_exp(eta)

    def draw(self, eta: Floats, rng: "np.random.Generator") -> Floats:
        return poisson_draws(safe_exp(eta), rng)

    def draw_positive(self, eta: Floats, rng: "np.random.Generator") -> Floats:
        return 1 + poisson_draws(safe_exp(eta) * after_the_first(safe_exp(eta), rng), rng)

    def at_least(self, y: float, mean: float, row: int) -> float:
        return 1 - chi2_tail(2 * mean, 2 * y)


FAMILY = Poisson
