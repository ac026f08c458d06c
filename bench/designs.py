"""Designs in which one named effect is truly zero, and designs in which people drop out.

Each generator takes a random generator and returns `fit_lmm`'s arguments.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from bench.scenarios import Problem, Rng
from rfspeccheck.arrays import Floats, Ints

GROWTH, LEVEL = "y ~ t * arm + (1 | id)", "y ~ t + arm + (1 | id)"
Extra = Callable[[Rng, Ints, Floats], Floats]


def _visits(people: int, visits: int) -> tuple[Ints, Floats]:
    return np.repeat(np.arange(people), visits), np.tile(np.arange(float(visits)), people)


def _independent(rng: Rng, person: Ints, t: Floats) -> Floats:
    return rng.normal(size=len(t))


def trial(
    rng: Rng,
    people: int,
    visits: int,
    noise: Extra = _independent,
    formula: str = GROWTH,
    treated: float = 0.5,
) -> Problem:
    person, t = _visits(people, visits)
    y = 0.2 * t + rng.normal(size=people)[person] + noise(rng, person, t)
    arm = (person < treated * people).astype(float)
    return {"formula": formula, "data": {"y": y, "t": t, "arm": arm, "id": person}}


def _autoregressive(rng: Rng, person: Ints, t: Floats) -> Floats:
    errors = rng.normal(size=len(t)).reshape(person[-1] + 1, -1)
    for visit in range(1, errors.shape[1]):
        errors[:, visit] = 0.2 * errors[:, visit - 1] + 0.96**0.5 * errors[:, visit]
    return errors.ravel()


def _slopes(rng: Rng, person: Ints, t: Floats) -> Floats:
    return rng.normal(size=len(t)) + 0.3 * rng.normal(size=person[-1] + 1)[person] * t


def _random_walk(rng: Rng, person: Ints, t: Floats) -> Floats:
    return rng.normal(size=len(t)).reshape(person[-1] + 1, -1).cumsum(axis=1).ravel()


def _wider_arm(rng: Rng, person: Ints, t: Floats) -> Floats:
    return rng.normal(size=len(t)) + 2 * rng.normal(size=48)[person] * (person < 12)


def _one_steep(rng: Rng, person: Ints, t: Floats) -> Floats:
    return rng.normal(size=len(t)) + 2 * t * (person == 0)


def condition(rng: Rng) -> Problem:
    person, order = _visits(24, 100)
    cond = order % 2 - 0.5
    y = rng.normal(size=24)[person] + 0.35 * rng.normal(size=24)[person] * cond
    data = {"y": y + rng.normal(size=2400), "cond": cond, "id": person}
    return {"formula": "y ~ cond + (1 | id)", "data": data}


def items(rng: Rng) -> Problem:
    person, order = _visits(40, 24)
    item, cond = order.astype(int), (person + order) % 2 - 0.5
    by_item = 0.5 * rng.normal(size=24)[item] + 0.35 * rng.normal(size=24)[item] * cond
    y = rng.normal(size=40)[person] + by_item + rng.normal(size=960)
    data = {"y": y, "cond": cond, "id": person, "item": item}
    return {"formula": "y ~ cond + (1 | id) + (1 | item)", "data": data}


def sampled_items(rng: Rng, slope_sd: float = 1) -> Problem:
    """Each of 200 people sees 10 of 120 items."""
    person, cond = np.repeat(np.arange(200), 10), rng.integers(2, size=2000) - 0.5
    item = np.concatenate([rng.choice(120, 10, replace=False) for _ in range(200)])
    by_item = 0.5 * rng.normal(size=120)[item] + slope_sd * rng.normal(size=120)[item] * cond
    y = 0.5 * rng.normal(size=200)[person] + by_item + rng.normal(size=2000)
    data = {"y": y, "cond": cond, "id": person, "item": item}
    return {"formula": "y ~ cond + (1 | id) + (1 | item)", "data": data}


def sites(rng: Rng) -> Problem:
    problem = trial(rng, 60, 4, formula=LEVEL)
    data = problem["data"]
    data["site"] = data["id"] // 5
    data["y"] += 0.7 * rng.normal(size=12)[data["site"]]
    return problem


NULL_EFFECTS: dict[str, tuple[str, Callable[[Rng], Problem]]] = {
    "A correct model, 30 clusters of 6": ("t:arm", partial(trial, people=30, visits=6)),
    "A correct model, 6 clusters of 12": (
        "arm",
        partial(trial, people=6, visits=12, formula=LEVEL),
    ),
    "A condition's effect varies, 24 of 100": ("cond", condition),
    "AR(1) errors with ρ = 0.2, 40 of 30": (
        "t:arm",
        partial(trial, people=40, visits=30, noise=_autoregressive),
    ),
    "The slope of time varies, 14 of 5": (
        "t:arm",
        partial(trial, people=14, visits=5, noise=_slopes),
    ),
    "The errors are a random walk, 60 of 5": (
        "t:arm",
        partial(trial, people=60, visits=5, noise=_random_walk),
    ),
    "The smaller arm varies more, 48 of 5": (
        "arm",
        partial(trial, people=48, visits=5, noise=_wider_arm, formula=LEVEL, treated=0.25),
    ),
    "One cluster is much steeper, 30 of 6": (
        "t:arm",
        partial(trial, people=30, visits=6, noise=_one_steep),
    ),
    "The effect varies by item, 40 × 24 crossed": ("cond", items),
    "The same, 200 × 120 sparsely crossed": ("cond", sampled_items),
    "Arms are given to 12 forgotten sites, 60 of 4": ("arm", sites),
}


def dropout(
    rng: Rng,
    people: int,
    a: float,
    formula: str = "y ~ t + (1 | id)",
    slope_sd: float = 0,
    curve: float = 0,
    **model: str,
) -> Problem:
    """After each of six visits a person leaves with probability 1 / (1 + exp(a − z)).

    z is the response that was just seen, less its mean.
    """
    person, t = _visits(people, 6)
    effects = rng.normal(size=(2, people))[:, person]
    z = effects[0] + slope_sd * effects[1] * t + rng.normal(size=len(t))
    leaves = (rng.random(len(t)) < 1 / (1 + np.exp(a - z))).reshape(people, 6)
    seen = (leaves.cumsum(axis=1) - leaves == 0).ravel()
    columns = {"y": 2 + 0.3 * t + curve * t**2 + z, "t": t, "id": person}
    return {"formula": formula, "data": {k: v[seen] for k, v in columns.items()}, **model}


DROPOUT_MODELS: dict[str, Callable[..., Problem]] = {
    "Random intercept": dropout,
    "Random intercept, with a slope fitted as well": partial(dropout, formula="y ~ t + (t | id)"),
    "Random slope": partial(dropout, formula="y ~ t + (t | id)", slope_sd=0.3),
    "Unstructured over visits": partial(
        dropout, formula="y ~ factor(t)", slope_sd=0.3, correlation="us(t | id)"
    ),
}
DROPOUT_FAULTS: dict[str, tuple[str, Callable[..., Problem]]] = {
    "A missing slope (SD 0.4)": ("slope", partial(dropout, slope_sd=0.4)),
    "A missing curve (0.1 t²)": ("shape", partial(dropout, curve=0.1)),
}
