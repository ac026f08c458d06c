"""What must hold of any analysis, on small and awkward designs with models of every kind."""

import warnings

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
        if checked := conclusion.checked:
            fitted = conclusion.fitted
            assert checked.upper - checked.lower >= (fitted.upper - fitted.lower) * (1 - 1e-9)


def exercise(seed):
    formula, data, options = awkward(seed)
    try:
        fit = rf.fit_lmm(formula, data, **options)
        assert str(fit)
        analysis = rf.check(fit, data, B=40, trees=5, workers=1)
    except rf.InputError:
        return False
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
    return True


@pytest.mark.parametrize("seed", range(32))
def test_an_awkward_design_is_refused_clearly_or_analysed_consistently(seed):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        exercise(seed)


def test_most_awkward_designs_are_fitted():
    fitted = 0
    for formula, data, options in map(awkward, range(32)):
        try:
            fitted += rf.fit_lmm(formula, data, **options).converged
        except rf.InputError:
            continue
    assert fitted >= 20
