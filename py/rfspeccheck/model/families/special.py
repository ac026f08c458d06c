"""Special functions of whole arrays, as the browser has no SciPy. Errors are below 1e-10."""

import math
from functools import cache

import numpy as np

from ...arrays import Floats

LOG_ROOT_2PI = math.log(2 * math.pi) / 2
_BEND, _DEGREE = 4.5, 16
_SHIFT = 6  # From here on, Stirling's series is exact enough.


def _polynomial(coefficients: list[float], x: Floats) -> Floats:
    total = coefficients[0] * x
    for coefficient in coefficients[1:-1]:
        total += coefficient
        total *= x
    return total + coefficients[-1]


def _one_mills_ratio(x: float) -> float:
    if x < 20:
        return math.erfc(x / math.sqrt(2)) / 2 * math.exp(x * x / 2 + LOG_ROOT_2PI)
    fraction = x
    for k in range(20, 0, -1):
        fraction = x + k / fraction
    return 1 / fraction


@cache
def _mills_coefficients() -> list[float]:
    nodes = np.cos(np.pi * (np.arange(_DEGREE + 1) + 0.5) / (_DEGREE + 1))
    values = [(x + _BEND) * _one_mills_ratio(x) for x in _BEND * (1 + nodes) / (1 - nodes)]
    return list(np.linalg.solve(np.vander(nodes), values).tolist())


def mills_ratio(x: Floats) -> Floats:
    """The normal's upper tail over its density, for x ≥ 0. It is smooth in (x - c) / (x + c)."""
    inverse = 1 / (x + _BEND)
    return _polynomial(_mills_coefficients(), (x - _BEND) * inverse) * inverse


def log_normal_density(x: Floats) -> Floats:
    return -0.5 * x * x - LOG_ROOT_2PI


def log_normal_below(x: Floats) -> Floats:
    smaller = np.log(mills_ratio(np.abs(x))) + log_normal_density(x)
    return np.where(x < 0, smaller, np.log1p(-np.exp(smaller)))


def softplus(x: Floats) -> Floats:
    """log(1 + exp(x))."""
    values: Floats = np.maximum(x, 0) + np.log1p(np.exp(-np.abs(x)))
    return values


def logistic(x: Floats) -> Floats:
    chances: Floats = 1 / (1 + np.exp(np.minimum(-x, 700)))
    return chances


def smooth_log_gamma(x: Floats) -> Floats:
    """For values that seldom repeat."""
    far, pair = x + _SHIFT, x * (x + 5)
    inverse = 1 / far
    series = _polynomial([1 / 1188, -1 / 1680, 1 / 1260, -1 / 360, 1 / 12], inverse**2) * inverse
    rising = np.log(pair * (pair + 4) * (pair + 6))  # x (x + 1) ... (x + 5)
    values: Floats = (far - 0.5) * np.log(far) - far + LOG_ROOT_2PI + series - rising
    return values


def digamma_and_trigamma(x: Floats) -> tuple[Floats, Floats]:
    inverse = 1 / (x + _SHIFT)
    square = inverse**2
    first = _polynomial([-1 / 132, 1 / 240, -1 / 252, 1 / 120, -1 / 12], square) * square
    first -= np.log(inverse) + inverse / 2
    second = _polynomial([5 / 66, -1 / 30, 1 / 42, -1 / 30, 1 / 6, 1], square) * inverse
    second += square / 2
    for k in range(_SHIFT):
        step = 1 / (x + k)
        first -= step
        second += step * step
    return first, second
