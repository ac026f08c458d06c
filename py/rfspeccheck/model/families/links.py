"""The links of a chance. Each is the distribution function F of a latent error, of density f."""

from abc import ABC, abstractmethod

import numpy as np

from ...arrays import Floats
from ...distributions import normal_quantiles
from .special import log_normal_below, log_normal_density, logistic, mills_ratio, softplus


class Link(ABC):
    variance: float

    @abstractmethod
    def logs(self, x: Floats) -> tuple[Floats, Floats]:
        """Of F and of 1 - F."""

    @abstractmethod
    def log_density(self, x: Floats) -> Floats: ...

    @abstractmethod
    def tilt(self, x: Floats) -> Floats:
        """The derivative of log f."""

    @abstractmethod
    def quantile(self, chance: Floats) -> Floats: ...

    def chances(self, x: Floats) -> tuple[Floats, Floats]:
        """F and 1 - F."""
        below, above = self.logs(x)
        return np.exp(below), np.exp(above)

    def log_below(self, x: Floats) -> Floats:
        return self.logs(x)[0]


class _Logit(Link):
    variance = np.pi**2 / 3

    def logs(self, x: Floats) -> tuple[Floats, Floats]:
        above = -softplus(x)
        return above + x, above

    def chances(self, x: Floats) -> tuple[Floats, Floats]:
        against = np.exp(np.minimum(-x, 700))
        chance = 1 / (1 + against)
        return chance, against * chance

    def log_density(self, x: Floats) -> Floats:
        return x - 2 * softplus(x)

    def tilt(self, x: Floats) -> Floats:
        return 1 - 2 * logistic(x)

    def quantile(self, chance: Floats) -> Floats:
        return np.log(chance / (1 - chance))


class _Probit(Link):
    variance = 1.0

    def logs(self, x: Floats) -> tuple[Floats, Floats]:
        smaller = np.log(mills_ratio(np.abs(x))) + log_normal_density(x)
        larger = np.log1p(-np.exp(smaller))
        return np.where(x < 0, smaller, larger), np.where(x < 0, larger, smaller)

    def log_below(self, x: Floats) -> Floats:
        return log_normal_below(x)

    def log_density(self, x: Floats) -> Floats:
        return log_normal_density(x)

    def tilt(self, x: Floats) -> Floats:
        return -x

    def quantile(self, chance: Floats) -> Floats:
        return normal_quantiles(chance)


class _ComplementaryLogLog(Link):
    """Its far ends are cut off, where a wild trial step would overflow."""

    variance = np.pi**2 / 6

    def logs(self, x: Floats) -> tuple[Floats, Floats]:
        above = -np.exp(x.clip(-600, 20))
        return np.log(-np.expm1(above)), above

    def log_density(self, x: Floats) -> Floats:
        x = x.clip(-600, 20)
        return x - np.exp(x)

    def tilt(self, x: Floats) -> Floats:
        return np.asarray(1 - np.exp(x.clip(-600, 20)))

    def quantile(self, chance: Floats) -> Floats:
        return np.log(-np.log1p(-chance))


CURVES: dict[str, Link] = {
    "logit": _Logit(),
    "probit": _Probit(),
    "cloglog": _ComplementaryLogLog(),
}
