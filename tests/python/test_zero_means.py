"""The means of a model whose zeros have a formula move both of its predictors."""

import numpy as np
import pytest
from cases import example
from conftest import ROOT
from reference import load_cases

import rfspeccheck as rf
from rfspeccheck.present.model_table import model_table


def trial(clusters=400, seed=0, clustered_zeros=False):
    """The treated have more zeros, and so a lower mean, but higher counts when they have any."""
    rng, cluster = np.random.default_rng(seed), np.repeat(np.arange(clusters), 6)
    treated, x = cluster % 2, rng.normal(size=len(cluster))
    count = rng.poisson(np.exp(1.5 + 0.4 * treated + 0.3 * rng.normal(size=clusters)[cluster]))
    luck = rng.logistic(size=len(cluster))
    y = count * ((luck[cluster] if clustered_zeros else luck) > -2 + 2.5 * treated + 0.7 * x)
    return {"y": y, "arm": np.where(treated, "b", "a"), "x": x, "id": cluster}


def fitted(data, formula="y ~ arm + (1 | id)", family="poisson", zeros="hurdle"):
    return rf.fit_glmm(formula, data, family, zeros=zeros, zero_formula="~ arm + x")


@pytest.mark.parametrize("zeros", ["hurdle", "inflated"])
@pytest.mark.parametrize("family", ["poisson", "negative_binomial"])
def test_means_and_their_difference_are_the_datas_own(family, zeros):
    fit = fitted(data := trial(), family=family, zeros=zeros)
    raw = [data["y"][data["arm"] == arm].mean() for arm in "ab"]
    means = fit.means("arm", scale="population").values()
    assert [mean.estimate for mean in means] == pytest.approx(raw, rel=0.03)
    difference = fit.compare("arm", scale="population")["b - a"]
    assert difference.estimate == pytest.approx(raw[1] - raw[0], abs=difference.se)
    assert fit.compare("arm", scale="response")["b - a"].upper < 0 < fit.fixed["armb"]


@pytest.mark.parametrize(
    "case", load_cases(ROOT / "tests/answers", "zero_means"), ids=lambda case: case["formula"]
)
def test_a_typical_clusters_means_are_those_of_glmmtmb_and_emmeans(case):
    data = example("Salamanders")
    fit = rf.fit_glmm(case["formula"], data, case["family"], quadrature=1, **case["options"])
    means = fit.means("mined", scale="response").values()
    for expected in (case["estimate"], case.get("by_emmeans", case["estimate"])):
        assert [mean.estimate for mean in means] == pytest.approx(expected, rel=0.002)
    assert [mean.se for mean in means] == pytest.approx(case["se"], rel=0.01)


def test_a_column_that_only_the_zeros_have_can_be_asked_about():
    fit = fitted(trial(60), "y ~ 1 + (1 | id)")
    assert fit.compare("arm", scale="population")["b - a"].upper < 0
    low, high = fit.means("x", at={"x": [-1, 1]}, scale="population").values()
    assert low.estimate > high.upper
    with pytest.raises(rf.InputError, match="only in the formula for the zeros"):
        fit.compare("arm")


def test_an_interval_is_not_held_up_by_the_hurdle():
    data = trial(60)
    data["y"] = np.minimum(data["y"], 1 + (np.arange(360) % 15 == 0))
    for mean in fitted(data).means("arm", scale="population").values():
        assert (mean.upper - mean.lower) / mean.se == pytest.approx(3.92, rel=0.05)


def test_robust_errors_see_zeros_that_cluster():
    fit = fitted(data := trial(clustered_zeros=True))
    by_cluster = data["y"].reshape(-1, 2, 6).mean(axis=2)
    raw = (by_cluster.var(axis=0, ddof=1).sum() / len(by_cluster)) ** 0.5
    own, robust = (fit.compare("arm", robust=way, scale="population") for way in (False, True))
    assert robust["b - a"].se == pytest.approx(raw, rel=0.1) and own["b - a"].se < 0.8 * raw


def test_the_table_names_each_part_with_its_scale():
    counts, zeros, *_ = model_table(fitted(trial(60))).parts
    assert counts.title == "Fixed effects on the counts’ own part (rate ratio)"
    assert zeros.title == "Zeros, in log odds"
    assert [row.label for row in zeros.rows] == ["Intercept", "arm b", "x"]


@pytest.mark.parametrize(
    ("link", "unit"), [("logit", "log odds"), ("probit", "SDs of the latent error")]
)
def test_thresholds_do_not_stand_under_a_ratio(link, unit):
    fit = rf.fit_glmm("rating ~ temp + (1 | judge)", example("wine"), "ordinal", link=link)
    table = model_table(fit)
    assert table.heads[1] == "Estimate" and table.parts[1].title == f"Thresholds, in {unit}"
    assert ("odds ratio" in table.parts[0].title) == (link == "logit")
    assert "intercept" not in " ".join(table.notes)
