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
