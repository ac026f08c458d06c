"""Covariance matrices over visits, each as a function of unbounded parameters.

The first visit has variance 1, since sigma carries the scale. Every value of the parameters gives
a positive definite matrix. Parameters lie along the last axis, so that many can be tried at once.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints

_STEP = 1e-5


def _lags(k: int) -> Ints:
    return np.abs(np.subtract.outer(np.arange(k), np.arange(k)))


def _unstructured(parameters: Floats, k: int) -> Floats:
    """The parameters regress each visit on the earlier ones, which makes the search easy."""
    triangle = np.zeros((*parameters.shape[:-1], k, k)) + np.eye(k)
    rows, columns = np.tril_indices(k, -1)
    triangle[..., rows, columns] = parameters
    root = np.linalg.inv(triangle)
    matrix: Floats = root @ root.mT
    return matrix


def _symmetric(parameters: Floats, k: int) -> Floats:
    """The parameter is the log of the ratio of the two eigenvalues, so rho may be negative."""
    ratio = np.exp(parameters[..., None])
    return np.where(_lags(k) > 0, (ratio - 1) / (ratio + k - 1), 1)


def _autoregressive(parameters: Floats, k: int) -> Floats:
    return np.asarray(np.tanh(parameters) ** np.arange(k), dtype=float)[..., _lags(k)]


def _toeplitz(parameters: Floats, k: int) -> Floats:
    """From partial autocorrelations, by the Durbin-Levinson recursion."""
    partial, by_lag = np.tanh(parameters), np.ones((*parameters.shape[:-1], k))
    slopes, left = partial[..., :0], np.ones(parameters.shape[:-1])
    for lag in range(1, k):
        own = partial[..., lag - 1]
        by_lag[..., lag] = (slopes * by_lag[..., lag - 1 : 0 : -1]).sum(axis=-1) + own * left
        slopes = np.concatenate([slopes - own[..., None] * slopes[..., ::-1], own[..., None]], -1)
        left = left * (1 - own**2)
    return by_lag[..., _lags(k)]


@dataclass(frozen=True)
class Form:
    """`shape` takes `count(k)` parameters. `own_sds` gives each later visit one more, before them.

    `ordered` says whether the order of the visits changes the model.
    """

    name: str
    shape: Callable[[Floats, int], Floats]
    count: Callable[[int], int]
    own_sds: bool
    ordered: bool

    @property
    def saturated(self) -> bool:
        return self.shape is _unstructured

    def matrix(self, parameters: Floats, k: int) -> Floats:
        if not self.own_sds:
            return self.shape(parameters, k)
        sd = np.ones((*parameters.shape[:-1], k))
        sd[..., 1:] = np.exp(parameters[..., : k - 1])
        return self.shape(parameters[..., k - 1 :], k) * sd[..., None] * sd[..., None, :]

    def near(self, covariance: Floats) -> Floats:
        """Parameters whose matrix is roughly proportional to this positive definite one."""
        k = len(covariance)
        if self.saturated:
            root = np.linalg.cholesky(covariance)
            sd = root.diagonal()
            shape = np.linalg.inv(root / sd[:, None])[np.tril_indices(k, -1)]
        else:
            sd, shape = np.sqrt(covariance.diagonal()), np.zeros(self.count(k))
            near = _lags(k) == 1 if self.ordered else _lags(k) > 0
            rho = np.clip((covariance / np.outer(sd, sd))[near].mean(), -0.9 / (k - 1), 0.95)
            shape[0] = np.arctanh(rho) if self.ordered else np.log1p(k * rho / (1 - rho))
        return np.concatenate([np.log(sd[1:] / sd[0]), shape]) if self.own_sds else shape


FORMS = {
    "us": Form("unstructured", _unstructured, lambda k: k * (k - 1) // 2, True, False),
    "cs": Form("compound symmetry", _symmetric, lambda _: 1, False, False),
    "csh": Form("heterogeneous compound symmetry", _symmetric, lambda _: 1, True, False),
    "toep": Form("Toeplitz", _toeplitz, lambda k: k - 1, False, True),
    "ar1h": Form("heterogeneous AR(1)", _autoregressive, lambda _: 1, True, True),
}


def serial_form(kind: str, times: Floats) -> Form:
    """ar1 or car1 over visits at these times. The parameter is for the typical gap."""
    gaps = np.abs(np.subtract.outer(times, times))
    typical = float(np.median(np.diff(times))) if len(times) > 1 else 1.0
    signed = kind == "ar1" and bool((gaps % 2 == 1).any())

    def shape(parameters: Floats, _k: int) -> Floats:
        if signed:
            return np.asarray(np.tanh(parameters[..., None]) ** gaps, dtype=float)
        return np.asarray((1 + np.exp(-2 * parameters[..., None])) ** (-gaps / typical))

    return Form("AR(1)" if kind == "ar1" else "continuous AR(1)", shape, lambda _: 1, False, True)


def slopes_of(function: Callable[[Floats], Floats], point: Floats) -> Floats:
    """The derivative by each parameter, of a cheap function that takes many points at once."""
    steps = np.eye(len(point)) * _STEP
    slopes: Floats = (function(point + steps) - function(point - steps)) / (2 * _STEP)
    return slopes
