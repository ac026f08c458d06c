"""The distributions of a response, given its linear predictor.

Rows lie along the last axis, so that many simulated responses can be handled at once.
"""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ...arrays import Floats, Ints
from ...distributions import chi2_tail, f_tail

if TYPE_CHECKING:
    from numpy.random import Generator

_MAX_LOG_MEAN = 40  # Keeps a wild trial step finite, and a simulated count inside 64 bits.
_STIRLING_FROM = 15


def _log_gamma(values: Floats) -> Floats:
    distinct, places = np.unique(values, return_inverse=True)
    return np.array([math.lgamma(value) for value in distinct.tolist()])[places]


def _exp(eta: Floats) -> Floats:
    return np.exp(np.minimum(eta, _MAX_LOG_MEAN))


class Family(ABC):
    """A row's log-probability is `kernel` plus `constant`. Derivatives are by the predictor."""

    @abstractmethod
    def mean(self, eta: Floats) -> Floats: ...

    @abstractmethod
    def variance(self, eta: Floats) -> Floats: ...

    @abstractmethod
    def kernel(self, y: Floats, eta: Floats) -> Floats: ...

    @abstractmethod
    def constant(self, y: Floats) -> Floats: ...

    @abstractmethod
    def score_and_weight(self, y: Floats, eta: Floats) -> tuple[Floats, Floats]:
        """The kernel's first derivative, and minus its second."""

    @abstractmethod
    def weight_growth(self, eta: Floats) -> Floats:
        """The derivative of the weight's logarithm."""

    @abstractmethod
    def draw(self, eta: Floats, rng: "Generator") -> Floats: ...

    @abstractmethod
    def _at_least(self, y: float, mean: float, row: int) -> float: ...

    def of_rows(self, rows: Ints) -> "Family":
        return self

    def draw_in_order(self, eta: Floats, rng: "Generator", order: Ints) -> Floats:
        """Responses, dealt to the rows in this order."""
        y = np.empty(eta.shape)
        y[..., order] = self.of_rows(order).draw(eta[..., order], rng)
        return y

    def information(self, eta: Floats) -> Floats:
        """The weight's expectation, which is also the score's variance."""
        return self.score_and_weight(self.mean(eta), eta)[1]

    def rough_predictor(self, y: Floats) -> Floats:
        return np.log(y + 0.5)

    def largest(self) -> Floats | float:
        return math.inf

    def chance(self, y: Floats, eta: Floats) -> Floats:
        return np.exp(self.kernel(y, eta) + self.constant(y))

    def chance_of_zero(self, eta: Floats) -> Floats:
        return np.exp(self.kernel(np.zeros(eta.shape[-1]), eta))

    def tails(self, y: Floats, eta: Floats) -> tuple[Floats, Floats, Floats]:
        """The chances of a lower response, of this very one, and of a higher one."""
        own, mean = self.chance(y, eta), self.mean(eta)
        at_least = np.where(y > 0, own, 1)
        for row in np.flatnonzero((y > 0) & (y < self.largest())).tolist():
            at_least[row] = self._at_least(float(y[row]), float(mean[row]), row)
        return (1 - at_least).clip(0), own, (at_least - own).clip(0)


@dataclass(frozen=True, eq=False)
class Binomial(Family):
    trials: Floats

    def of_rows(self, rows: Ints) -> "Binomial":
        return Binomial(self.trials[rows])

    def mean(self, eta: Floats) -> Floats:
        return self.trials / (1 + _exp(-eta))

    def variance(self, eta: Floats) -> Floats:
        return self.information(eta)

    def kernel(self, y: Floats, eta: Floats) -> Floats:
        softplus = np.maximum(eta, 0) + np.log1p(np.exp(-np.abs(eta)))
        kernel: Floats = y * eta - self.trials * softplus
        return kernel

    def constant(self, y: Floats) -> Floats:
        return _log_gamma(self.trials + 1) - _log_gamma(y + 1) - _log_gamma(self.trials - y + 1)

    def score_and_weight(self, y: Floats, eta: Floats) -> tuple[Floats, Floats]:
        against = _exp(-eta)
        chance = 1 / (1 + against)
        mean = self.trials * chance
        return y - mean, mean * (against * chance)

    def weight_growth(self, eta: Floats) -> Floats:
        return -np.tanh(eta / 2)

    def draw(self, eta: Floats, rng: "Generator") -> Floats:
        return rng.binomial(self.trials.astype(np.intp), 1 / (1 + _exp(-eta))).astype(float)

    def _at_least(self, y: float, mean: float, row: int) -> float:
        trials = float(self.trials[row])
        rest = trials - y + 1
        return f_tail(y * (trials - mean) / (rest * mean), 2 * rest, 2 * y)

    def rough_predictor(self, y: Floats) -> Floats:
        return np.log((y + 0.5) / (self.trials - y + 0.5))

    def largest(self) -> Floats:
        return self.trials


@dataclass(frozen=True)
class Poisson(Family):
    def mean(self, eta: Floats) -> Floats:
        return _exp(eta)

    def variance(self, eta: Floats) -> Floats:
        return _exp(eta)

    def kernel(self, y: Floats, eta: Floats) -> Floats:
        return y * np.minimum(eta, _MAX_LOG_MEAN) - _exp(eta)

    def constant(self, y: Floats) -> Floats:
        return -_log_gamma(y + 1)

    def score_and_weight(self, y: Floats, eta: Floats) -> tuple[Floats, Floats]:
        mean = _exp(eta)
        return y - mean, mean

    def weight_growth(self, eta: Floats) -> Floats:
        return np.ones(eta.shape)

    def draw(self, eta: Floats, rng: "Generator") -> Floats:
        return _poisson(_exp(eta), rng)

    def _at_least(self, y: float, mean: float, row: int) -> float:
        return 1 - chi2_tail(2 * mean, 2 * y)


def _poisson(mean: Floats, rng: "Generator") -> Floats:
    """The browser's integers have 32 bits, so vast means are drawn as normal."""
    vast = mean > 1e9
    counts = rng.poisson(np.where(vast, 0, mean)).astype(float)
    counts[vast] = rng.normal(mean[vast], np.sqrt(mean[vast])).round()
    return counts


@dataclass(frozen=True)
class NegativeBinomial(Family):
    """The variance is μ + μ²/θ."""

    theta: float

    def mean(self, eta: Floats) -> Floats:
        return _exp(eta)

    def variance(self, eta: Floats) -> Floats:
        mean = _exp(eta)
        return mean + mean**2 / self.theta

    def kernel(self, y: Floats, eta: Floats) -> Floats:
        spread = (y + self.theta) * np.log1p(_exp(eta) / self.theta)
        kernel: Floats = y * np.minimum(eta, _MAX_LOG_MEAN) - spread
        return kernel

    def constant(self, y: Floats) -> Floats:
        return self.rising(y) - _log_gamma(y + 1)

    def rising(self, y: Floats) -> Floats:
        """log Γ(y + θ) - log Γ(θ) - y log θ. Stirling's series avoids their cancellation."""
        theta = self.theta
        if theta < _STIRLING_FROM:
            return _log_gamma(y + theta) - math.lgamma(theta) - y * math.log(theta)
        inverse = 1 / np.append(y + theta, theta)
        series = inverse * (1 / 12 - inverse**2 * (1 / 360 - inverse**2 / 1260))
        rising: Floats = (y + theta - 0.5) * np.log1p(y / theta) - y + series[:-1] - series[-1]
        return rising

    def score_and_weight(self, y: Floats, eta: Floats) -> tuple[Floats, Floats]:
        mean = _exp(eta)
        damping = 1 / (1 + mean / self.theta)
        return (y - mean) * damping, mean * (1 + y / self.theta) * damping**2

    def weight_growth(self, eta: Floats) -> Floats:
        return -np.tanh((eta - math.log(self.theta)) / 2)

    def draw(self, eta: Floats, rng: "Generator") -> Floats:
        return _poisson(_exp(eta) * rng.gamma(self.theta, 1 / self.theta, eta.shape), rng)

    def _at_least(self, y: float, mean: float, row: int) -> float:
        if self.theta > 1e7:
            return Poisson()._at_least(y, mean, row)
        return f_tail(y / mean, 2 * self.theta, 2 * y)
