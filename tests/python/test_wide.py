"""Wide data: the times in its names, its ids, and the page's first guess at it."""

import numpy as np
import pytest

from rfspeccheck import InputError, as_table, read_table, wide_to_long
from rfspeccheck.study.wide import guess_reshape
from rfspeccheck.table.occasions import times_in_names

RNG = np.random.default_rng(1)


def guessed(columns):
    return guess_reshape(as_table(columns))


def measures(names, n=30):
    return {name: RNG.normal(70, 9, n).round(1) for name in names}


@pytest.mark.parametrize(
    ("names", "times", "measure"),
    [
        (["Weight week 0", "Weight week 4", "Weight week 8"], [0, 4, 8], "Weight"),
        *(([f"{stem}{t}" for t in (0, 1, 2)], [0, 1, 2], "value") for stem in ("week", "day_")),
        *(([f"{stem}{t}" for t in (0, 1, 2)], [0, 1, 2], "value") for stem in ("Time", "visit")),
        (["FEV1.0", "FEV1.3", "FEV1.12"], [0, 3, 12], "FEV1"),
        (["FEV1_base", "FEV1_3", "FEV1_12"], [0, 3, 12], "FEV1"),
        (["FEV1_base", "FEV1_w3", "FEV1_w12"], [0, 3, 12], "FEV1"),
        (["Baseline", "Week 4", "Week 8"], [0, 4, 8], "value"),
        (["Glucose 0 h", "Glucose 0,5 h", "Glucose 1 h"], [0, 0.5, 1], "Glucose"),
        (["conc0.5", "conc1", "conc1.5"], [0.5, 1, 1.5], "conc"),
        (["week1.25", "week1.5", "week1.75"], [1.25, 1.5, 1.75], "value"),
        (["y_-1", "y_0", "y_1"], [-1, 0, 1], "y"),
        (["y_baseline", "y_week2", "y_week4", "y_month3", "y_month6"], [0, 2, 4, 13, 26], "y"),
        (["bp_d0", "bp_d3", "bp_w1", "bp_w2"], [0, 3, 7, 14], "bp"),
        (["Baseline", "6 months", "1 year", "2 years"], [0, 6, 12, 24], "value"),
    ],
)
@pytest.mark.parametrize("arms", [["A", "B", "C"], [1, 2, 3]])
@pytest.mark.parametrize("patients", [np.arange(30), np.arange(30) % 10])
def test_a_trial_in_wide_form(names, times, measure, arms, patients):
    people = {"Patient": patients, "Arm": np.repeat(arms, 10), "Age": RNG.permutation(30) + 40}
    data = people | measures(names)
    reshape = guessed(data)
    assert (reshape["columns"], reshape["times"]) == ({measure: names}, times)
    assert times_in_names(names) == times
    assert len(set(wide_to_long(data, **reshape)[reshape["id"] or "id"])) == 30


@pytest.mark.parametrize(
    ("names", "measure"),
    [
        (["Pre", "Post", "FollowUp"], "value"),
        (["bp_before", "bp_after"], "bp"),
        (["BaselineScore", "FinalScore"], "Score"),
    ],
)
@pytest.mark.parametrize("ids", [np.arange(30), np.arange(30) % 15])
def test_stages_in_the_names_are_times(names, measure, ids):
    data = {"Participant": ids, "group": np.repeat(["a", "b"], 15)} | measures(names[::-1])
    reshape = guessed(data)
    assert reshape["columns"] == {measure: names}
    assert len(set(wide_to_long(data, **reshape)["Participant"])) == 30


def test_people_numbered_within_numbered_groups_are_not_visits():
    level = RNG.normal(140, 8, 30)
    data = {"a": np.arange(30) % 10 + 1, "b": np.arange(30) // 10 + 1}
    assert guessed(data | {f"w{k}": level + RNG.normal(0, 2, 30) for k in (1, 2, 3)})


def test_two_measures_whose_names_end_in_digits():
    names = [f"FEV{k}.{t}" for k in (1, 6) for t in (0, 3, 12)]
    assert guessed(measures(names))["columns"] == {"FEV1": names[:3], "FEV6": names[3:]}


@pytest.mark.parametrize("names", [["x1", "x2"], ["dose_week1", "dose_week2"]])
def test_long_data_with_numbered_columns_stays_long(names):
    long = {"id": np.arange(30) // 3, "day": np.arange(30) % 3}
    assert guessed(long | measures(["y", *names])) is None


def test_people_numbered_within_arms_are_not_merged():
    data = {"id": [1, 2, 1, 2], "arm": list("aabb")} | measures(["w0", "w4"], 4)
    long = wide_to_long(data, ["w0", "w4"])
    assert (long["id"][::2].tolist(), long["id_in_file"][::2].tolist()) == (
        [1, 2, 3, 4],
        data["id"],
    )
    with pytest.raises(InputError, match="'1' is the id of 2 rows"):
        wide_to_long(data, ["w0", "w4"], id="id")
    eyes = wide_to_long(data, ["w0", "w4"], id="id", number_rows=False)
    assert (eyes["id"][::2].tolist(), "one person" in eyes.notes[0]) == (data["id"], True)
    for name, old in [("id", "id_in_file"), ("animal", "id")]:
        long = wide_to_long(data, ["w0", "w4"], id=name, number_rows=True)
        assert (long[name][::2].tolist(), long[old][::2].tolist()) == ([1, 2, 3, 4], data["id"])


@pytest.mark.parametrize(
    ("alike", "people"),
    [
        (list("FFFFFMMMMM"), 20),
        (list("FMMFMFFMFM"), 20),
        ([1, 1, 2, 2, 3, 3, 4, 4, 5, 5], 20),
        (list("aabbccddee"), 20),
        ([f"cage {k}" for k in range(10)], 20),
        ([40, 55, 31, 62, 47, 55, 38, 71, 29, 50], 10),
        (["Ann", "Ben", "Cy", "Di", "Ed", "Flo", "Gus", "Hal", "Ivy", "Jo"], 10),
    ],
)
def test_rows_are_one_person_only_if_a_column_agrees_by_neither_chance_nor_design(alike, people):
    data = {"id": [*range(10)] * 2, "side": np.repeat(["a", "b"], 10), "other": alike * 2}
    long = wide_to_long(data | measures(["w0", "w4"], 20), ["w0", "w4"])
    assert len(set(long["id"])) == people
    assert ("'other' agrees" if people == 10 else "numbered afresh") in long.notes[0]


def test_a_repeated_column_that_is_not_stacked_is_named():
    data = {"id": range(30), "arm": ["a"] * 30}
    data |= measures(["bp_week0", "bp_week4", "bp_final", "hr_week0", "hr_week8"])
    (note,) = wide_to_long(data, ["bp_week0", "bp_week4"]).notes
    assert note.endswith("rows: 'bp_final', 'hr_week0' and 'hr_week8'.")


SUMMARISED = "P{0},{1},20,18\nP{0}1,{1},17,19\nP{0}2,{1},21,16\nP{0}3,{1},19,20\n{2}"


@pytest.mark.parametrize(
    "summary",
    ["Mean,,19,18\nSD,,2,1\n", "Average,,19,18\n", "Mean,{},19,18\nSEM,{},1,1\nn,{},4,4\n\n"],
)
def test_summaries_under_each_group_are_not_people(summary):
    groups = (SUMMARISED.format(k, g, summary.replace("{}", g)) for k, g in enumerate("abc", 1))
    text = ("Patient,Group,w0,w4\n" + "".join(groups)).encode()
    table, count = read_table(text), 3 * len(summary.split())
    assert table.n_rows == 12 and table.place(4) == f"line {6 + summary.count(chr(10))} of the file"
    assert table.notes == (
        f"Skipped as summaries such as a mean: {count} rows, from line 6 of the file.",
    )
    assert read_table(text, keep_summaries=True).n_rows == 12 + count
    mirrored = b"\n".join(b",".join(line.split(b",")[::-1]) for line in text.splitlines())
    assert read_table(mirrored).n_rows == 12


@pytest.mark.parametrize("labels", [("Poor", "Average", "Good"), ("ND", "SD", "NE"), ("Max", "Al")])
def test_labels_that_only_sound_like_summaries_are_data(labels):
    rows = "".join(f"{label},{k},{k * k}\n" for k in range(4) for label in labels)
    assert read_table(f"group,x,y\n{rows}".encode()).n_rows == 4 * len(labels)


@pytest.mark.parametrize(
    "wrong", [{"columns": 5}, {"columns": "w0"}, {"times": 3}, {"time": ["t"]}, {"id": ["id"]}]
)
def test_reshaping_arguments_of_the_wrong_type(wrong):
    with pytest.raises(InputError, match="must be"):
        wide_to_long(measures(["w0", "w4"]), **{"columns": ["w0", "w4"]} | wrong)


@pytest.mark.parametrize(
    "option",
    ["sheet", "encoding", "separator", "decimal", "header", "skip", "dates", "missing", "types"],
)
def test_reading_options_of_the_wrong_type(option):
    with pytest.raises(InputError, match=option):
        read_table(b"a,b\n1,2\n", **{option: object()})
