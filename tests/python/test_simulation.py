import json
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from types import SimpleNamespace

import numpy as np
import pytest
from conftest import ROOT
from dask.distributed import Client, LocalCluster

import rfspeccheck as rf
from rfspeccheck.diagnose.screening.checks import CHECKS, checks_for
from rfspeccheck.fit.fitting import fit_model
from rfspeccheck.settings import Settings
from rfspeccheck.simulation import runner
from rfspeccheck.simulation.framingham import MODELS, read_framingham
from rfspeccheck.simulation.generators import FORMULA
from rfspeccheck.simulation.plan import grid
from rfspeccheck.simulation.published import published_rates, published_rows
from rfspeccheck.simulation.rates import Rate
from rfspeccheck.variants.refits import layout_of

SMALL = {
    "study": "quadratic",
    "clusters": 10,
    "size": 5,
    "sigma": 1,
    "effect": [0, 0.05, 0.3],
    "replicates": 8,
    "B": 40,
    "trees": 50,
}


@pytest.fixture(scope="module")
def in_one_process():
    return rf.run_study(**SMALL, workers=1)


def test_the_default_grid_is_the_published_one():
    assert sorted(map(repr, grid())) == sorted(map(repr, published_rates()))
    assert len(grid()) == 162


def test_the_generators_have_the_stated_moments():
    def deviations(study, effect):
        data = rf.simulate(study, clusters=20_000, size=5, sigma=2, effect=effect)
        time = data["time"].reshape(-1, 5)
        assert (np.diff(time) > 0).all()
        return time, data["y"].reshape(-1, 5) - 2 - 0.5 * time

    time, rest = deviations("quadratic", 0.3)
    assert np.var(rest - 0.3 * time**2) == pytest.approx(5, rel=0.02)
    time, rest = deviations("slope", 0.4)
    assert np.polyfit(time.ravel() ** 2, rest.ravel() ** 2, 1) == pytest.approx([0.4, 5], rel=0.05)
    time, rest = deviations("heteroscedastic", 0.6)
    assert np.polyfit(time.ravel(), rest.ravel() ** 2, 1) == pytest.approx([2.4, 5], rel=0.05)
    assert np.cov(deviations("ar1", 0.6)[1].T)[0] == pytest.approx(
        1 + 4 * 0.6 ** np.arange(5), abs=0.15
    )


def test_intervals_are_wilsons():
    from statsmodels.stats.proportion import proportion_confint

    for hits in (0, 3, 40):
        assert Rate(hits, 40).interval == pytest.approx(
            proportion_confint(hits, 40, method="wilson"), abs=1e-4
        )


def test_a_replicate_depends_only_on_the_seed_its_cell_and_its_index(in_one_process):
    alone = rf.run_study(**SMALL | {"effect": 0.05, "replicates": 5}, workers=1)
    assert alone.verdicts == {(0, i): in_one_process.verdicts[1, i] for i in range(5)}
    rates = [(cell.tally.rule.rate, cell.tally.screen.rate) for cell in in_one_process.cells]
    assert rates[0][0] == 0 and rates[2] == (1, 1)


def test_process_pools_give_the_same_results(in_one_process):
    assert rf.run_study(**SMALL, workers=2) == in_one_process
    with ProcessPoolExecutor(2, get_context("spawn")) as pool:
        assert rf.run_study(**SMALL, executor=pool) == in_one_process


def test_windows_gets_no_more_processes_than_it_allows(monkeypatch):
    def refuse(processes, initializer):
        raise RuntimeError(f"{processes} processes")

    monkeypatch.setattr(runner, "os", SimpleNamespace(name="nt", PathLike=os.PathLike))
    monkeypatch.setattr("concurrent.futures.ProcessPoolExecutor", refuse)
    with pytest.raises(RuntimeError, match="61 processes"):
        rf.run_study(**SMALL | {"replicates": 50}, workers=128)


def test_dask_gives_the_same_results_even_when_a_worker_is_lost(in_one_process, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "py"))
    local = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": None,
    }
    with LocalCluster(**local) as cluster, Client(cluster) as client:
        assert rf.run_study(**SMALL, executor=client.get_executor()) == in_one_process
        victim = min(client.run(os.getpid).values())

        def kill_midway(progress):
            if progress.done == 6:
                os.kill(victim, signal.SIGKILL)

        survived = rf.run_study(
            **SMALL, executor=client.get_executor(pure=False), progress=kill_midway
        )
        assert victim not in client.run(os.getpid).values()
    assert survived == in_one_process


def test_a_killed_run_resumes_with_nothing_lost_or_repeated(in_one_process, tmp_path):
    saved = tmp_path / "study.jsonl"
    script = f"import rfspeccheck as rf; rf.run_study(**{SMALL}, save={str(saved)!r}, workers=2)"
    with subprocess.Popen([sys.executable, "-c", script], cwd=ROOT / "py") as process:
        while process.poll() is None and not (saved.exists() and saved.read_text().count("\n") > 3):
            time.sleep(0.005)
        process.kill()
    kept = saved.read_text()
    assert 3 < kept.count("\n") < 25
    saved.write_text(kept + '{"cell": 0, "ind')
    assert rf.run_study(**SMALL, save=saved, workers=1) == in_one_process
    assert saved.read_text().startswith(kept)
    assert saved.read_text().count("\n") == 25
    assert rf.StudyResult.parse(saved.read_text()) == in_one_process


def test_a_file_from_other_settings_is_refused_and_left_alone(in_one_process, tmp_path):
    saved = tmp_path / "study.jsonl"
    text = in_one_process.saved()
    for content, options, message in [
        (text, {"seed": 2}, r"other settings \(seed\)"),
        (text.replace('"version": 1', '"version": 2'), {}, "version 2"),
        ("my,data\n1,2", {}, "not a saved study"),
    ]:
        saved.write_text(content)
        with pytest.raises(rf.InputError, match=message):
            rf.run_study(**SMALL | options, save=saved)
        assert saved.read_text() == content


def test_a_study_saved_in_version_1_opens():
    plan = {
        "cells": [{"study": "ar1", "clusters": 10, "size": 5, "sigma": 1.0, "effect": 0.3}],
        "replicates": 2,
        "B": 200,
        "threshold": 0.05,
        "trees": 500,
        "seed": 1,
        "engine": "builtin",
    }
    lines = [
        {"format": "rfspeccheck-study", "version": 1, "plan": plan},
        {
            "cell": 0.0,  # As a program that has only floats would write it back.
            "index": 1,
            "flagged": False,
            "detected": True,
            "singular": False,
            "failure": None,
        },
    ]
    study = rf.StudyResult.parse("".join(json.dumps(line) + "\n" for line in lines))
    assert study.pending() == [(0, 0)]
    assert study.cells[0].tally.screen == Rate(1, 1)


def test_a_resumed_study_says_which_screen_judged_its_replicates(tmp_path):
    saved = tmp_path / "study.jsonl"
    released = (ROOT / "tests/fixtures/study-v1-page.jsonl").read_text().splitlines()
    saved.write_text("\ufeff" + "\r\n".join([*released[:5], "", *released[5:-2]]), "utf-8")
    grid = {"study": "slope", "clusters": 20, "size": 10, "sigma": 3, "replicates": 4}
    study = rf.run_study(**grid, B=40, trees=20, seed=7, save=saved, workers=1)
    assert study.screens == {1: 10, 3: 2}
    assert "version 1 judged 10 and version 3 judged 2" in " ".join(str(study).split())
    assert rf.StudyResult.parse(saved.read_text("utf-8") + "\n \n") == study


def test_power_runs_where_the_rule_cannot():
    rng = np.random.default_rng(0)
    data = {"id": np.arange(120) // 3, "dose": np.repeat(rng.normal(size=40), 3)}
    data["y"] = np.repeat(rng.normal(size=40), 3) + rng.normal(size=120)
    fit = rf.fit_lmm("y ~ dose + (1 | id)", data)
    largest = rf.power(fit, data, kinds="between", replicates=4).rows[-1].tally
    assert (largest.failed, largest.rule.hits) == (0, 0) and largest.screen.hits >= 2


def test_failed_fits_are_counted_and_shown():
    study = rf.run_study("quadratic", 10, 1, 1, 0, replicates=3, workers=1)
    assert study.to_dict()["cells"][0]["failed"] == 3
    assert "just one row" in str(study)


def test_power_rises_with_the_fault_and_is_put_in_words(sleepstudy):
    fit = rf.fit_lmm("Reaction ~ Days + (1 | Subject)", sleepstudy)
    result = rf.power(fit, sleepstudy, replicates=4, B=40, trees=30)
    hits = np.array([row.tally.screen.hits for row in result.rows[1:]]).reshape(6, 3)
    assert result.rows[0].tally.screen.hits <= 1
    assert hits[:, 2].min() >= 3 and hits[:, 0].sum() < hits[:, 2].sum()
    assert list(result.skipped) == ["between", "grouping"]
    assert result.summary[0].startswith("With this design, a curve in Days that holds")


@pytest.mark.parametrize("kind", list(checks_for(Settings(formula=FORMULA).model)))
def test_planted_faults_have_the_size_that_the_screen_measures(kind):
    data = rf.simulate(clusters=300, size=12, sigma=0.5, effect=0)
    cluster, rng = data["cluster"].astype(int), np.random.default_rng(1)
    data = {
        **data,
        "dose": rng.normal(size=301)[cluster],
        "item": rng.integers(1, 200, len(cluster)),
    }
    formula = "y ~ time + dose + (1 | cluster)"
    sample = layout_of(rf.fit_lmm(formula, data), Settings())
    size = CHECKS[kind].sizes[-1]
    planted = {
        **data,
        "y": CHECKS[kind].planted(sample).simulate(sample, size, np.random.default_rng(0)),
    }
    first = rf.screen(rf.fit_lmm(formula, planted), planted).findings[0]
    assert first.kind == kind
    assert first.size == pytest.approx(size, rel=0.25)


@pytest.mark.parametrize("name", ["framingham.csv", "framingham_wide.dat"])
def test_framingham_fits_match_the_published_criteria(shared, name):
    data = read_framingham(shared / "reference/data" / name)
    for row in published_rows("framingham"):
        fit = fit_model(MODELS[row["model"]].model, data)
        assert fit.n_obs == 13_660
        if row["model"] == "AR(1) errors":
            assert (round(fit.aic, 2), round(fit.phi**2, 3)) == (130509.73, 0.187)
        else:
            assert (round(fit.aic), round(fit.bic)) == (int(row["aic"]), int(row["bic"]))
