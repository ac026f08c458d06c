"""Wild values, a forgotten level and the wrong scale."""

import numpy as np
import pytest
from cases import SLEEP, checked, example, mended, reference, scaled

import rfspeccheck as rf
from bench.designs import sites
from bench.error_rates import alarm_and_flag
from bench.scenarios import plain, slopes
from rfspeccheck.diagnose.unusual.search import find_unusual
from rfspeccheck.settings import Settings
from rfspeccheck.variants.refits import Variants, layout_of

SPLIT_PLOT = "yield ~ Variety * factor(nitro) + (1 | Block)"
EXAMPLES = {
    "sleepstudy": "Reaction ~ Days + (1 | Subject)",
    "ChickWeight": "log(weight) ~ Time * factor(Diet) + (Time | Chick)",
    "dietox": "Weight ~ Time + Feed + Cu + (1 | Pig)",
    "Oats": "yield ~ Variety * factor(nitro) + (1 | Block)",
}


def slip_is_named(name, row):
    """Whether this row is named, once its response is multiplied by ten."""
    table, formula = example(name), EXAMPLES[name]
    response = formula.split()[0].removeprefix("log(").removesuffix(")")
    fit = rf.fit_lmm(formula, scaled(table, response, [row], 10))
    return row in find_unusual(layout_of(fit, Settings()), Variants(fit)).rows


def kinds(analysis):
    return {finding.kind for finding in analysis.screen.material}


def test_a_slip_is_named_and_hides_no_fault(sleepstudy):
    analysis = checked(SLEEP, scaled(sleepstudy, "Reaction", [57], 10))
    assert analysis.unusual.rows == [57] and analysis.headline.status == "flag"
    assert "line 59" in analysis.headline.text
    assert {"slope", "serial"} <= kinds(analysis)
    (without,) = analysis.conclusions["Days"].tried("slip")
    clean = rf.fit_lmm(SLEEP, sleepstudy, leave_out_rows=[57])
    assert without.result.estimate == pytest.approx(clean.fixed["Days"])
    assert without.result.se == pytest.approx(clean.effects(robust=True)["Days"].se)
    assert analysis.fit.n_obs == 180 and "line 59" in analysis.methods


@pytest.mark.parametrize("name", EXAMPLES)
def test_a_tenfold_slip_is_named_wherever_it_is(name):
    rows = rf.fit_lmm(EXAMPLES[name], example(name)).rows
    assert all(slip_is_named(name, row) for row in rows[:: len(rows) // 9].tolist())


def test_several_slips_do_not_mask_each_other(sleepstudy):
    rows = [3, 4, 5, 60, 61, 99, 140, 177]
    assert checked(SLEEP, scaled(sleepstudy, "Reaction", rows, 10)).unusual.rows == rows


def test_a_slip_in_a_predictor_is_named(sleepstudy):
    analysis = checked(SLEEP, scaled(sleepstudy, "Days", [18], 10))
    assert analysis.unusual.rows == [18] and "Days is 80" in analysis.headline.text


def test_a_subject_in_seconds_is_named_and_can_be_left_out(sleepstudy):
    data = scaled(sleepstudy, "Reaction", sleepstudy["Subject"] == 331, 0.001)
    analysis = checked(SLEEP, data)
    assert analysis.unusual.clusters == ["331"] and analysis.headline.status == "flag"
    again = checked(SLEEP, data, analysis.headline.actions[0].settings)
    assert again.fit.n_obs == 170 and not again.unusual.is_gross and "331" in again.methods


def test_a_cluster_that_merely_lies_near_zero_is_not_in_other_units():
    data = plain(np.random.default_rng(0))["data"]
    own = data["cluster"] == 0
    data["y"][own] = 0.3 + np.random.default_rng(1).normal(size=10) / 2
    assert not checked("y ~ time + (1 | cluster)", data).unusual.gross_clusters


def test_one_far_point_is_blamed_and_not_the_spread():
    for seed in range(8):
        problem = slopes(np.random.default_rng(seed))
        problem["data"]["y"][7 + 23 * seed] += 15
        analysis = checked(problem["formula"], problem["data"])
        assert analysis.unusual.rows == [7 + 23 * seed] and "spread" not in kinds(analysis)


def test_heavy_tails_are_described_as_tails():
    problem = plain(np.random.default_rng(0), "t3", clusters=100)
    analysis = checked(problem["formula"], problem["data"])
    assert not analysis.unusual.is_gross and len(analysis.unusual.tails)
    assert analysis.headline.status != "flag" and "tails" in str(analysis.unusual)


def test_forgotten_items_are_found(shared):
    formula = "log(rt) ~ stimulus * frequency + (stimulus | id)"
    found = checked(formula, reference(shared, "lexical")).screen.findings[0]
    assert (found.kind, found.variables, found.material) == ("grouping", ["item"], True)
    assert "(1 | item)" in str(found.repair.model)


def test_a_split_plot_is_found_and_mended():
    analysis = checked(SPLIT_PLOT, example("Oats"))
    variety = analysis.conclusions.terms["Variety"]
    assert variety.fitted.pvalue == pytest.approx(0.037, abs=0.001)
    assert variety.checked.pvalue == pytest.approx(0.272, abs=0.002)
    assert variety.status == "changes"
    assert mended(SPLIT_PLOT, example("Oats")).final.formula.endswith("(1 | Block:Variety)")


def test_a_column_made_from_the_response_is_never_proposed(sleepstudy):
    bands = np.searchsorted(np.linspace(200, 450, 9), sleepstudy["Reaction"])
    data = {**sleepstudy, "band": bands, "grade": np.array([f"g{band}" for band in bands])}
    assert "grouping" not in {f.kind for f in checked(SLEEP, data).screen.findings}


@pytest.mark.parametrize(
    ("name", "codes"),
    [
        ("schoolid", lambda k: 2020 + 20 * k),
        ("surgery", lambda k: 101 + k),
        ("v7", lambda k: 7 + 13 * k**2),
    ],
)
def test_whole_groups_that_share_the_arm_count_under_any_name_or_numbers(name, codes):
    problem = sites(np.random.default_rng(4))
    data = problem["data"]
    data[name] = codes(data.pop("site"))
    assert name in checked(problem["formula"], data).conclusions["arm"].basis
    assert name not in checked(problem["formula"], data, groups=[]).conclusions["arm"].basis


def test_an_unused_column_with_gaps_drops_no_rows():
    problem = sites(np.random.default_rng(4))
    data = problem["data"]
    data["site"] = np.where(data["id"] % 20 == 0, np.nan, data["site"])
    analysis = checked(problem["formula"], data)
    assert analysis.screen.n_obs == 240 and analysis.conclusions["arm"].checked.df < 15


def test_skewed_times_need_their_log(shared):
    formula = "rt ~ stimulus * frequency + (stimulus | id) + (1 | item)"
    analysis = checked(formula, reference(shared, "lexical"))
    assert analysis.headline.title == "The response needs another scale"
    assert "log(rt)" in str(analysis.scale.repair.model)
    assert analysis.scale.repair.delta_bic < -2000


def test_a_transform_is_scored_with_its_jacobian():
    data = plain(np.random.default_rng(0))["data"]
    data["y"] = np.exp(data["y"] / 3)
    repair = checked("y ~ time + (1 | cluster)", data).scale.repair
    raw, logged = (
        rf.fit_lmm(f"{y} ~ time + (1 | cluster)", data, reml=False) for y in ("y", "log(y)")
    )
    expected = logged.bic + 2 * np.log(data["y"]).sum() - raw.bic
    assert "log(y)" in str(repair.model) and repair.delta_bic == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize(
    ("respond", "kind", "title"),
    [
        (lambda y, rng: 1.0 * (y > 4.5), "binary", "This is a yes/no response"),
        (lambda y, rng: rng.poisson(np.exp(y / 2 - 2)), "count", "This is a count response"),
        (lambda y, rng: np.maximum(y, 3.5), "floor", None),
        (lambda y, rng: np.clip(np.round(y), 1, 7), "bounded", None),
    ],
)
def test_the_kind_of_response_is_recognised(respond, kind, title):
    rng = np.random.default_rng(0)
    data = plain(rng)["data"]
    data["y"] = respond(data["y"], rng)
    analysis = checked("y ~ time + (1 | cluster)", data)
    assert analysis.scale.kind.name == kind and analysis.headline.status != "clear"
    if title:
        assert (analysis.headline.status, analysis.headline.title) == ("flag", title)
        assert not mended("y ~ time + (1 | cluster)", data).steps


def test_real_counts_and_yes_no_responses_are_flags(shared):
    seizures = checked("y ~ period + trt + (1 | subject)", reference(shared, "epil"))
    assert seizures.headline.title == "This is a count response"
    data = reference(shared, "respiratory")
    data = {**data, "good": 1.0 * (data["status"] == "good")}
    status = checked("good ~ month + treatment + (1 | subject)", data)
    assert status.headline.title == "This is a yes/no response"


def test_useless_labels_rarely_cause_a_flag():
    assert sum(alarm_and_flag("ten useless label columns", i)[1] for i in range(30)) <= 4


def test_a_score_that_stays_far_below_100_is_not_taken_for_a_percentage():
    assert checked("bdi ~ treatment + (1 | subject)", example("BtheB")).scale.kind is None


@pytest.mark.filterwarnings("error")
def test_a_factor_that_is_the_time_has_no_slopes_over_it():
    formula = "Reaction ~ Days + (1 | Subject) + (1 | Days)"
    unusual = checked(formula, example("sleepstudy"), time="Days").unusual
    assert not [c for c in unusual.odd_clusters if c.factor == "Days" and "slope" in c.how]
