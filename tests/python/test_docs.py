import re
import shlex
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from conftest import ROOT

import rfspeccheck as rf
from rfspeccheck import cli
from rfspeccheck.present.code import RESIDUAL_RECIPES

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


def quotes(page):
    """A page quotes its examples' output in curly quotes, or as a block quotation."""
    text = page.read_text(encoding="utf-8")
    found = re.findall(r"“(.*?)”", text, re.S) + re.findall(r"(?:^> .*\n)+", text, re.M)
    return [" ".join(re.sub(r"(?m)^> ", "", quote).split()) for quote in found]


def having(language):
    return pytest.mark.parametrize(
        "page", [p for p in PAGES if blocks(p, language)], ids=lambda p: p.name
    )


@pytest.fixture(autouse=True)
def among_the_examples(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path, dirs_exist_ok=True)
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "Agg")
    monkeypatch.setenv("PYTHONUTF8", "1")
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "py"))


@having("python")
def test_python_examples_run_and_print_what_is_quoted(page, request):
    for recipe in blocks(page, "r"):
        request.getfixturevalue("run_r")(f"{recipe}answer <- 0")
    done = subprocess.run(
        [sys.executable, "-c", "\n".join(blocks(page, "python"))],
        capture_output=True,
        encoding="utf-8",
    )
    assert done.returncode == 0, done.stderr
    printed = " ".join(done.stdout.split())
    assert [quote for quote in quotes(page) if quote not in printed] == []


def test_the_page_shows_the_recipes_of_the_manual():
    assert blocks(ROOT / "docs/files.md", "r") == [recipe["code"] for recipe in RESIDUAL_RECIPES]


@pytest.mark.parametrize("text_ids", [False, True])
def test_the_r_recipes_export_the_right_residuals_from_shuffled_rows(run_r, text_ids):
    pigs = pd.read_csv("dietox.csv").sample(frac=1, random_state=1)
    if text_ids:  # As text, P10 sorts before P2.
        pigs["Pig"] = "P" + (pd.factorize(pigs["Pig"])[0] + 1).astype(str).astype(object)
    pigs.to_csv("dietox.csv", index=False)
    run_r("".join(recipe["code"] for recipe in RESIDUAL_RECIPES) + "answer <- 0")
    for package, correlation, kind in [
        ("lme4", None, "conditional"),
        ("nlme", "ar1(Time)", "normalized"),
    ]:
        exported = rf.read_table(f"{package}_residuals.csv")
        fit = rf.fit_lmm("Weight ~ Time + Feed + (1 | Pig)", exported, correlation=correlation)
        assert np.flatnonzero(~np.isnan(exported["e"])).tolist() == fit.rows.tolist()
        np.testing.assert_allclose(exported["e"][fit.rows], fit.residuals(kind), atol=0.005)


def test_the_commands_examples_run():
    lines = [line for block in blocks(ROOT / "docs/python.md", "sh") for line in block.splitlines()]
    commands = [shlex.split(line)[1:] for line in lines if line.startswith("rfspeccheck ")]
    assert [cli.main(command) for command in commands] == [0, 1, 0]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"^```.*?^```", "", page.read_text(encoding="utf-8"), flags=re.M | re.S)
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_the_manual_lists_every_exit_status_and_public_function():
    text = "".join(page.read_text(encoding="utf-8") for page in PAGES)
    section = text.partition("### Exit statuses")[2].partition("\n## ")[0]
    statuses = {value for name, value in vars(cli).items() if name.isupper() and type(value) is int}
    assert set(map(int, re.findall(r"^\| (\d+) \|", section, re.M))) == statuses
    assert [name for name in rf.__all__ if name.islower() and name not in text] == []
