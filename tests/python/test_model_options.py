import numpy as np
import pandas as pd
import pytest
from cases import mended
from conftest import ROOT
from test_fit import panel

import rfspeccheck as rf
from rfspeccheck.model.spec import Model
from rfspeccheck.settings import Settings

SLEEP = "Reaction ~ Days + (1 | Subject)"


def same_fit(a, b):
    assert a.loglik == pytest.approx(b.loglik, abs=1e-5)
    assert list(a.fixed.values()) == pytest.approx(list(b.fixed.values()), rel=1e-4)
    assert list(a.se.values()) == pytest.approx(list(b.se.values()), rel=1e-3)


def test_an_offset_is_a_known_part_of_the_mean():
    data = panel(1)
    data["known"] = 3 * np.sin(data["x"])
    fit = rf.fit_lmm("y ~ x + offset(known) + (1 | cluster)", data)
    moved = rf.fit_lmm("I(y - known) ~ x + (1 | cluster)", data)
    same_fit(fit, moved)
    np.testing.assert_allclose(fit.fitted(), moved.fitted() + data["known"])
    np.testing.assert_allclose(fit.view.mean, moved.view.mean + data["known"])
    assert fit.effects(robust=True)["x"].se == pytest.approx(moved.effects(robust=True)["x"].se)


def test_the_unit_of_the_weights_moves_only_sigma_and_zero_leaves_a_row_out():
    data = panel(1)
    data["w"] = np.arange(126.0) % 5
    data["big"] = 1e8 * data["w"]
    fit, big = (rf.fit_lmm("y ~ x + (1 | cluster)", data, weights=w) for w in ("w", "big"))
    same_fit(fit, big)
    assert big.sigma == pytest.approx(1e4 * fit.sigma, rel=1e-4)
    assert fit.notes == ["Left out because w is 0: 26 rows."] and fit.n_obs == 100
    scaled = fit.residuals() * np.sqrt(data["w"][fit.rows]) / fit.sigma
    np.testing.assert_allclose(fit.residuals("normalized"), scaled)


def test_leaving_out_is_fitting_the_other_rows(sleepstudy):
    formula = "Reaction ~ poly(Days, 2) + (1 | Subject)"
    fit = rf.fit_lmm(formula, sleepstudy, leave_out_rows=[56], leave_out_clusters=[308.0])
    rest = np.setdiff1d(np.arange(10, 180), 56)
    same_fit(fit, rf.fit_lmm(formula, {name: v[rest] for name, v in sleepstudy.items()}))
    assert fit.rows.tolist() == rest.tolist()
    assert fit.notes == [
        "Left out on request: Subject 308 (10 rows).",
        "Left out on request: 1 row (line 58 of the file).",
    ]
    assert fit.model.leave_out_clusters == ("Subject=308",)
    assert rf.fit_lmm(SLEEP, sleepstudy, leave_out_clusters="Days=0").n_obs == 162


def test_a_model_survives_its_own_record_and_the_settings():
    model = Model.parse(
        "lmer(y ~ arm + offset(o) + (1 | id) + ar1(t) + power(fitted), d, REML = F, weights = w)",
        reference={"arm": 2.0},
        contrasts="sum",
        leave_out_rows=np.array([4, 2, 4]),
        leave_out_clusters=["site=a"],
    )
    assert Model.parse(**model.to_dict()) == model == Settings.of(model.to_dict()).model
    assert str(model) == (
        "y ~ arm + offset(o) + (1 | id), correlation ar1(t), variance power(fitted), weights w, "
        "reference arm=2, sum contrasts, without 2 rows, without 1 cluster"
    )
    assert not model.reml


def test_a_column_named_fitted_is_still_a_column():
    data = panel(1)
    data |= {"y": data["y"] + 50, "fitted": data["visit"] + 1.0}

    def fit(variance):
        return rf.fit_lmm("y ~ x + (1 | cluster)", data, variance=variance)

    same_fit(fit("power(fitted)"), fit("power(visit + 1)"))
    assert fit("power(fitted())").model.variance.on_fitted


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"leave_out_rows": [180]}, "no row 180"),
        ({"leave_out_rows": [-1]}, "counted from 0"),
        ({"leave_out_rows": [1.5]}, "counted from 0"),
        ({"leave_out_rows": np.ones(180, dtype=bool)}, "row numbers"),
        ({"leave_out_rows": range(180)}, "No row remains"),
        ({"leave_out_clusters": ["3080"]}, "no Subject '3080'.*Did you mean '308'"),
        ({"leave_out_clusters": ["Days=12"]}, "no Days '12'"),
        ({"weights": "Day"}, "no column 'Day'"),
        ({"weights": np.ones(180)}, "column's name"),
        ({"reference": {"Days": 1}}, "not a factor"),
        ({"family": "cauchy"}, "family must be"),
        ({"formula": f"{SLEEP} + ar1(Days)", "correlation": "car1(Days)"}, "Keep one"),
        ({"formula": "I(Reaction - 300) ~ Days + (1 | Subject) + power(fitted)"}, "Use exp"),
    ],
)
def test_a_bad_option_is_named(sleepstudy, options, message):
    with pytest.raises(rf.InputError, match=message):
        rf.fit_lmm(**{"formula": SLEEP, "data": sleepstudy} | options)


@pytest.mark.parametrize(
    ("option", "advice"),
    [
        ("correlation", "ar1(Days)"),
        ("correlation", "ar1(order(Days))"),
        ("correlation", "car1(Days)"),
        ("variance", "power(Days + 1)"),
        ("variance", "ident(Days > 4)"),
        ("variance", "power(fitted())"),
        ("variance", "exp(fitted())"),
    ],
)
def test_advice_works_when_typed_into_the_formula(sleepstudy, option, advice):
    typed = rf.fit_lmm(f"{SLEEP} + {advice}", sleepstudy)
    assert typed.model == rf.fit_lmm(SLEEP, sleepstudy, **{option: advice}).model


def test_a_spread_that_follows_the_mean_is_found_and_mended():
    rng, ids = np.random.default_rng(0), np.repeat(np.arange(80), 8)
    data = {name: rng.uniform(-1, 1, len(ids)) for name in "abcd"} | {"id": ids}
    mean = 10 + 2 * sum(data[name] for name in "abcd") + 0.5 * rng.normal(size=80)[ids]
    data["y"] = mean + (mean / 10) ** 2 * rng.normal(size=len(ids))
    path = mended("y ~ a + b + c + d + (1 | id)", data, keep_mean=True)
    assert path.final.model.variance.on_fitted and path.steps[-1].is_mended
    assert path.final.variance_parameters["power"] == pytest.approx(2, abs=0.3)


def test_the_coding_of_a_factor_moves_no_test_and_no_comparison():
    oats = pd.read_csv(ROOT / "examples" / "Oats.csv").iloc[5:]
    formula = "yield ~ Variety * nitro + (1 | Block)"
    plain, summed = (rf.fit_lmm(formula, oats, contrasts=c) for c in ("treatment", "sum"))
    oats["Variety"] = pd.Categorical(oats["Variety"], ordered=True)
    ordered = rf.fit_lmm(formula, oats)
    assert "write ordered(Variety)" in ordered.notes[0]
    polynomial = rf.fit_lmm(formula.replace("Variety", "ordered(Variety)"), oats)
    assert "Variety1" in summed.fixed and "ordered(Variety).L" in polynomial.fixed
    for fit in (summed, ordered, polynomial):
        for ask in (lambda f: f.anova(), lambda f: f.compare("Variety", robust=True)):
            ours, theirs = ([r.pvalue for r in ask(f).values()] for f in (fit, plain))
            assert ours == pytest.approx(theirs, rel=1e-3)


def test_exp_in_the_formula_is_a_predictor_and_says_so(sleepstudy):
    fit = rf.fit_lmm(f"{SLEEP} + exp(Days)", sleepstudy)
    assert "exp(Days)" in fit.fixed and "write varExp(Days)" in fit.notes[0]
    meant = rf.fit_lmm(SLEEP, sleepstudy, variance="exp(Days)")
    assert rf.fit_lmm(f"{SLEEP} + varExp(Days)", sleepstudy).model == meant.model
