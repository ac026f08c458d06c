import json

import numpy as np
import pytest
from conftest import ROOT

import rfspeccheck as rf
from bench import scenarios
from rfspeccheck.diagnose.rule.procedure import provisional_flag, published_rule, verdict_alone
from rfspeccheck.diagnose.rule.residuals import from_column, from_fit
from rfspeccheck.forest import run
from rfspeccheck.settings import Settings

INTERCEPT = "y ~ time + (1 | cluster)"
QUICK = {"B": 40, "trees": 100}


def check(data, formula=INTERCEPT, **options):
    return rf.spec_check(rf.fit_lmm(formula, data), data, **QUICK | options)


def verdict(fit, seed):
    return run(verdict_alone(from_fit(fit, Settings()), Settings(B=40, seed=seed)))


def test_chickweight_is_flagged_and_sleepstudy_is_not(sleepstudy):
    chicks = rf.read_table(ROOT / "examples/ChickWeight.csv")
    flagged = check(chicks, "log(weight) ~ Time * factor(Diet) + (Time | Chick)", trees=500)
    assert flagged.flagged is True
    assert flagged.observed == pytest.approx(0.463, abs=0.02)
    assert flagged.predictors == ["Time", "Diet", "Chick"]
    assert max(flagged.importance, key=flagged.importance.get) == "Time"
    cleared = check(sleepstudy, "Reaction ~ Days + (Days | Subject)")
    assert cleared.flagged is False
    assert "does not show that the model is right" in cleared.to_dict()["interpretation"]


def test_the_report_has_the_published_lines():
    result = check(rf.simulate())
    assert str(result).splitlines()[:7] == [
        "RandomForestSpecCheck: Random Forest Model Specification Diagnostic for LMMs",
        "",
        "Practical threshold:                        0.05",
        f"Observed R-squared:                         {result.observed:.3f}",
        f"Permutation mean R-squared and 95% CI:     {result.null_mean:.3f} "
        f"({result.lower:.3f}, {result.upper:.3f})",
        "",
        "Result: Model likely misspecified",
    ]
    assert result.upper == np.percentile(result.null, 97.5)
    assert result.pvalue == 1 / 41
    assert json.loads(json.dumps(result.to_dict(), allow_nan=False))["null"] == result.null.tolist()
    assert result.redecide(0.9).flagged is False


def test_one_seed_gives_one_answer_on_any_workers_and_in_any_row_order():
    data = rf.simulate(effect=0.1)
    table = {**data, "e": rf.fit_lmm(INTERCEPT, data).residuals(), "time": data["time"].round()}
    order = np.random.default_rng(0).permutation(200)

    def answer(table, **options):
        return rf.residual_check(
            table, "e", "cluster", "~ time + cluster", errors="independent", **QUICK | options
        ).to_dict()

    expected = answer(table, workers=1)
    assert answer(table, workers=4) == expected
    assert answer({name: values[order] for name, values in table.items()}) == expected
    assert answer(table, B=60)["null"][:40] == expected["null"]
    assert answer(table, seed=2)["null"] != expected["null"]


def numbered_by_first_response(seed, effect):
    return scenarios.sorted_ids(np.random.default_rng(seed), effect)["data"]


def test_the_order_of_the_ids_does_not_flag_a_correct_model():
    flags = [verdict(rf.fit_lmm(INTERCEPT, numbered_by_first_response(s, 0)), s) for s in range(20)]
    assert np.mean(flags) <= 0.05
    results = [check(numbered_by_first_response(seed, 0), trees=300) for seed in range(3)]
    withdrawn = next(result for result in results if result.withdrawn)
    assert withdrawn.observed > 0.05
    assert "order of the ids predicts" in withdrawn.to_dict()["interpretation"]
    assert "No strong evidence" in str(withdrawn)


def test_a_true_curve_is_flagged_whatever_the_order_of_the_ids():
    assert all(
        verdict(rf.fit_lmm(INTERCEPT, numbered_by_first_response(s, 0.3)), s) for s in range(3)
    )


@pytest.mark.parametrize(
    "make", [lambda rng: scenarios.autoregressive(rng, 0.8), scenarios.variance_function]
)
def test_normalized_residuals_clear_a_correct_error_structure(make):
    fits = [rf.fit_lmm(**make(np.random.default_rng(seed))) for seed in range(20)]
    assert from_fit(fits[0], Settings()).kind == "normalized"
    assert np.mean([verdict(fit, seed) for seed, fit in enumerate(fits)]) <= 0.05


@pytest.mark.parametrize("threshold", [0, 0.05])
def test_skipping_permutations_changes_no_verdict(threshold):
    samples = [
        rf.simulate(clusters=10, size=5, sigma=2, effect=0.04 * s, seed=s) for s in range(10)
    ]
    samples += [numbered_by_first_response(seed, 0) for seed in range(3)]
    # Cluster means left in the residuals put the null itself above the threshold.
    tables = [{**d, "e": rf.fit_lmm(INTERCEPT, d).residuals()} for d in samples]
    tables += [{**t, "e": t["e"] + t["cluster"]} for t in tables[:3]]
    results = []
    for seed, table in enumerate(tables):
        roles = {"residual": "e", "cluster": "cluster", "predictors": "~ time + cluster"}
        residuals = from_column(rf.as_table(table), Settings(**roles, errors="independent"))
        options = Settings(B=60, trees=200, seed=seed, threshold=threshold)
        results.append(run(published_rule(residuals, options)))
        assert run(verdict_alone(residuals, options)) == results[-1].flagged
    outcomes = {(r.observed > threshold, r.observed > r.upper, r.flagged) for r in results}
    assert outcomes >= {
        (False, False, False),
        (True, False, False),
        (True, True, False),
        (True, True, True),
    }


def test_a_provisional_verdict_waits_until_it_is_all_but_certain():
    null, no_guard = np.random.default_rng(0).normal(-0.1, 0.02, 12), np.empty(0)
    assert provisional_flag(0.04, null[:0], no_guard, 0.05) is False
    assert provisional_flag(0.3, null[:5], no_guard, 0.05) is None
    assert provisional_flag(0.3, null, no_guard, 0.05) is True
    assert provisional_flag(0.3, null + 0.35, no_guard, 0.05) is None
    assert provisional_flag(0.3, null, np.full(19, -0.1), 0.05) is False


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"formula_rf": "~ tmie"}, "Did you mean 'time'"),
        ({"formula_rf": "~ time + log(y + 99)"}, "y is the response"),
        ({"formula_rf": "~ cluster"}, "No predictor varies within"),
        ({"formula_rf": "~ log(visit - 1)"}, "infinite"),
        ({"B": 20}, "too few for a 97.5th percentile"),
        ({"B": "many"}, "B must be a whole number"),
        ({"threshold": 5}, "threshold must be"),
        ({"seed": -1}, "seed must be"),
        ({"cluster": "visit"}, "not one of the model's grouping factors"),
        ({"engine": "ranger"}, "engine must be"),
    ],
)
def test_bad_settings_are_named(options, message):
    with pytest.raises(rf.InputError, match=message):
        check(rf.simulate(), **options)


def test_other_data_than_the_fits_is_refused():
    data = rf.simulate()
    fit = rf.fit_lmm(INTERCEPT, data)
    with pytest.raises(rf.InputError, match="not the data that the model was fitted to"):
        rf.spec_check(fit, {name: values[::-1] for name, values in data.items()})
    assert rf.spec_check(fit, dict(data), **QUICK).observed == check(data).observed


def test_rows_that_lack_a_forest_predictor_are_left_out_with_a_note():
    data = {**rf.simulate(), "extra": [np.nan] * 5 + list(range(195))}
    result = check(data, formula_rf=["time", "extra"])
    assert result.n_obs == 195
    assert "leaves out 5 of the rows" in str(result)


def test_bare_residuals_must_say_what_they_are():
    data = rf.simulate()
    with pytest.raises(TypeError, match="errors"):
        rf.residual_check(data, "y", "cluster", "~ time")
    with pytest.raises(rf.InputError, match="get no verdict"):
        rf.residual_check(data, "y", "cluster", "~ time", errors="raw")
    result = rf.residual_check(data, "y", "cluster", "~ time", errors="normalized", **QUICK)
    assert "published rule alone" in str(result)
