"""What must hold of any analysis, on small and awkward designs with models of every kind."""

import warnings
from contextlib import nullcontext

import numpy as np
import pytest

import rfspeccheck as rf
from rfspeccheck.judge.headline import Matter
from rfspeccheck.variants.refits import afresh

MEANS = ["x", "t * arm", "x + t + arm", "0 + arm + x", "ns(t, 2) + x", "x * z", "1", "log(t + 1)"]
RANDOM = ["(1 | id)", "(1 | id)", "(t | id)", "(0 + x | id)", "(1 | site/id)", "(1 | id) + (1 | t)"]
ERRORS = [
    {},
    {},
    {"reml": False},
    {"correlation": "ar1(t | id)"},
    {"variance": "exp(x)"},
    {"variance": "ident(arm)", "correlation": "cs(t | id)"},
]
RESPONSES = {
    "plain": (lambda rng, eta: eta + rng.normal(size=len(eta)), None),
    "slipped": (lambda rng, eta: (9 + eta + rng.normal(size=len(eta))) * slips(len(eta)), None),
    "skewed": (lambda rng, eta: np.exp(eta / 2 + rng.normal(size=len(eta)) / 2), None),
    "scored": (lambda rng, eta: np.clip(np.round(3 + eta + rng.normal(size=len(eta))), 1, 5), None),
    "floored": (lambda rng, eta: np.maximum(eta + rng.normal(size=len(eta)), 0), None),
    "yes or no": (lambda rng, eta: 1.0 * (eta > rng.logistic(size=len(eta))), "binomial"),
    "counted": (lambda rng, eta: 1.0 * rng.poisson(np.exp(eta.clip(-3, 6) / 2)), "poisson"),
    "timed": (lambda rng, eta: rng.gamma(4, np.exp(eta.clip(-6, 6) / 3)), "gamma"),
}
# The seeds whose data cannot support their model, and why.
REFUSED = {
    **dict.fromkeys([1, 8, 10, 12], "already holds the covariance"),
    **dict.fromkeys([11, 18], "only one cluster"),
    13: "Separation",
    20: "6 random effects for 4 rows",
    29: "never changes within a cluster",
}


def slips(n):
    return np.where(np.arange(n) == 2, 10, 1)


def awkward(seed):
    """Few clusters, of unequal sizes down to one row, with a gap and often with a fault."""
    rng = np.random.default_rng([20, seed])
    sizes = rng.integers(1, rng.choice([3, 5, 8]), size=rng.choice([4, 8, 16]), endpoint=True)
    id, t = np.repeat(np.arange(len(sizes)), sizes), np.concatenate([np.arange(n) for n in sizes])
    x, (z, level, slope) = rng.normal(size=len(id)), rng.normal(size=(3, len(sizes)))[:, id]
    eta = 0.3 * t + 0.5 * x + level + [0, 0.8 * x**2, 0.6 * slope * t, z][rng.integers(4)]
    draw, family = list(RESPONSES.values())[seed % len(RESPONSES)]
    data = {"y": draw(rng, eta), "x": x, "z": z, "t": t, "id": id, "site": id // 4}
    data["arm"] = np.array(["drug", "placebo"])[id % 2]
    data["y"][-1] = np.nan
    options = {"family": family} if family else ERRORS[rng.integers(len(ERRORS))]
    return f"y ~ {rng.choice(MEANS)} + {rng.choice(RANDOM)}", data, options


def assert_consistent(analysis):
    statuses = {conclusion.status for conclusion in analysis.conclusions.every}
    assert "changes" not in statuses or analysis.headline.status == "flag"
    assert not (statuses & {"moves", "fragile"} and analysis.headline.status == "clear")
    for conclusion in analysis.conclusions.values():
        if checked := getattr(conclusion.own, "result", None):
            fitted = conclusion.fitted
            assert checked.estimate == pytest.approx(fitted.estimate)
            assert checked.upper - checked.lower >= (fitted.upper - fitted.lower) * (1 - 1e-9)


def exercise(seed):
    formula, data, options = awkward(seed)
    fit = rf.fit_lmm(formula, data, **options)
    assert str(fit)
    analysis = rf.check(fit, data, B=40, trees=5, workers=1)
    assert_consistent(analysis)
    assert "nan" not in str(analysis).split() and analysis.results and analysis.methods

    fresh = rf.check(fit, data, B=40, trees=5, workers=1, threshold=0.4)
    moved = analysis.redecide(0.4)
    assert (moved.headline, moved.results) == (fresh.headline, fresh.results)

    path = rf.repair(fit, data, trees=5, workers=1)
    assert str(path)
    refit = afresh(path.final.model, fit.design.frame.table)
    assert path.final.loglik == pytest.approx(refit.loglik, abs=0.01)
    if analysis.matter is Matter.FINDING and analysis.screen.material[0].advised:
        assert path.final.model != fit.model


@pytest.mark.parametrize("seed", range(32))
def test_an_awkward_design_is_analysed_consistently_unless_it_must_be_refused(seed):
    refusal = (
        pytest.raises(rf.InputError, match=REFUSED[seed]) if seed in REFUSED else nullcontext()
    )
    with warnings.catch_warnings(), refusal:
        warnings.simplefilter("error")
        exercise(seed)
