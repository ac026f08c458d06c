"""The operations behind the workbench, run natively."""

import csv
import io
from pathlib import Path

import pytest

from rfspeccheck import InputError, fit_lmm, read_table
from rfspeccheck.browser import analysis, export
from rfspeccheck.browser.upload import Upload
from rfspeccheck.browser.workbench import OPERATIONS
from rfspeccheck.browser.workbench.picks import picks_of, written
from rfspeccheck.forest import run
from rfspeccheck.model.spec import Model
from rfspeccheck.present.comparison import basis_of, compare

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
SLEEP = (EXAMPLES / "sleepstudy.csv").read_text()
SETTINGS = {
    **dict.fromkeys(["correlation", "variance", "cluster", "time", "predictors"]),
    "formula": "Reaction ~ Days + (1 | Subject)",
    "B": 40,
    "trees": 10,
    "screen": False,
    "residual": None,
    "errors": None,
}
UNSTATED = {"response": None, "cluster": None}


def source(text, name="data.csv", reshape=None, **options):
    return {"file": Upload(name, text.encode()), "options": options, "reshape": reshape}


@pytest.mark.parametrize(
    ("name", "formula"),
    [
        ("sleepstudy", "Reaction ~ Days + (Days | Subject)"),
        ("ChickWeight", "weight ~ factor(Diet) * Time + (Time | Chick)"),
        ("dietox", "Weight ~ Time + (Time | Pig) + (1 | Litter)"),
        ("Orthodont", "distance ~ Sex * factor(age)"),
        ("BodyWeight", "weight ~ Diet * Time + (Time | Rat)"),
        ("Milk", "protein ~ Diet * Time + (Time | Cow)"),
        ("framingham", "cholesterol ~ time + (time | id)"),
    ],
)
def test_first_model_of_real_data(shared, name, formula):
    text = (shared / "reference" / "data" / f"{name}.csv").read_text()
    preview = run(OPERATIONS["preview"](source(text)))
    plan = OPERATIONS["plan"](source(text), {}, following=UNSTATED)
    assert (plan["settings"]["formula"], plan["error"], preview["wide"]) == (formula, None, None)
    assert plan["settings"]["time"] is plan["settings"]["exposure"] is None  # They are guesses.


def test_wide_names_suggest_a_reshaping():
    text = "ID,sex,bp_week0,bp_week4,hr_week0,hr_week4\n1,f,120,118,60,62\n2,m,130,125,70,66\n"
    assert run(OPERATIONS["preview"](source(text)))["wide"] == {
        "columns": {"bp": ["bp_week0", "bp_week4"], "hr": ["hr_week0", "hr_week4"]},
        "times": [0, 4],
        "time": "week",
        "id": "ID",
    }


@pytest.mark.parametrize(
    "model",
    [
        ("log(y) ~ t * factor(g) + I(t^2) + (t | id)", "ar1(order(t))", "ident(g)"),
        ("y ~ 0 + t + (t + x || id) + (1 | a/b)", "car1(t | id)", "power(x)"),
        ("`a b` ~ poly(t, 2) + (t | id) + (0 + x | id) + (0 + t + x || site)", None, None),
        ("y ~ 1 + (0 + t | id) + (1 | id)", "ar1(t)", "exp(t)"),
    ],
)
def test_pickers_write_back_the_model_they_read(model):
    before = Model.parse(*model)
    after = Model.parse(**written(picks_of(before)))
    assert (after.formula, after.correlation, after.variance) == (
        before.formula,
        before.correlation,
        before.variance,
    )


def test_a_doubt_about_a_forest_predictor_is_raised_before_the_run():
    header, *lines = SLEEP.splitlines()
    text = "\n".join([f"{header},Dose", *(f"{line},{i or '<1'}" for i, line in enumerate(lines))])
    settings = SETTINGS | {"predictors": "~ Days + Dose"}
    fix = OPERATIONS["plan"](source(text), settings)["error"]["details"]["fixes"][0]
    plan = OPERATIONS["plan"](source(text, **fix["options"]), settings)
    assert "leaves out 1 more" in plan["notes"][-1]


def test_a_guessed_time_gives_way_to_the_formula():
    settings = SETTINGS | {"formula": "Days ~ Reaction + (1 | Subject)", "time": "Days"}
    plan = OPERATIONS["plan"](source(SLEEP), settings)
    assert (plan["error"], plan["settings"]["time"]) == (None, None)


@pytest.mark.parametrize(
    ("formula", "reml", "base_reml", "why_not"),
    [
        ("Reaction ~ Days + (Days | Subject)", True, True, None),
        ("Reaction ~ I(Days - 3) + (1 | Subject)", True, True, None),
        ("Reaction ~ I(Days / 7) + (1 | Subject)", True, True, "under REML"),
        ("Reaction ~ poly(Days, 2) + (1 | Subject)", True, True, "under REML"),
        ("Reaction ~ poly(Days, 2) + (1 | Subject)", False, False, None),
        ("Reaction ~ Days + (1 | Subject)", False, True, "the other by ML"),
        ("log(Reaction) ~ Days + (1 | Subject)", False, False, "response"),
        ("Reaction ~ Days + gappy + (1 | Subject)", False, False, "other rows"),
    ],
)
def test_criteria_are_compared_only_where_valid(formula, reml, base_reml, why_not):
    data = {**read_table(io.StringIO(SLEEP)), "gappy": [None, *(i % 7 for i in range(179))]}
    fits = [fit_lmm(SETTINGS["formula"], data, base_reml), fit_lmm(formula, data, reml)]
    row = compare([basis_of(fit) | {"aic": fit.aic, "bic": fit.bic} for fit in fits], 0)[1]
    if why_not:
        assert why_not in row["why_not"]
        assert row["delta_aic"] is row["delta_bic"] is None
    else:
        assert row["delta_aic"] == fits[1].aic - fits[0].aic


def test_residuals_are_exported_with_their_rows(shared):
    text = (shared / "reference" / "data" / "airquality.csv").read_text()
    formula = "Ozone ~ Solar.R + Wind + (1 | Month)"
    exported = export.residuals(source(text), SETTINGS | {"formula": formula})
    rows = list(csv.DictReader(io.StringIO(exported.lstrip("\ufeff"))))
    data = list(csv.DictReader(io.StringIO(text)))
    assert len(rows) == 111
    for row in rows:
        observed = float(data[int(row["row"]) - 1]["Ozone"])
        assert float(row["fitted"]) + float(row["residual"]) == pytest.approx(observed)


def test_a_saved_result_is_decided_again_on_its_own_draws():
    result = run(analysis.check(source(SLEEP), SETTINGS))
    result |= {"observed": 0.5, "reordered": []}
    for threshold, flagged in ((0.4, True), (0.6, False)):
        outcome = run(export.outcome(source(SLEEP), SETTINGS | {"threshold": threshold}, result))
        assert (outcome["result"]["flagged"], outcome["result"]["null"]) == (
            flagged,
            result["null"],
        )
        assert f"threshold={threshold}" in outcome["python"]
        assert f"threshold of {threshold}" in outcome["methods"]


def test_the_script_repeats_a_check_of_bare_residuals(monkeypatch, capsys):
    bare = {"residual": "Reaction", "errors": "normalized", "cluster": "Subject"}
    settings = SETTINGS | bare | {"predictors": "~ Days", "seed": 5}
    given = source(SLEEP, "sleepstudy.csv")
    outcome = run(export.outcome(given, settings, run(analysis.check(given, settings))))
    monkeypatch.chdir(EXAMPLES)
    exec(outcome["python"], {})
    assert outcome["result"]["report"] in capsys.readouterr().out


def test_rows_are_left_out_by_their_lines_in_the_file():
    given = source(f"A title\n\n{SLEEP}")
    rows = OPERATIONS["rows"](given, "4, 15")
    assert rows == [0, 11]
    plan = OPERATIONS["plan"](given, SETTINGS | {"leave_out_rows": rows})
    assert plan["left_out"] == ["line 4 of the file", "line 15 of the file"]
    for typed in ("3", "184", "4.5", "-4", "9" * 5000):
        with pytest.raises(InputError):
            OPERATIONS["rows"](given, typed)


def test_the_csv_and_the_script_tie_their_row_numbers_to_the_files_lines():
    given, settings = source(SLEEP), SETTINGS | {"leave_out_rows": [57]}
    rows = csv.DictReader(io.StringIO(export.residuals(given, SETTINGS).lstrip("\ufeff")))
    assert {row["row"]: row["place"] for row in rows}["58"] == "line 59 of the file"
    result = run(analysis.OPERATIONS["check"](given, settings))
    assert (
        "# 57 is 'line 59 of the file'." in run(export.outcome(given, settings, result))["python"]
    )


@pytest.mark.parametrize("threshold", [0, 0.5])
def test_without_the_screen_the_headline_gives_the_rules_verdict(threshold):
    chicks = source((EXAMPLES / "ChickWeight.csv").read_text())
    formula = "weight ~ Time * factor(Diet) + (1 | Chick)"
    for given, model in [(source(SLEEP), {}), (chicks, {"formula": formula})]:
        settings = SETTINGS | model | {"threshold": threshold}
        result = run(analysis.OPERATIONS["check"](given, settings))
        said = f"The published rule {'flags' if result['flagged'] else 'does not flag'} the model."
        headline = result["headline"]
        assert any(own in headline["title"] + headline["text"] for own in (result["verdict"], said))


def test_models_tried_compares_random_parts_under_reml():
    runs = []
    for random in ("1", "Days"):
        given = source(SLEEP)
        settings = SETTINGS | {"formula": f"Reaction ~ Days + ({random} | Subject)"}
        settings = OPERATIONS["plan"](given, settings)["settings"]
        outcome = run(export.outcome(given, settings, run(analysis.check(given, settings))))
        figures = {"basis": outcome["basis"], "fit": outcome["result"]["fit"], "observed": 0}
        runs.append(given | figures | {"settings": settings, "drawn": 40})
    table = OPERATIONS["tried"](runs, 1)
    # lme4's AICs are 1794.47 and 1755.63.
    assert table["rows"][0]["cells"][table["heads"].index("ΔAIC")] == "38.8"
