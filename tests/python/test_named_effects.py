"""The effects that a user has named, as the workbench's model changes."""

import pytest
from conftest import ROOT

from rfspeccheck.browser.upload import Upload
from rfspeccheck.browser.workbench.plan import plan

PIGS = Upload("pigs.csv", (ROOT / "examples/dietox.csv").read_bytes())
FORMULA = "Weight ~ poly(Time, 2) + Time:Evit + Cu + Start + (1 | Pig)"


@pytest.mark.parametrize(
    ("named", "change", "rename", "now", "note"),
    [
        ("CuCu035", {}, {"Cu": "a b"}, ["`a b`Cu035"], None),
        ("poly(Time, 2)2", {}, {"Time": "t"}, ["poly(t, 2)2"], None),
        ("Time:EvitEvit100", {}, {"Time": "t"}, ["t:EvitEvit100"], None),
        ("Time:Evit", {}, {"Evit": "e"}, ["Time:e"], None),
        ("CuCu175", {"reference": {"Cu": "Cu035"}}, {}, ["CuCu175"], None),
        ("CuCu035", {"reference": {"Cu": "Cu035"}}, {}, ["CuCu000"], "has become CuCu000"),
        ("CuCu035", {"contrasts": "sum"}, {}, ["Cu"], "has become Cu."),
        ("Start", {"formula": "Weight ~ Time + (1 | Pig)"}, {}, [], "no longer has"),
        ("Start2", {}, {}, [], "no longer has"),
    ],
)
def test_a_named_effect_follows_the_model_or_its_loss_is_said(named, change, rename, now, note):
    source = {"file": PIGS, "options": {}, "reshape": None}
    settings = {"formula": FORMULA, "effects": [named]}
    offered = [name for name, _ in plan(source, settings)["effects"]]
    source["options"] = {"rename": rename}
    after = plan(source, settings | change, rename=rename, offered=offered)
    assert (after["error"], after["settings"]["effects"]) == (None, now)
    said = [text for text in after["notes"] if named in text]
    assert [note in text for text in said] == [True] * bool(note)


TRIAL = Upload("trial.csv", (ROOT / "examples/BtheB.csv").read_bytes())
MMRM = {"formula": "bdi ~ baseline + treatment * visit + us(visit | subject)"}


@pytest.mark.parametrize(
    ("main", "rename", "now"),
    [
        (
            "treatment TAU against BtheB, at visit M8",
            {"treatment": "arm", "visit": "M8"},
            "arm TAU against BtheB, at M8",
        ),
        (
            "treatment by visit, as a whole",
            {"visit": "seen at"},
            "treatment by seen at, as a whole",
        ),
        ("baseline, for each unit", {"baseline": "unit"}, "unit, for each unit"),
        ("treatmentTAU", {"treatment": "arm"}, "armTAU"),
    ],
)
def test_the_main_question_follows_a_new_name(main, rename, now):
    source = {"file": TRIAL, "options": {"rename": rename}, "reshape": None}
    assert plan(source, MMRM | {"main": main}, rename=rename)["settings"]["main"] == now


def test_the_main_question_turns_round_with_the_control_and_only_then():
    source = {"file": TRIAL, "options": {}, "reshape": None}
    main, control = "treatment TAU against BtheB, at visit M8", {"treatment": "TAU"}
    settings = MMRM | {"main": main, "reference": control}
    assert plan(source, settings, referred=control)["settings"]["main"] == main
    turned = plan(source, settings, referred={})
    assert turned["settings"]["main"] == "treatment BtheB against TAU, at visit M8"
    assert "Your main question is now" in turned["notes"][0]


def test_the_stated_study_follows_new_names():
    names = {"treatment": "arm", "subject": "id", "baseline": "pre"}
    source = {"file": TRIAL, "options": {"rename": names}, "reshape": None}
    study = {"exposure": "treatment", "randomised": "subject", "covariates": ["baseline"]}
    now = plan(source, MMRM | study | {"time": False, "groups": []}, rename=names)["settings"]
    parts = [now[name] for name in (*study, "time", "groups", "visits")]
    assert parts == ["arm", "id", ["pre"], False, [], None]
