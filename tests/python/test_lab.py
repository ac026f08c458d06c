import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import rfspeccheck as rf
from rfspeccheck.browser import lab, power
from rfspeccheck.browser.upload import Upload
from rfspeccheck.forest import run
from rfspeccheck.simulation.worked_example import EXAMPLES, example_steps
from rfspeccheck.steps import Progress

AXES = {"study": "slope", "clusters": [10], "size": [5], "sigma": [1], "effect": [0, 0.4]}
OPTIONS = {"B": 40, "trees": 20, "seed": 3}


def test_replicates_in_any_order_make_the_file_that_run_study_saves(tmp_path):
    saved = header = lab.plan(AXES, 3, OPTIONS)
    for cell, index in reversed(lab.pending(header)):
        saved += run(lab.replicate(header, cell, index))
    native = rf.run_study(**AXES, **OPTIONS, replicates=3, workers=1, save=tmp_path / "s")
    assert lab.pending(saved) == []
    assert lab.tally(saved) == native.to_dict()
    assert sorted(saved.splitlines()) == sorted((tmp_path / "s").read_text().splitlines())


def test_a_file_cut_in_mid_line_can_be_appended_to():
    header = lab.plan(AXES, 1, OPTIONS)
    first, second = (run(lab.replicate(header, cell, 0)) for cell in (0, 1))
    reopened = lab.reopen(Upload("s", (header + first + second[:20]).encode()))
    assert (reopened, lab.pending(reopened)) == (header + first, [(1, 0)])


@pytest.mark.parametrize("data", [b"", b"x,y\n1,2\n", b"\xff\xfe\x00\n", b"[1]\n"])
def test_other_files_are_refused(data):
    with pytest.raises(rf.InputError, match="not a saved study"):
        lab.reopen(Upload("s", data))


def test_each_round_of_power_has_a_stage_of_its_own():
    class EnoughError(Exception):
        pass

    def watch(progress: Progress):
        if progress.details.get("replicates"):
            raise EnoughError(progress.stage, progress.details["replicates"])

    simulation = {"clusters": 10, "size": 5, "effect": 0}
    with pytest.raises(EnoughError) as first:
        run(power.measure({"simulation": simulation}, {"trees": 10}), 1, watch)
    assert first.value.args == ("round", 1)


def test_the_example_pictures_every_residual_that_the_forest_was_given():
    dietox = rf.read_table(Path(__file__).parents[2] / "examples/dietox.csv")
    settings = replace(EXAMPLES[0].settings, B=40, trees=5, screen=False)
    checked = run(example_steps(dietox, replace(EXAMPLES[0], settings=settings)))
    fit = rf.fit_lmm(settings.formula, dietox, True, settings.correlation, settings.variance)
    weeks, residuals = np.transpose(json.loads(json.dumps(checked))["picture"]["points"])
    assert np.array_equal(np.round(weeks), dietox["Time"])
    assert residuals == pytest.approx(fit.residuals("normalized"))
    means = [residuals[dietox["Time"] == week].mean() for week in range(1, 13)]
    assert [row[1] for row in checked["picture"]["curve"]] == pytest.approx(means)
