"""R's answers for the bundled examples, which need neither R nor ../shared."""

import json
from pathlib import Path

import numpy as np
import pytest
from forest_cases import QUIET
from reference import OPTIONS, check_inference, load_cases

import rfspeccheck as rf
from rfspeccheck.diagnose.rule.residuals import from_fit
from rfspeccheck.forest import Grower, run
from rfspeccheck.settings import Settings

ANSWERS = Path(__file__).parents[1] / "answers"
EXAMPLES = Path(__file__).parents[2] / "examples"


def name(case):
    return ", ".join(str(case[key]) for key in ("formula", *OPTIONS[1:6]) if case.get(key))


@pytest.mark.parametrize(
    "case", load_cases(ANSWERS, "mixed") + load_cases(ANSWERS, "repeated"), ids=name
)
def test_a_fit_and_its_tests_agree_with_r(case):
    fit = check_inference(EXAMPLES, case)
    record = json.loads(json.dumps(fit.to_dict(), allow_nan=False))
    assert record["summary"] == str(fit)
    assert record["effects"]["(Intercept)"]["df"] == fit.effects()["(Intercept)"].df


@pytest.mark.parametrize("case", load_cases(ANSWERS, "forests"), ids=name)
def test_the_forests_r2_agrees_with_ranger(case):
    fit = rf.fit_lmm(case["formula"], rf.read_table(EXAMPLES / case["data"]))
    residuals = from_fit(fit, Settings(predictors=case["predictors"], cluster=case["cluster"]))
    order, groups = residuals.canonical_order(), residuals.groups
    x, y, starts = residuals.x[:, order], residuals.values[order], np.r_[groups.starts, len(order)]
    ours = {
        "observed": run(Grower().variants([x] * 60, y, (1,), QUIET)),
        "null": run(Grower().permuted(x, y, starts, 100, (2,), lambda _: QUIET)),
    }
    for kind, r2 in ours.items():
        ranger = case[kind]
        error = np.sqrt(ranger["sd"] ** 2 / ranger["forests"] + r2.var(ddof=1) / len(r2))
        assert abs(r2.mean() - ranger["mean"]) < 3 * error, kind
