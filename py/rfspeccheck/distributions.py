"""Tails and quantiles of the normal, t, F and χ² distributions, as the browser has no SciPy.

A tail is the probability above x. A quantile has probability p below it. Degrees of freedom may be
fractional, and those of t and of F's denominator may be infinite.
"""

import itertools
import math
from collections.abc import Callable, Iterable
from functools import lru_cache
from statistics import NormalDist

import numpy as np

from .arrays import Floats

_AS_GOOD_AS_INFINITE = 1e8  # Beyond this, round-off in lgamma exceeds the distance to the limit.


def normal_tail(x: float) -> float:
    return math.erfc(x / math.sqrt(2)) / 2


def normal_quantile(p: float) -> float:
    return NormalDist().inv_cdf(p) if 0 < p < 1 else math.copysign(math.inf, p - 0.5)


def normal_quantiles(p: Floats) -> Floats:
    """Of each element, which must lie strictly between 0 and 1."""
    return np.fromiter(map(NormalDist().inv_cdf, p.ravel().tolist()), float).reshape(p.shape)


def _continued_fraction(first: float, terms: Iterable[tuple[float, float]]) -> float:
    """first + a₁ / (b₁ + a₂ / (b₂ + …)), by Lentz's method."""
    tiny = 1e-300
    value = upper = first or tiny
    lower = 0.0
    for a, b in terms:
        lower, upper = 1 / (b + a * lower or tiny), b + a / upper or tiny
        value *= upper * lower
        if not abs(upper * lower - 1) > 1e-15:
            break
    return value


def _beta_below(odds: float, a: float, b: float) -> float:
    """The incomplete beta ratio at x = odds / (1 + odds), which keeps both x and 1 - x exact."""
    if odds == 0 or odds == math.inf:
        return float(odds > 0)
    if odds > (a + 1) / (b + 1) * (1 + 1e-9):
        return 1 - _beta_below(1 / odds, b, a)
    x = odds / (1 + odds)

    def term(k: int) -> tuple[float, float]:
        m = k // 2
        above = -(a + m) * (a + b + m) if k % 2 else m * (b - m)
        return above * x / ((a + k - 1) * (a + k)), 1

    log_beta = math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)
    front = math.exp(-a * math.log1p(1 / odds) - b * math.log1p(odds) - log_beta) / a
    return front / _continued_fraction(1, map(term, itertools.count(1)))


def chi2_tail(x: float, df: float) -> float:
    if x <= 0 or x == math.inf:
        return float(x <= 0)
    a, x = df / 2, x / 2
    front = math.exp(a * math.log(x) - x - math.lgamma(a))
    if x > a + 1:
        terms = ((k * (a - k), x + 2 * k + 1 - a) for k in itertools.count(1))
        return front / _continued_fraction(x + 1 - a, terms)
    total = term = 1 / a
    while term > 1e-17 * total:
        a += 1
        term *= x / a
        total += term
    return 1 - front * total


def f_tail(x: float, df1: float, df2: float) -> float:
    if df2 > _AS_GOOD_AS_INFINITE:
        return chi2_tail(x * df1, df1)
    return 1.0 if x <= 0 else _beta_below(df2 / (df1 * x), df2 / 2, df1 / 2)


def t_tail(x: float, df: float) -> float:
    beyond = f_tail(x * x, 1, df) / 2
    return beyond if x > 0 else 1 - beyond


def where_tail_is(target: float, tail: Callable[[float], float]) -> float:
    """The positive x with this tail: bisection on its logarithm, then false position."""
    if not 0 < target < 1:
        return math.inf if target <= 0 else 0.0
    low, high = -256.0, 256.0
    above, below = 1 - target, -target  # The tail's excess at each end.
    for step in range(60):
        share = 0.5 if step < 16 or step % 4 == 3 else above / (above - below)
        middle = low + share * (high - low)
        excess = tail(math.exp(middle)) - target
        if abs(excess) <= 1e-12 * min(target, 1 - target):
            break
        if excess > 0:
            low, above = middle, excess
        else:
            high, below = middle, excess
    return math.exp(middle)


@lru_cache(maxsize=256)
def t_quantile(p: float, df: float) -> float:
    size = where_tail_is(2 * min(p, 1 - p), lambda x: f_tail(x * x, 1, df))
    return math.copysign(size, p - 0.5)
