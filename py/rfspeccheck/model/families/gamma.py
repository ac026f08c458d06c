"""A positive measurement whose SD is in proportion to its mean, such as a cost or a time."""

import math
from dataclasses import dataclass

import numpy as np

from ...arrays import Floats
from ...distributions import chi2_tail
from ...errors import InputError
from ..outcome import Outcome, Response, where
from .family import Law, safe_exp


@dataclass(frozen=True)
class Gamma(Law):
    """Its own parameter is the log of the shape."""

    shape: float

    title, offer, in_r = "gamma", "A positive, skewed amount (gamma)", 'Gamma(link = "log")'
    link, ratio, variance_text = "log", "ratio of means", "mu^2 / shape"

    @classmethod
    def read(cls, given: Response) -> Outcome:
        if given.weights:
            raise InputError("A gamma model takes no weights.")
        y = given.numbers("A gamma model")
        if (low := y <= 0).any():
            raise InputError(
                f"A gamma response must be above zero, but {given.name} is zero or negative "
                f"{where(given.frame, y, low)}."
            )
        return Outcome(y)

    @classmethod
    def start(cls, outcome: Outcome) -> Floats:
        return np.array([-math.log(np.log(outcome.y).var() / 2)])

    @classmethod
    def at(cls, outcome: Outcome, own: Floats) -> "Gamma":
        return cls(math.exp(np.clip(own[0], -20, 20)))

    @property
    def estimates(self) -> dict[str, float]:
        return {"shape": self.shape}

    def mean(self, eta: Floats) -> Floats:
        return np.exp(eta)

    def rough_predictor(self, y: Floats) -> Floats:
        return np.log(y)

    def variance(self, eta: Floats) -> Floats:
        return self.mean(eta) ** 2 / self.shape

    def kernel(self, y: Floats, eta: Floats) -> Floats:
        excess = np.log(y) - eta
        return self.shape * (1 + excess - safe_exp(excess))

    def own_part(self, y: Floats) -> float:
        return self.shape * (math.log(self.shape) - 1) - math.lgamma(self.shape)

    def constant(self, y: Floats) -> Floats:
        return -np.log(y)

    def score_and_weight(self, y: Floats, eta: Floats) -> tuple[Floats, Floats]:
        weight = self.shape * safe_exp(np.log(y) - eta)
        return weight - self.shape, weight

    def weight_slope(self, y: Floats, eta: Floats) -> Floats:
        return -self.score_and_weight(y, eta)[1]

    def dispersion_scores(self, y: Floats, eta: Floats) -> Floats:
        deviance = -self.kernel(y, eta)
        centred: Floats = deviance - deviance.mean(axis=-1, keepdims=True)
        return centred

    def tails(self, y: Floats, eta: Floats) -> tuple[Floats, Floats, Floats]:
        scaled = 2 * self.shape * y / self.mean(eta)
        above = np.array([chi2_tail(value, 2 * self.shape) for value in scaled.tolist()])
        return 1 - above, np.zeros(len(y)), above

    def draw(self, eta: Floats, rng: "np.random.Generator") -> Floats:
        noise = rng.gamma(self.shape, 1 / self.shape, eta.shape)
        return self.mean(eta) * np.maximum(noise, 1e-300)


FAMILY = Gamma
