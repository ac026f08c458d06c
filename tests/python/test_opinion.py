"""The second opinion's Python, with the real statsmodels and scikit-learn."""

import json
import sys

import numpy as np
import pytest
from conftest import ROOT
from reference import load_cases

from rfspeccheck.analysis import analyse
from rfspeccheck.browser import opinion as operations
from rfspeccheck.browser.opinion.case import write_case
from rfspeccheck.browser.opinion.peers import compare, judge
from rfspeccheck.fit.fitting import fit_model
from rfspeccheck.forest import Grower, run
from rfspeccheck.settings import Settings
from rfspeccheck.steps import Progress
from rfspeccheck.table import read_table

SLEEP = read_table(ROOT / "examples" / "sleepstudy.csv")
SLOPE = "Reaction ~ Days + (Days | Subject)"


def opinion(table, formula, observed=0.0, trees=2, **settings):
    given = Settings(formula, trees=trees, **settings)
    case = write_case(fit_model(given.model, table), given)
    return json.loads(compare(case, observed, lambda stage: None))


def test_both_peers_agree_with_us_on_sleepstudy():
    observed = run(analyse(SLEEP, Settings(SLOPE, B=40, screen=False))).rule.observed
    fit, forest = opinion(SLEEP, SLOPE, observed, trees=500)
    assert [row[0] for row in fit["rows"]] == [
        "Log-likelihood",
        "Residual SD",
        "(Intercept)",
        "Days",
    ]
    for _, ours, theirs in fit["rows"]:
        assert theirs == pytest.approx(ours, rel=1e-3)
    assert "agree" in fit["note"]
    assert forest["rows"] == [["Observed R²", observed, pytest.approx(observed, abs=0.03)]]


@pytest.mark.parametrize(
    "name",
    [
        "sleep_slope_ml",
        "sleep_uncorrelated",
        "orthodont_rank_deficient",
        "dietox_missing_predictor",
        "pixel_two_terms",
        "penicillin_crossed",
    ],
)
def test_statsmodels_gets_the_model_that_lme4_fitted(shared, name):
    case = next(case for case in load_cases(shared / "reference") if case["name"] == name)
    table = read_table(shared / "reference" / case["data"])
    fit, _ = opinion(table, case["formula"], reml=case["reml"])
    assert fit["rows"][0][2] == pytest.approx(case["loglik"], abs=0.01)


def test_a_model_beyond_statsmodels_still_gets_the_forest():
    fit, forest = opinion(SLEEP, SLOPE, correlation="ar1(Days)")
    assert (fit["rows"], len(forest["rows"])) == ([], 1)
    assert "no correlation structures" in fit["note"]


def test_counts_are_not_compared_with_a_linear_fit():
    epil = read_table(ROOT / "examples" / "epil.csv")
    fit, forest = opinion(epil, "y ~ period + (1 | subject)", family="poisson")
    assert (fit["rows"], len(forest["rows"])) == ([], 1)
    assert "linear models" in fit["note"]


def test_an_offset_reaches_statsmodels():
    assert "agree" in opinion(SLEEP, f"{SLOPE} + offset(Days^2)")[0]["note"]


def test_a_large_crossed_model_is_declined(shared):
    table = read_table(shared / "reference/data/ScotsSec.csv")
    fit, _ = opinion(table, "attain ~ verbal + (1 | primary) + (1 | second)")
    assert "too slow" in fit["note"]


def test_one_peers_failure_leaves_the_other(monkeypatch):
    monkeypatch.setitem(sys.modules, "sklearn.tree", None)
    fit, forest = opinion(SLEEP, SLOPE)
    assert "agree" in fit["note"]
    assert forest["note"].startswith("scikit-learn failed")


def test_the_panels_case_is_its_simulated_data():
    case = operations.write({"simulation": {"clusters": 12, "size": 5}}, {"trees": 2})
    assert len(json.loads(case)["forest"]["y"]) == 60
    assert "agree" in json.loads(compare(case, 0.0, lambda stage: None))[0]["note"]


def test_a_disagreement_says_which_fit_to_doubt():
    assert "our fit may have missed" in judge(-100.0, -99.0)
    for theirs in (-101.0, float("nan"), float("inf")):
        assert "statsmodels did not reach" in judge(-100.0, theirs)


def test_numpy_is_given_only_counts_that_fit_a_32_bit_index(monkeypatch):
    """Pyodide's own numpy refuses to cast other counts, such as unsigned ones."""
    repeat = np.repeat

    def strict(values, counts, **options):
        assert np.asarray(counts).dtype == np.intp
        return repeat(values, counts, **options)

    monkeypatch.setattr(np, "repeat", strict)
    run(Grower(2, "sklearn").scores(np.eye(9), np.eye(9)[:1], (1,), Progress("forest")))
