import csv

import numpy as np
import pytest
from conftest import ROOT

import rfspeccheck as rf
from rfspeccheck.present.code import python_code, r_code
from rfspeccheck.simulation.generators import FORMULA, PREDICTORS, STUDIES

QUICK = {"B": 40, "trees": 30}


def repaired(formula, data, **options):
    return rf.repair(rf.fit_lmm(formula, data), data, **QUICK | options)


def test_sleepstudy_gets_the_repair_that_bic_prefers(sleepstudy):
    formula = "Reaction ~ Days + (1 | Subject)"
    path = repaired(formula, sleepstudy)
    plain = rf.fit_lmm(formula, sleepstudy, reml=False).bic
    serial = rf.fit_lmm(formula, sleepstudy, reml=False, correlation="ar1(Days)").bic
    slope = rf.fit_lmm("Reaction ~ Days + (Days | Subject)", sleepstudy, reml=False).bic
    first = path.steps[0]
    assert serial < slope and first.kind == "serial"
    assert first.delta_bic == pytest.approx(serial - plain, abs=1e-3)
    assert first.alternatives[0].delta_bic == pytest.approx(slope - plain, abs=1e-3)
    days = path.changes[1]
    assert days.after.se > 1.4 * days.before.se
    assert "Every verdict at the 5% level stands" in path.conclusion
    assert not path.steps[-1].screen.material
    assert str(path).count("exploratory") == 1
    assert path.final.reml


def test_a_log_response_is_compared_with_its_jacobian():
    data = dict(rf.simulate(sigma=0.5, effect=0))
    data["y"] = np.exp(data["y"] / 2)
    path, tiny = (
        repaired("y ~ time + (1 | cluster)", {**data, "y": data["y"] * unit}) for unit in (1, 1e-6)
    )
    assert path.final.formula == "log(y) ~ time + (1 | cluster)"
    assert path.steps[0].delta_bic == pytest.approx(tiny.steps[0].delta_bic, abs=1e-3)
    assert all(change.after is None for change in path.changes)


def test_an_omitted_confounder_moves_a_conclusion_on_the_same_rows():
    rng, data = np.random.default_rng(0), dict(rf.simulate(sigma=1, effect=0))
    data["w"] = rng.normal(size=200)
    data |= {"x": data["w"] + rng.normal(size=200), "y": data["y"] + 2 * data["w"]}
    data["w"][:10] = np.nan
    path = repaired("y ~ time + x + (1 | cluster)", data, formula_rf="~ time + x + w")
    assert path.final.formula == "y ~ time + x + w + (1 | cluster)"
    assert path.start.fit.n_obs == path.final.n_obs == 190
    assert "x is no longer distinguishable from zero" in path.conclusion


def test_a_sound_model_is_left_alone():
    path = repaired("y ~ time + (1 | cluster)", rf.simulate(effect=0))
    assert path.steps == []
    assert path.final is path.start.fit


AWKWARD = {
    "weight": 'a"); quit("',
    "Time": "größe `t`\\",
    "Chick": "<img src=x>",
    "Diet": "function",
}
MODELS = [
    {"formula": "{weight} ~ ns({Time}, 4) + factor({Diet}) + ({Time} || {Chick})"},
    {
        "formula": "{weight} ~ I({Time} > 9) + ave({Time}, {Chick}) + (1 | {Diet}/{Chick})",
        "reml": False,
    },
    {
        "formula": "log({weight}) ~ {Time} + (1 | {Chick})",
        "correlation": "ar1(order({Time}))",
        "variance": "ident({Time} > 9)",
    },
    {
        "formula": "{weight} ~ {Time} + ({Time} || {Diet}/{Chick})",
        "variance": "exp(({Time} - 3)^2)",
    },
    {"formula": "log({weight}) ~ 1 + (1 | {Chick}) + (1 | {Time})", "correlation": "car1({Time})"},
]


def test_the_generated_python_and_r_fit_the_same_model(tmp_path, monkeypatch, run_r):
    monkeypatch.chdir(tmp_path)
    header, *rows = csv.reader((ROOT / "examples/ChickWeight.csv").read_text().splitlines())
    rows[5][0] = ""
    with (tmp_path / "data.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([[AWKWARD[name] for name in header], *rows[::-1]])
    data, names = rf.read_table("data.csv"), {k: rf.formula.quote(v) for k, v in AWKWARD.items()}
    specs = [
        {k: v.format(**names) if isinstance(v, str) else v for k, v in m.items()} for m in MODELS
    ]
    fits = [rf.fit_lmm(data=data, **spec) for spec in specs]
    for fit in fits:
        exec(python_code(fit), scope := {})
        assert scope["fit"].loglik == fit.loglik
    script = "".join(f"{r_code(fit)}answer <- c(answer, logLik(fit))\n" for fit in fits)
    assert run_r(f"answer <- c()\n{script}") == pytest.approx([f.loglik for f in fits], abs=0.01)


def test_material_findings_come_first_and_only_they_are_mended(shared):
    data = rf.read_table(shared / "reference/data/framingham.csv")
    data = {name: values[:6000] for name, values in data.items()}
    path = repaired("cholesterol ~ time + age + sex + (1 | id)", data, trees=2, max_steps=1)
    material = [finding.material for finding in path.start.screen.findings]
    assert material == sorted(material, reverse=True) and not all(material)
    assert path.start.analysis.scale.repair.delta_bic < path.steps[0].delta_bic
    assert path.steps[0].kind == path.start.screen.material[0].kind == "slope"


def as_in_the_panel(study, seed):
    data = rf.simulate(study, sigma=STUDIES[study].sigma, effect=STUDIES[study].effect, seed=seed)
    return rf.screen(rf.fit_lmm(FORMULA, data), data, PREDICTORS, workers=1).findings


@pytest.mark.parametrize(
    ("study", "kind"),
    [("quadratic", "shape"), ("slope", "slope"), ("ar1", "serial"), ("heteroscedastic", "spread")],
)
def test_the_panel_names_its_planted_fault_first_and_keeps_the_intercept(study, kind):
    first = [found[0] for seed in range(30) if (found := as_in_the_panel(study, seed))]
    assert sum(finding.kind == kind for finding in first) >= 0.9 * len(first) > 20
    for repair in filter(None, (finding.advised for finding in first)):
        assert any(term.effects.intercept for term in repair.model.formula.random)


@pytest.mark.parametrize(
    ("study", "seed", "kind"),
    [
        *(("ar1", seed, "serial") for seed in (5, 6, 11, 77)),
        ("slope", 0, "slope"),
        ("heteroscedastic", 6, "spread"),
    ],
)
def test_a_repair_may_take_a_variance_that_stood_in_for_the_fault_to_zero(study, seed, kind):
    first = as_in_the_panel(study, seed)[0]
    assert first.kind == kind and first.advised


def test_a_repair_whose_own_effect_is_singular_is_not_supported():
    rng = np.random.default_rng(0)
    data = {"cluster": np.repeat(np.arange(20), 10), "arm": np.tile(["a", "b"], 100)}
    level = 3 * np.repeat(rng.normal(size=20), 10)
    noise = rng.normal(size=(20, 5, 2))
    data["y"] = level * (1 + (data["arm"] == "b")) + (noise - noise.mean(1, keepdims=True)).ravel()
    findings = rf.screen(rf.fit_lmm("y ~ arm + (1 | cluster)", data), data, workers=1).findings
    slope = next(finding for finding in findings if finding.kind == "slope")
    assert slope.repair.delta_bic < 0 and slope.repair.singular and not slope.advised
