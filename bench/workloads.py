"""Studies of every kind and any size, for timing. Each is a model, as typed, and its data."""

from collections.abc import Callable
from functools import partial

import numpy as np

from bench.harness import SEED

Data = dict[str, np.ndarray]
Workload = tuple[str, Data]
MEAN = "time * arm + x"


def _study(people: int, visits: int, columns: int = 0) -> tuple[Data, np.ndarray, np.ndarray]:
    """The predictors, the true predictor with its random intercept, and unit errors."""
    rng, n = np.random.default_rng([SEED, people, visits]), people * visits
    id, time = np.repeat(np.arange(people), visits), np.tile(np.arange(visits), people)
    data = {"id": id, "time": time, "arm": id % 2, "x": rng.normal(size=n).round(3)}
    data |= {f"c{k}": rng.normal(size=n).round(3) for k in range(columns)}
    eta = (0.5 + 0.3 * data["arm"]) * time / visits + 0.3 * data["x"]
    return data, eta + 0.7 * rng.normal(size=people)[id], rng.normal(size=n)


def intercept(people: int, visits: int = 5, columns: int = 0) -> Workload:
    data, eta, errors = _study(people, visits, columns)
    further = "".join(f" + c{k}" for k in range(columns))
    return f"y ~ {MEAN}{further} + (1 | id)", {"y": eta + errors, **data}


def slope(people: int, fitted: str = "time") -> Workload:
    data, eta, errors = _study(people, 5)
    slopes = np.random.default_rng(SEED).normal(0, 0.3, people)[data["id"]]
    return f"y ~ {MEAN} + ({fitted} | id)", {"y": eta + slopes * data["time"] + errors, **data}


def nested(people: int) -> Workload:
    data, eta, errors = _study(people, 5)
    site = data["id"] // 10
    y = eta + np.random.default_rng(SEED).normal(0, 0.5, people)[site] + errors
    return f"y ~ {MEAN} + (1 | site/id)", {"y": y, "site": site, **data}


def crossed(people: int, items: int = 50, seen: int = 5) -> Workload:
    data, eta, errors = _study(people, seen)
    rng = np.random.default_rng(SEED)
    item = np.concatenate([rng.choice(items, seen, replace=False) for _ in range(people)])
    y = eta + rng.normal(0, 0.5, items)[item] + errors
    return f"y ~ {MEAN} + (1 | id) + (1 | item)", {"y": y, "item": item, **data}


def correlated(term: str, people: int) -> Workload:
    data, eta, errors = _study(people, 5)
    series = errors.reshape(people, -1)
    for visit in range(1, 5):
        series[:, visit] = 0.5 * series[:, visit - 1] + 0.75**0.5 * series[:, visit]
    return f"y ~ {MEAN} + {term}", {"y": eta + series.ravel(), **data}


def generalised(call: str, draw: Callable[..., np.ndarray], people: int) -> Workload:
    data, eta, _ = _study(people, 5)
    y = draw(np.random.default_rng(SEED), eta)
    return call.format(f"y ~ {MEAN} + (1 | id)"), {"y": y, **data}


def _counts(rng: np.random.Generator, eta: np.ndarray) -> np.ndarray:
    return rng.poisson(np.exp(eta) * rng.gamma(3, 1 / 3, len(eta)))


def _latent(rng: np.random.Generator, eta: np.ndarray) -> np.ndarray:
    return eta + rng.logistic(size=len(eta))


# Each takes the number of people, who have five rows each.
KINDS: dict[str, Callable[[int], Workload]] = {
    "Random intercept": intercept,
    "Random slope": slope,
    "A slope that the model lacks": partial(slope, fitted="1"),
    "Nested": nested,
    "Crossed with 50 items": crossed,
    "AR(1) errors": partial(correlated, "(1 | id) + ar1(time)"),
    "Unstructured visits": partial(correlated, "us(time | id)"),
    "Yes or no": partial(
        generalised, "glmer({}, family = binomial, nAGQ = 9)", lambda r, e: 1 * (_latent(r, e) > 0)
    ),
    "Negative binomial": partial(generalised, "glmer.nb({}, nAGQ = 9)", _counts),
    "Counts with extra zeros": partial(
        generalised,
        "glmmTMB({}, family = poisson, ziformula = ~ 1)",
        lambda r, e: r.poisson(np.exp(e + 0.5)) * (r.random(len(e)) > 0.25),
    ),
    "Ratings": partial(
        generalised,
        "clmm({}, nAGQ = 9)",
        lambda r, e: np.digitize(_latent(r, e), [-1, 0, 1, 2]) + 1,
    ),
    "Gamma": partial(
        generalised,
        'glmmTMB({}, family = Gamma(link = "log"))',
        lambda r, e: r.gamma(4, np.exp(e) / 4),
    ),
    "Beta": partial(
        generalised,
        "glmmTMB({}, family = beta_family)",
        lambda r, e: r.beta(20 / (1 + np.exp(-e)), 20 / (1 + np.exp(e))),
    ),
}
