"""The model that is suggested for each design, on data whose design is known."""

import itertools

import numpy as np
import pandas as pd
import pytest

import rfspeccheck as rf
from rfspeccheck.browser.upload import Upload
from rfspeccheck.browser.workbench.plan import plan


def grid(**sizes):
    cells = itertools.product(*(range(1, size + 1) for size in sizes.values()))
    return pd.DataFrame(cells, columns=list(sizes))


def effect(rng, *labels, sd=1.0):
    codes = pd.MultiIndex.from_arrays(labels).factorize()[0]
    return rng.normal(0, sd, codes.max() + 1)[codes]


def with_y(d, rng, mean):
    return d.assign(y=(mean + rng.normal(size=len(d))).round(3))


def arms(rng, units):
    """Half of the units get each, by chance."""
    return np.array(["Active", "Placebo"])[rng.permutation(units.max())[units - 1] % 2]


def trial(rng):
    d = grid(id=60, week=4)
    d["arm"] = arms(rng, d.id)
    return with_y(d, rng, effect(rng, d.id, sd=2) + d.week)


def trial_with_baseline(rng):
    d = trial(rng)
    return d.assign(baseline=(d.groupby("id").y.transform("mean") + effect(rng, d.id)).round(2))


def trial_in_sites(rng):
    d = trial(rng)
    d["site"] = [f"S{k % 6}" for k in d.id]
    return d.assign(y=d.y + effect(rng, d.site))


def trial_of_change(rng):
    d = trial_with_baseline(rng)
    return d.assign(y=d.y - 2 * d.baseline)


def cluster_trial(rng):
    d = grid(school=20, seat=25).sample(frac=0.8, random_state=1).drop(columns="seat")
    d = d.assign(arm=arms(rng, d.school), pre=rng.normal(size=len(d)).round(2))
    return with_y(d, rng, effect(rng, d.school) + d.pre)


def wedge(rng):
    d = grid(site=12, period=5, seat=6).drop(columns="seat")
    d["on"] = (d.period > 1 + d.site % 4) * 1
    return with_y(d, rng, effect(rng, d.site) + d.period / 2)


def cohort_wedge(rng):
    d = grid(id=72, period=5)
    d["site"] = [f"S{k % 12}" for k in d.id]
    d["on"] = (d.period > 1 + d.id % 12 % 4) * 1
    return with_y(d, rng, effect(rng, d.site) + effect(rng, d.id) + d.period / 2)


def crossover(rng):
    d = grid(id=24, period=3)
    d["drug"] = np.array(list("ABC"))[(d.id + d.period) % 3]
    return with_y(d, rng, effect(rng, d.id, sd=2) + 2 * d.period)


def subjects_by_items(rng):
    d = grid(subject=30, item=16)
    d["cond"] = np.array(["related", "unrelated"])[(d.subject + d.item) % 2]
    d["item"] = [f"w{chr(96 + k)}" for k in d.item]
    return with_y(d, rng, effect(rng, d.subject) + effect(rng, d.item))


def diary(rng):
    d = grid(id=25, day=28)
    d["stress"] = (effect(rng, d.id) + rng.normal(size=len(d))).round(2)
    drift = rng.normal(0, 0.4, (25, 28)).cumsum(axis=1).ravel()
    return with_y(d, rng, effect(rng, d.id) + d.stress / 2 + drift)


def growth(rng):
    d = grid(id=20, week=12)
    d["diet"] = np.array(["oats", "rye"])[d.id % 2]
    return with_y(d, rng, effect(rng, d.id, sd=2) + d.week * (1 + effect(rng, d.id, sd=0.2)))


def pupils(rng):
    d = grid(school=30, pupil=30)
    d = d[d.pupil <= 12 + d.school * 7 % 19]
    d = d.assign(ses=(effect(rng, d.school) + rng.normal(size=len(d))).round(2))
    return with_y(d, rng, effect(rng, d.school) + d.ses)


def panel(rng):
    d = grid(firm=12, year=20)
    d = d.assign(year=d.year + 1990, tax=(effect(rng, d.firm) + rng.normal(size=240)).round(2))
    return with_y(d, rng, effect(rng, d.firm) + d.tax)


def blocks(rng):
    d = grid(block=6, variety=4)
    return with_y(d, rng, effect(rng, d.block)).assign(variety=list("ABCD") * 6)


def split_plot(rng):
    d = grid(block=6, water=2, variety=4)
    d = with_y(d, rng, effect(rng, d.block) + effect(rng, d.block, d.water))
    return d.assign(variety=list("ABCD") * 12, water=np.array(["dry", "wet"])[d.water - 1])


def split_plot_with_plots(rng):
    d = split_plot(rng)
    return d.assign(plot=[f"{a}{b[0]}" for a, b in zip(d.block, d.water, strict=True)])


def raters(rng):
    d = grid(subject=30, rater=12)
    return with_y(d, rng, effect(rng, d.subject, sd=2) + effect(rng, d.rater)).assign(
        rater=[f"R{chr(96 + k)}" for k in d.rater]
    )


MMRM = "arm * factor(week) + us(week | id)"
DESIGNS = [
    (trial, "arm", MMRM),
    (trial_with_baseline, "arm", f"baseline + {MMRM}"),
    (trial_of_change, "arm", f"baseline + {MMRM}"),
    (trial_in_sites, "arm", "arm * factor(week) + (1 | site) + us(week | id)"),
    (cluster_trial, "arm", "pre + arm + (1 | school)"),
    (wedge, "on", "factor(on) + factor(period) + (1 | site) + (1 | site:period)"),
    (cohort_wedge, "on", "factor(on) + factor(period) + (1 | id) + (1 | site) + (1 | site:period)"),
    (crossover, "drug", "drug + factor(period) + (1 | id)"),
    (subjects_by_items, "cond", "cond + (cond | subject) + (cond | item)"),
    (diary, "stress", "stress + ave(stress, id) + day + (stress | id) + ar1(day | id)"),
    (growth, "diet", "diet * week + (week | id)"),
    (pupils, "ses", "ses + ave(ses, school) + (ses | school)"),
    (panel, "tax", "tax + ave(tax, firm) + factor(year) + (1 | firm) + ar1(year | firm)"),
    (blocks, "variety", "variety + (1 | block)"),
    (
        split_plot,
        "water",
        "water * variety + (1 | block) + (1 | block:water) + (1 | block:variety)",
    ),
    (split_plot_with_plots, "water", "water * variety + (1 | plot) + (1 | block)"),
    (raters, False, "1 + (1 | subject) + (1 | rater)"),
]


def made(design):
    return design(np.random.default_rng(3))


@pytest.mark.parametrize(("design", "exposure", "right"), DESIGNS)
def test_each_design_gets_its_model_and_that_model_can_be_fitted(design, exposure, right):
    data = made(design)
    found = rf.suggest(data, "y", exposure=exposure)
    assert found == f"y ~ {right}"
    assert rf.fit_lmm(found, data, **found.options).n_obs == len(data)
    assert found.study.randomised is None


@pytest.mark.parametrize(("design", "exposure", "right"), DESIGNS)
def test_with_nothing_stated_the_model_is_the_same_or_there_is_a_question(design, exposure, right):
    found = rf.suggest(made(design))
    assert found.study.response == "y"
    assert found == f"y ~ {right}" or [doubt.part for doubt in found.study.doubts] == ["exposure"]


@pytest.mark.parametrize(("design", "exposure", "right"), DESIGNS)
def test_without_names_or_order_the_model_is_the_same_or_is_asked_about(design, exposure, right):
    data = made(design).sample(frac=1, random_state=2)
    names = {name: f"v{k}" for k, name in enumerate(data)}
    found = rf.suggest(data.rename(columns=names), names["y"], exposure=names.get(exposure, False))
    text = str(found)
    for name, nameless in names.items():
        text = text.replace(nameless, name)
    assert text == f"y ~ {right}" or found.study.doubts, text


@pytest.mark.parametrize("spelled", [float, "Week {}".format])
def test_a_few_rows_that_lack_their_time_change_nothing(spelled):
    data = made(trial)
    data["week"] = data.week.map(spelled)
    whole = rf.suggest(data)
    data.loc[[2, 3, 50], "week"] = None
    assert (rf.suggest(data), "us(" in whole) == (whole, True)


def test_what_is_stated_is_not_guessed():
    data = made(trial_with_baseline)
    stated = {"exposure": "arm", "time": False, "groups": [], "covariates": [], "kind": "measure"}
    found = rf.suggest(data, "y", "id", randomised="id", **stated)
    assert (found, found.study.guessed, found.study.doubts) == ("y ~ arm + (1 | id)", {}, ())
    assert found.options == {"family": "gaussian", "reference": {"arm": "Placebo"}}
    assert "randomised to arm Placebo or Active" in found.study.sentence


@pytest.mark.parametrize(
    ("values", "family"),
    [
        (lambda y, rng: np.where(y > 2, "better", "worse"), "binomial"),
        (lambda y, rng: np.digitize(y, [0, 2, 3, 5]) + 1, "ordinal"),
        (lambda y, rng: rng.poisson(np.exp(y / 3)), "negative_binomial"),
    ],
)
def test_the_family_follows_the_response(values, family):
    data = made(trial)
    data["y"] = values(data.y, np.random.default_rng(1))
    found = rf.suggest(data)
    assert (found, found.family) == ("y ~ arm * factor(week) + (1 | id)", family)


@pytest.mark.parametrize("sizes", [(12, 12), (10, 21)])
def test_ids_that_restart_in_each_arm_are_different_people(sizes):
    rng = np.random.default_rng(5)
    parts = (grid(a=size, c=3).assign(b=arm) for size, arm in zip(sizes, "PQ", strict=True))
    d = pd.concat(parts, ignore_index=True)
    d = with_y(d, rng, effect(rng, d.a, d.b, sd=3) + 2 * d.c)
    study = rf.suggest(d).study
    assert (study.cluster, study.sizes["a:b"], study.exposure) == (("a", "b"), sum(sizes), "b")
    same = rf.suggest(with_y(d, rng, effect(rng, d.a, sd=3) + 2 * d.c)).study
    assert same.cluster == ("a",)


def test_two_outcomes_or_two_exposures_are_a_question_whose_answers_settle_it():
    data = made(growth).rename(columns={"y": "mass"})
    data = data.assign(length=data.mass**2, sex=np.array(["f", "m"])[data.id // 2 % 2])
    doubts = {doubt.part: doubt for doubt in rf.suggest(data).study.doubts}
    answers = {**doubts["response"].answers["mass"], **doubts["exposure"].answers["diet"]}
    found = rf.suggest(data, **answers)
    assert (found, found.study.doubts) == ("mass ~ diet * week + (week | id)", ())


def test_a_condition_of_each_visit_is_not_the_response():
    rng = np.random.default_rng(4)
    d = grid(a=20, b=4, c=6)
    d = d.assign(d=effect(rng, d.a, d.b).round(4), e=rng.poisson(np.exp(effect(rng, d.a))))
    assert rf.suggest(d).study.response == "e"


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"response": "why"}, "no column 'why'"),
        ({"response": "y", "exposure": "y"}, "y is the response"),
        ({"response": 3}, "must be a column's name"),
        ({"cluster": "idd"}, "Did you mean 'id'"),
        ({"exposur": "arm"}, "Did you mean 'exposure'"),
        ({"exposure": "id", "cluster": "id"}, "two parts"),
        ({"exposure": False, "randomised": "id"}, "what was randomised"),
    ],
)
def test_bad_arguments_get_a_message(given, message):
    with pytest.raises(rf.InputError, match=message):
        rf.suggest(made(trial), **given)


def test_a_table_without_clusters_gets_no_model():
    rng = np.random.default_rng(1)
    with pytest.raises(rf.InputError, match="whose each row is"):
        rf.suggest({"x": rng.normal(size=40), "y": rng.normal(size=40)})


def test_the_page_offers_the_suggestion_beside_a_typed_model_and_leaves_that_alone():
    file = Upload("trial.csv", made(trial).to_csv(index=False).encode())
    typed = "y ~ arm + week + (1 | id)"
    found = plan({"file": file, "options": {}, "reshape": None}, {"formula": typed})
    assert found["settings"]["formula"] == typed
    assert found["suggested"]["settings"]["correlation"] == "us(week | id)"
