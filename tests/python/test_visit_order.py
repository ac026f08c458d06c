"""The order of visits: where it comes from, that one order serves all, and when it is a guess."""

import numpy as np
import pandas as pd
import pytest
from cases import checked

import rfspeccheck as rf
from rfspeccheck.cli import main
from rfspeccheck.formula import Name
from rfspeccheck.model.visits import tells_order
from rfspeccheck.table.timeline import order_in_labels

AFTER = ["Post-treatment", "3 months", "6 months", "12 months"]
SERIAL = "y ~ arm * visit + ar1h(visit | id)"


def trial(visits, people=24):
    """Each person's rows are in the order of time, and some people leave."""
    rng, k = np.random.default_rng(3), len(visits)
    person, number = np.divmod(np.arange(people * k), k)
    y = rng.normal(size=(people, k)).cumsum(axis=1).ravel() + rng.normal(size=people * k)
    columns = {"id": person, "arm": np.array(["a", "b"])[person % 2], "number": number, "y": y}
    frame = pd.DataFrame(columns | {"visit": np.array(visits)[number]})
    return frame[(person % 5 > 0) | (number < 2)]


def loglik_by_number(frame):
    return pytest.approx(rf.fit_lmm("y ~ arm * visit + ar1h(number | id)", frame).loglik)


def is_known(fit):
    return tells_order(fit.design.frame, Name("visit"))


@pytest.mark.parametrize(
    ("labels", "source"),
    [
        (["Baseline", "Week 2", "Week 12", "Follow-up"], "labels"),
        (["Mid-treatment", "Post-treatment", "3-month follow-up", "12-month follow-up"], "labels"),
        (["2 weeks pre", "1 day pre", "Baseline", "1 week post", "3 months post"], "labels"),
        (["Cycle 1 Day 8", "Cycle 2 Day 1", "Cycle 10 Day 1"], "labels"),
        (["3 months", "6 months", "Post-treatment"], "guess"),
        (["Baseline", "Week 4", "End of treatment"], "guess"),
        (["Month 12", "3-month follow-up"], "guess"),
        (["Week 2", "Week 12", "Unscheduled"], "guess"),
    ],
    ids=str,
)
def test_what_labels_say(labels, source):
    assert order_in_labels(sorted(labels)) == (tuple(labels), source)


@pytest.mark.parametrize(
    "visits",
    [AFTER, ["spring", "summer", "autumn", "winter"], ["Baseline", "Follow-up", "12 months"]],
    ids=str,
)
@pytest.mark.parametrize("sorted_by", ["id", "number"])
def test_each_persons_rows_give_the_order(visits, sorted_by):
    frame = trial(visits).sort_values(sorted_by, kind="stable")
    fit = rf.fit_lmm(SERIAL, frame)
    assert fit.loglik == loglik_by_number(frame)
    assert fit.visit_covariance.visits == visits and is_known(fit)
    assert f"own rows: {', '.join(visits)}." in " ".join(str(fit).split())


@pytest.mark.parametrize("visits", [AFTER, ["Week 2", "Week 4", "Week 12"]], ids=str)
@pytest.mark.parametrize("kind", [str, "category"])
def test_one_order_serves_the_reference_and_the_tables_of_any_model(visits, kind):
    fit = rf.fit_lmm("y ~ arm + visit + (1 | id)", trial(visits).astype({"visit": kind}))
    assert list(fit.fixed)[2:] == [f"visit{visit}" for visit in visits[1:]]
    assert list(fit.compare("arm", by="visit")) == [f"b - a {visit}" for visit in visits]


@pytest.mark.parametrize(
    "arrange",
    [
        lambda frame: frame.sample(frac=1, random_state=1),
        lambda frame: frame.sort_values(["id", "visit"]),
        lambda frame: frame.sort_values(["id", "visit"], ascending=False),
        lambda frame: frame.sort_values("number", key=lambda n: (n - 1) % 4),
        lambda frame: frame[::-1],
        lambda frame: frame[frame["id"] < 4],
    ],
    ids=["shuffled", "alphabetical", "backwards", "by numeral", "newest first", "few people"],
)
def test_rows_that_say_nothing_leave_a_question(arrange):
    frame = arrange(trial(AFTER))
    loose = rf.fit_lmm("y ~ visit + (1 | id)", frame)
    assert not is_known(loose) and "only a guess" in " ".join(loose.design.notes())
    with pytest.raises(rf.InputError, match="order of the visits cannot be told") as raised:
        rf.fit_lmm("y ~ ar1(visit | id)", frame)
    kept = rf.as_table(frame, **raised.value.details["fixes"][0]["options"])
    assert is_known(rf.fit_lmm("y ~ ar1(visit | id)", kept))
    told = rf.as_table(frame, levels={"visit": AFTER})
    by_number = rf.fit_lmm("y ~ ar1(number | id)", frame)
    assert rf.fit_lmm("y ~ ar1(visit | id)", told).loglik == pytest.approx(by_number.loglik)


def test_rows_do_not_reorder_what_is_no_visit():
    frame = trial(["Victory", "Golden", "Marvellous"]).rename(columns={"visit": "variety"})
    fit = rf.fit_lmm("y ~ variety + (1 | id)", frame)
    assert list(fit.fixed)[1:] == ["varietyMarvellous", "varietyVictory"]
    mice = rf.as_table({"mouse": ["M2", "M10"], "visit": ["M2", "M10"]})
    assert [mice.column(name).factor().levels[0] for name in mice] == ["M10", "M2"]


def test_categories_that_start_at_a_reference_are_still_fitted_in_the_order_of_time():
    frame = trial(["Week 2", "Week 4", "Week 8", "Week 12"])
    frame["visit"] = pd.Categorical(frame["visit"], ["Week 8", "Week 2", "Week 4", "Week 12"])
    fit = rf.fit_lmm(SERIAL, frame)
    assert fit.loglik == loglik_by_number(frame) and "visitWeek 8" not in fit.fixed


def test_any_factor_takes_a_listed_order():
    table = rf.as_table(
        rf.as_table(trial(AFTER)), levels={"arm": ["c", "b", "a"], "number": [3, 2.0, 1, 0]}
    )
    fit = rf.fit_lmm("y ~ arm + factor(number) + (1 | id)", table)
    assert list(fit.fixed)[1:] == ["arma", *(f"factor(number){k}" for k in (2, 1, 0))]
    with pytest.raises(rf.InputError, match="leaves out 'a'") as raised:
        rf.fit_lmm("y ~ arm + (1 | id)", rf.as_table(table, levels={"arm": ["b", "A"]}))
    assert raised.value.details["fixes"][0]["options"] == {"levels": {"arm": ["b", "A", "a"]}}
    for wrong, message in [({"arms": []}, "no column"), ({"arm": "ab"}, "a list"), ([], "map")]:
        with pytest.raises(rf.InputError, match=message):
            rf.as_table(table, levels=wrong)


def test_the_command_asks_for_the_order_and_takes_it(tmp_path, capsys):
    trial(AFTER).sample(frac=1, random_state=1).to_csv(path := tmp_path / "trial.csv", index=False)
    command = ["fit", str(path), "--formula", SERIAL]
    assert main(command) == 2
    assert "--levels visit '3 months' '6 months'" in capsys.readouterr().err
    assert main([*command, "--levels", "visit", *AFTER]) == 0
    assert "visit3 months" in capsys.readouterr().out


def test_a_first_level_that_r_would_not_pick_is_noted():
    frame = trial(AFTER).replace({"arm": {"a": "control", "b": "Treatment"}})
    note = "is 'Treatment', as capitals sort first here. R would usually start with 'control'"
    for reference, noted in [({}, True), ({"arm": "Treatment"}, False)]:
        fit = rf.fit_lmm("y ~ arm + (1 | id)", frame, reference=reference)
        assert (note in " ".join(fit.design.notes())) == noted


def test_the_shared_cases(shared):
    table = rf.read_table(shared / "cases" / "visits-post-treatment.csv")
    fit = rf.fit_lmm("hamd ~ baseline + arm * visit + ar1h(visit|patient)", table)
    assert fit.loglik == pytest.approx(-525.97, abs=0.005)
    table = rf.read_table(shared / "cases" / "visits-follow-up.csv")
    model = "hamd ~ baseline + arm * timepoint + us(timepoint | patient)"
    remaining = checked(model, table).screen.follow_up.remaining
    assert [counts[-1] for counts in remaining.values()] == [24, 21]


def test_dropout_is_counted_in_the_order_of_the_visits_and_never_on_a_guess():
    frame, model = trial(AFTER), "y ~ arm * visit + us(visit | id)"
    follow_up = checked(model, frame).screen.follow_up
    assert (follow_up.visits, follow_up.remaining["a"]) == (AFTER, [12, 12, 9, 9])
    assert checked(model, frame.sample(frac=1, random_state=1)).screen.follow_up is None
