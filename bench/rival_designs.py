"""Designs in which a mixed model's estimate is biased, and designs in which it is not.

Each gives the effect's name, its true value, a maker of `fit_lmm`'s arguments, and its study.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from bench.scenarios import Problem, Rng
from rfspeccheck.arrays import Floats, Ints

Design = tuple[str, float, Callable[[Rng], Problem], dict[str, Any]]


def grid(clusters: int, size: int) -> tuple[Ints, Floats]:
    return np.repeat(np.arange(clusters), size), np.tile(np.arange(float(size)), clusters)


def problem(
    formula: str, rng: Rng, mean: Floats, family: str = "gaussian", **data: object
) -> Problem:
    if family == "binomial":
        y = 1.0 * (rng.random(len(mean)) < 1 / (1 + np.exp(-mean)))
    else:
        y = rng.poisson(np.exp(mean)) if family == "poisson" else mean + rng.normal(size=len(mean))
    return {"formula": formula, "data": {"y": y, **data}, "family": family}


def confounded(rng: Rng, family: str = "gaussian") -> Problem:
    """x has a cluster part that correlates 0.5 with the cluster's own effect."""
    id, _ = grid(40, 4)
    u = rng.normal(size=40)
    x = (0.5 * u + 0.75**0.5 * rng.normal(size=40))[id] + rng.normal(size=160)
    return problem("y ~ x + (1 | id)", rng, u[id] + 0.5 * (family == "poisson"), family, x=x, id=id)


def lagged(rng: Rng, centred: bool = True) -> Problem:
    id, t = grid(60, 8)
    y = rng.normal(size=(60, 1)) + rng.normal(size=(60, 8))
    lag = np.column_stack([np.full(60, np.nan), y[:, :-1]]) - centred * y.mean(
        axis=1, keepdims=True
    )
    data = {"y": y.ravel(), "y_lag": lag.ravel(), "t": t, "id": id}
    return {"formula": "y ~ y_lag + (1 | id)", "data": data}


def curved(rng: Rng) -> Problem:
    id, _ = grid(30, 6)
    x = rng.normal(size=180)
    z = 0.7 * x + 0.51**0.5 * rng.normal(size=180)
    mean = x + 0.15 * x**2 + rng.normal(size=30)[id]
    return problem("y ~ x * z + (1 | id)", rng, mean, x=x, z=z, id=id)


def stepped_wedge(rng: Rng, family: str = "gaussian") -> Problem:
    id, row = grid(12, 35)
    t = row // 5
    on = 1.0 * (t > np.array([0, 0, 0, 0, 0, 1, 1, 1, 2, 2, 3, 5])[id])
    mean = 0.5 * (t > 0) + 0.4 * rng.normal(size=12)[id]
    return problem("y ~ t + on + (1 | id)", rng, mean, family, t=t, on=on, id=id)


def shocks(rng: Rng, noise: float = 0.5) -> Problem:
    id, year = grid(30, 12)
    at = year.astype(int)
    x = rng.normal(size=12)[at] + noise * rng.normal(size=360)
    mean = 0.25 * rng.normal(size=12)[at] + rng.normal(size=30)[id]
    return problem("y ~ x + year + (1 | id)", rng, mean, x=x, year=year, id=id)


def therapists(rng: Rng) -> Problem:
    id, t = grid(96, 3)
    arm, therapist = 1.0 * (id < 48), id % 6
    mean = arm * 0.6 * rng.normal(size=6)[therapist] + rng.normal(size=96)[id]
    names = np.where(arm > 0, np.array(list("ABCDEF"), dtype=object)[therapist], None)
    return problem("y ~ arm + t + (1 | id)", rng, mean, arm=arm, t=t, id=id, therapist=names)


def rating(rng: Rng) -> Problem:
    id, row = grid(60, 8)
    group, cond = id % 2 * 1.0, row % 2
    latent = 1.2 * group + 0.8 * cond + 0.6 * rng.normal(size=60)[id] + rng.normal(size=480)
    y = 1.0 + np.searchsorted([-1.5, -0.7, 0.1, 0.9], latent)
    data = {"y": y, "group": group, "cond": cond, "id": id}
    return {"formula": "y ~ group * cond + (1 | id)", "data": data}


def floor(rng: Rng) -> Problem:
    id, t = grid(80, 5)
    arm = id % 2 * 1.0
    y = 1.5 + 1.2 * arm - 0.5 * t + 0.7 * rng.normal(size=80)[id] + rng.normal(size=400)
    return {
        "formula": "y ~ t * arm + (1 | id)",
        "data": {"y": y.clip(0), "t": t, "arm": arm, "id": id},
    }


_DAYS = np.linspace(14, 84, 8)
_GROWTH = 17 / (1 + np.exp(-(_DAYS - 53) / 8.5))


def plants(rng: Rng) -> Problem:
    """Logistic growth, in which the light plants leave."""
    id, visit = grid(80, 8)
    arm, z = id % 2 * 1.0, 0.2 * rng.normal(size=(80, 1)) + 0.15 * rng.normal(size=(80, 8))
    y = np.tile(_GROWTH, 80) * 1.25**arm * np.exp(z.ravel() - 0.031)
    leaves = rng.random(z.shape) < 1 / (1 + np.exp(3.4 + 4 * z))
    stays = (np.cumsum(leaves, axis=1) - leaves == 0).ravel()
    data = {"y": y, "time": _DAYS[visit.astype(int)], "arm": arm, "id": id}
    return {
        "formula": "y ~ time * arm + (time | id)",
        "data": {k: v[stays] for k, v in data.items()},
    }


def moderated_covariate(rng: Rng) -> Problem:
    """A gene seems to moderate an exposure, where a covariate that goes with it does (Keller)."""
    id, _ = grid(60, 5)
    ancestry, exposure = rng.normal(size=60), rng.normal(size=300)
    gene = (0.6 * ancestry + 0.8 * rng.normal(size=60))[id]
    mean = 0.17 * ancestry[id] * exposure + rng.normal(size=60)[id]
    data = {"gene": gene, "exposure": exposure, "ancestry": ancestry[id], "id": id}
    return problem("y ~ gene * exposure + ancestry + (1 | id)", rng, mean, **data)


def cohorts(rng: Rng) -> Problem:
    """An accelerated design, in which older cohorts differ and nobody changes with age."""
    id, wave = grid(60, 3)
    entry = rng.integers(0, 8, 60)[id]
    mean = 0.15 * entry + rng.normal(size=60)[id]
    return problem("y ~ age + (1 | id)", rng, mean, age=entry + wave, id=id)


def habituation(rng: Rng) -> Problem:
    """A condition comes later on the whole, and the trial's number is left out of the model."""
    id, trial = grid(24, 20)
    cond = 1.0 * (rng.random(480) < 0.2 + 0.03 * trial)
    mean = 0.7 * np.exp(-trial / 5) + rng.normal(size=24)[id]
    return problem("y ~ cond + (1 | id)", rng, mean, cond=cond, trial=trial, id=id)


def randomised(rng: Rng, formula: str) -> Problem:
    id, t = grid(30, 6)
    arm, baseline, x = id % 2 * 1.0, rng.normal(size=30)[id], rng.normal(size=180)
    mean = 0.2 * t + 0.5 * baseline * ("baseline" in formula) + rng.normal(size=30)[id]
    return problem(formula, rng, mean, t=t, arm=arm, baseline=baseline, x=x, id=id)


def _observed(exposure: str, time: str | bool = False) -> dict[str, Any]:
    return {"exposure": exposure, "randomised": False, "time": time}


def _trial(exposure: str, time: str | bool = "t", **more: Any) -> dict[str, Any]:
    return {"exposure": exposure, "randomised": "id", "time": time, **more}


BIASED: dict[str, Design] = {
    "x goes with the clusters' effects, 40 of 4": ("x", 0, confounded, _observed("x")),
    "A centred lag of the response, 60 of 8": ("y_lag", 0, lagged, _observed("y_lag", "t")),
    "A curve passes for an interaction, 30 of 6": ("x:z", 0, curved, _observed("x")),
    "A stepped wedge with an early rise, 12 of 35": ("on", 0, stepped_wedge, _trial("on")),
    "Each year has a shock, 30 of 12": ("x", 0, shocks, _observed("x", "year")),
    "Six therapists treat one arm, 96 of 3": (
        "arm",
        0,
        therapists,
        _trial("arm", groups=["therapist"]),
    ),
    "A rating of 1 to 5, 60 of 8": ("group:cond", 0, rating, _trial("group", False, kind="rating")),
    "A score with a floor, 80 of 5": ("t:arm", 0, floor, _trial("arm")),
    "Light plants leave a growth study, 80 of 8": (
        "time:arm",
        0.25 * np.polyfit(_DAYS, _GROWTH, 1)[0],
        plants,
        _trial("arm", "time"),
    ),
    "The first, for yes/no": ("x", 0, partial(confounded, family="binomial"), _observed("x")),
    "The first, for counts": ("x", 0, partial(confounded, family="poisson"), _observed("x")),
    "The stepped wedge, for yes/no": (
        "on",
        0,
        partial(stepped_wedge, family="binomial"),
        _trial("on"),
    ),
    "The stepped wedge, for counts": (
        "on",
        0,
        partial(stepped_wedge, family="poisson"),
        _trial("on"),
    ),
    "A covariate is the true moderator, 60 of 5": (
        "gene:exposure",
        0,
        moderated_covariate,
        _observed("exposure"),
    ),
    "Cohorts differ in an accelerated design, 60 of 3": (
        "age",
        0,
        cohorts,
        _observed("age", "age"),
    ),
    "A condition comes late in a session, 24 of 20": (
        "cond",
        0,
        habituation,
        _observed("cond", "trial"),
    ),
    "An exposure is one value a year, 30 of 12": (
        "x",
        0,
        partial(shocks, noise=0),
        _observed("x", "year"),
    ),
}

RANDOMISED: dict[str, Design] = {
    f"`{formula}`, {effect}": (
        effect,
        0,
        partial(randomised, formula=f"{formula} + (1 | id)"),
        _trial(effect.removeprefix("t:")),
    )
    for formula, effect in [
        ("y ~ t * arm", "t:arm"),
        ("y ~ t * arm", "arm"),
        ("y ~ t + arm + baseline", "arm"),
        ("y ~ t * arm + baseline", "t:arm"),
        ("y ~ t + x", "x"),
    ]
}
