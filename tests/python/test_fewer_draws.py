"""The shortcuts that save draws must leave the verdicts as they were."""

from types import SimpleNamespace

import numpy as np
import pytest

import rfspeccheck as rf
from bench.workloads import slope
from rfspeccheck.arrays import Groups
from rfspeccheck.diagnose.screening.null import draws_for
from rfspeccheck.diagnose.screening.procedure import run_checks
from rfspeccheck.forest import run
from rfspeccheck.settings import Settings
from rfspeccheck.simulation.generators import FORMULA
from rfspeccheck.variants.refits import layout_of


@pytest.mark.parametrize(
    ("rows", "draws"), [(50, 399), (10_000, 399), (10_001, 299), (20_000, 199), (900_000, 99)]
)
def test_many_rows_get_fewer_draws(rows, draws):
    assert draws_for(SimpleNamespace(fit=SimpleNamespace(n_obs=rows))) == draws


def test_the_fewest_draws_still_name_a_fault():
    formula, data = slope(4100, fitted="1")
    screen = rf.screen(rf.fit_lmm(formula, data), data, progress=False)
    assert (screen.draws, screen.pvalue, screen.findings[0].kind) == (99, 0.01, "slope")


def test_stopping_early_gives_the_verdict_of_all_the_draws():
    def outcome(layout, early):
        checks, evidence = run(run_checks(layout, until_settled=early), workers=1)
        return min(c.pvalue for c in checks if c.pvalue is not None), len(evidence[0].measured)

    drawn, clear = [], 0
    for seed in range(30):
        data = rf.simulate("quadratic", sigma=1, effect=(0, 0.02, 0.1)[seed % 3], seed=seed)
        layout = layout_of(rf.fit_lmm(FORMULA, data), Settings(seed=seed))
        (whole, _), (early, count) = outcome(layout, False), outcome(layout, True)
        drawn.append(count)
        if not 0.02 < whole < 0.1:  # Nearer to 0.05, even two full runs can differ.
            clear += 1
            assert (early <= 0.05) == (whole <= 0.05)
    assert clear >= 20 and np.mean(drawn) < 130


@pytest.mark.parametrize("scale", [1, 0.5, 1e-9, 1e9, -3])
def test_groups_are_in_sorted_order_whether_or_not_the_keys_are_whole(scale):
    first, second = np.random.default_rng(1).integers(-4, 9, size=(2, 200)) * scale
    expected = np.unique(np.column_stack([first, second]), axis=0, return_inverse=True)[1]
    assert Groups.of(first, second).codes.tolist() == expected.ravel().tolist()
