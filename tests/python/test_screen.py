import json

import numpy as np
import pytest

import rfspeccheck as rf
from bench.scenarios import CORRECT, FAULTY
from rfspeccheck.analysis import analyse
from rfspeccheck.diagnose.screening.procedure import detects
from rfspeccheck.forest import run
from rfspeccheck.settings import Settings
from rfspeccheck.variants.refits import layout_of

INTERCEPT = "y ~ time + (1 | cluster)"


def screened(data, formula=INTERCEPT, **options):
    return rf.screen(rf.fit_lmm(formula, data), data, **options)


def prepared(make, seed):
    problem = make(np.random.default_rng([31, seed]))
    predictors = problem.pop("predictors", None)
    return rf.fit_lmm(**problem), problem["data"], predictors


def test_correct_models_rarely_raise_an_alarm():
    alarms = {}
    for name, make in CORRECT.items():
        problems = (prepared(make, seed) for seed in range(8))
        samples = (
            layout_of(fit, Settings(predictors=predictors, seed=seed))
            for seed, (fit, _, predictors) in enumerate(problems)
        )
        alarms[name] = sum(run(detects(sample)) for sample in samples)
    # At a true rate of 0.05, each bound fails for fewer than 1 set of seeds in 100.
    assert sum(alarms.values()) <= 12, alarms
    assert max(alarms.values()) <= 3, alarms


@pytest.mark.parametrize(
    ("study", "effect", "kind"),
    [
        ("quadratic", 0.05, "shape"),
        ("slope", 0.15, "slope"),
        ("ar1", 0.6, "serial"),
        ("heteroscedastic", 0.6, "spread"),
    ],
)
def test_each_studys_fault_is_found_and_named_first(study, effect, kind):
    results = [screened(rf.simulate(study, sigma=1, effect=effect, seed=s)) for s in range(5)]
    firsts = [result.findings[0] for result in results if result.findings]
    assert sum(f.kind == kind and f.variables == ["time"] and f.material for f in firsts) >= 4


@pytest.mark.parametrize("name", FAULTY)
def test_forms_that_no_study_has_are_found_and_mended(name):
    kind, make = FAULTY[name]
    results = [rf.screen(*prepared(make, seed)) for seed in range(3)]
    firsts = [
        json.loads(json.dumps(r.findings[0].to_dict(), allow_nan=False))
        for r in results
        if r.findings
    ]
    named = [first for first in firsts if first["kind"] == kind and first["material"]]
    assert len(named) >= 2
    assert min(first["repair"]["delta_bic"] for first in named) < 0
    assert all(first["picture"]["curve"] or first["picture"]["lines"] for first in named)


def test_the_forest_finds_what_no_listed_form_describes():
    rng = np.random.default_rng(0)
    data = {**rf.simulate(clusters=60, sigma=1, effect=0), "a": rng.uniform(-1, 1, 600)}
    inner = (abs(data["time"] - 5) < 2.5, abs(data["a"]) < 0.5)
    data["y"] = data["y"] + 1.5 * (
        inner[0] ^ inner[1]
    )  # No main effect, and no linear interaction.
    first = screened(data, "y ~ time + a + (1 | cluster)").findings[0]
    assert (first.kind, sorted(first.variables), first.material) == ("shape", ["a", "time"], True)


def test_spread_that_differs_between_arms_is_found():
    data = dict(rf.simulate(clusters=30, size=6, sigma=1, effect=0))
    data["arm"] = np.where(data["cluster"] > 15, "drug", "placebo")
    data["y"] = data["y"] + 2 * (data["arm"] == "drug") * np.random.default_rng(0).normal(size=180)
    first = screened(data, "y ~ time + arm + (1 | cluster)").findings[0]
    assert first.repair.model.variance.spell() == "ident(arm)"
    assert first.size == pytest.approx(1 / first.repair.fit.variance_parameters["placebo"], rel=0.1)


@pytest.mark.parametrize("formula", [INTERCEPT, "y ~ time + (time | cluster)"])
def test_row_order_and_cluster_numbers_carry_no_signal(formula):
    data, rng = rf.simulate("slope", effect=0.02, sigma=1), np.random.default_rng(0)
    shuffled = {name: values[np.argsort(data["y"])] for name, values in data.items()}
    shuffled["cluster"] = rng.permutation(21)[shuffled["cluster"].astype(int)]
    assert screened(shuffled, formula).checks == screened(data, formula).checks


def test_a_tiny_departure_on_many_rows_is_small():
    data = rf.simulate(clusters=2000, sigma=3, effect=0.025)
    analysis = run(analyse(data, Settings(INTERCEPT, B=40, trees=5)))
    (finding,) = analysis.screen.findings
    assert (finding.kind, finding.material) == ("shape", False)
    assert finding.size == pytest.approx(0.025**2 * 55.6 / 9, rel=0.5)
    assert "too small" in finding.suggestion
    assert analysis.headline.status == "small"
    assert analysis.redecide(0.001).headline.status == "flag"


def test_checks_that_cannot_run_say_why():
    pairs = screened(rf.simulate(clusters=4, size=2, effect=0))
    assert set(pairs.not_run) == {"slope", "serial", "between", "grouping"}
    assert "at least 6 clusters" in pairs.not_run["between"]
    data = {**rf.simulate("ar1", effect=0.8), "dose": rf.simulate(seed=5)["y"]}
    untimed = screened(data, "y ~ dose + (1 | cluster)", time=False)
    assert untimed.time is None
    assert "serial did not run" in str(untimed)
    assert screened(data, "y ~ dose + (1 | cluster)", time="visit").time == "visit"
    tied = screened({**data, "visit": data["visit"] // 2}, time="visit")
    assert "tied" in tied.not_run["serial"]


def test_one_headline_reconciles_the_two_checks_and_the_rule_is_unaltered(sleepstudy):
    formula = "Reaction ~ Days + (1 | Subject)"
    analysis = run(analyse(sleepstudy, Settings(formula, B=40)))
    alone = rf.spec_check(rf.fit_lmm(formula, sleepstudy), sleepstudy, B=40).to_dict()
    assert alone.items() <= analysis.to_dict().items()
    assert analysis.rule.flagged is False
    assert analysis.headline.status == "flag"
    assert "does not flag this one" in analysis.headline.text
    clear = run(analyse(rf.simulate(effect=0), Settings(INTERCEPT, B=40))).headline
    assert clear.status == "clear"
    assert "does not show that the model is right" in clear.text


def test_an_omitted_trend_is_not_blamed_on_a_random_slope():
    data = dict(rf.simulate("slope", sigma=1, effect=0.15))
    data["y"] = data["y"] + 0.5 * data["time"]
    result = screened(data, "y ~ 1 + (1 | cluster)", formula_rf="~ time")
    first, *others = result.findings
    assert first.kind == "shape"
    assert first.repair.model.text == INTERCEPT
    assert any(f.kind == "slope" and f.repair.delta_bic < first.repair.delta_bic for f in others)
