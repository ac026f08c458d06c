"""The Python side of bench/forest.js: writes its cases to a folder, or times one native turn.

Usage: python bench/forest_turns.py write|ours|sklearn FOLDER
"""

import json
import math
import sys
import time
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[1]
sys.path.append(str(ROOT / "tests" / "python"))
from forest_cases import QUIET, problem_from  # noqa: E402

import rfspeccheck as rf  # noqa: E402
from rfspeccheck.forest import Grower, run  # noqa: E402
from rfspeccheck.simulation.generators import FORMULA  # noqa: E402

# Forests in a turn of ours, of ranger and of scikit-learn. On small data ours is a whole null.
FORESTS = {
    "200": (500, 30, 2),
    "500": (500, 20, 2),
    "framingham": (8, 1, 1),
    "tenfold": (1, 0, 0),
}


def residual_problem(formula, table, predictors):
    fit = rf.fit_lmm(formula, table)
    return problem_from(table, fit.rows, fit.residuals(), predictors, predictors[-1])


def problems():
    for clusters in (20, 50):
        table = rf.simulate("quadratic", clusters=clusters, size=10, sigma=3, effect=0.3, seed=123)
        yield residual_problem(FORMULA, table, ["time", "cluster"])
    table = rf.read_table(ROOT.parent / "shared/reference/data/framingham.csv")
    formula = "cholesterol ~ time + age + sex + bmi + (1 | id)"
    x, y, starts = residual_problem(formula, table, ["time", "age", "sex", "bmi", "id"])
    yield x, y, starts
    # Ten times the people. The copies take other people's residuals, or the trees would be easy.
    many = np.tile(x, 10)
    many[-1] += np.repeat(np.arange(10), len(y)) * x[-1].max()
    boundaries = np.r_[0, np.flatnonzero(np.diff(many[-1])) + 1, 10 * len(y)]
    yield many, np.concatenate([np.roll(y, 997 * copy) for copy in range(10)]), boundaries


def permutations(case, count):
    return Grower().permuted(case["x"], case["y"], case["starts"], count, (1,), lambda _: QUIET)


def write(folder):
    for name, (x, y, starts) in zip(FORESTS, problems(), strict=True):
        np.savez(folder / name, x=x, y=y, starts=starts)
        np.savetxt(folder / f"{name}.csv", np.column_stack([y, *x]), delimiter=",")
        work = next(permutations(np.load(folder / f"{name}.npz"), FORESTS[name][0]))
        (folder / f"{name}.problem").write_bytes(work.problem)
        (folder / f"{name}.json").write_text(json.dumps([list(task) for task in work.tasks]))
    return FORESTS


def ours(case, count):
    run(permutations(case, count), workers=1)


def scikit_learn(case, count):
    from sklearn.ensemble import RandomForestRegressor

    x, y, starts = case["x"], case["y"], case["starts"]
    cluster = np.repeat(np.arange(len(starts) - 1), np.diff(starts))
    settings = {"max_features": math.isqrt(len(x)), "min_samples_split": 6, "oob_score": True}
    for seed in range(count):
        shuffled = y[np.lexsort((np.random.default_rng(seed).random(len(y)), cluster))]
        RandomForestRegressor(500, **settings).fit(x.T, shuffled)


def turn(folder, grow, column):
    """Seconds a forest, for each case that has a peer."""
    seconds = {}
    for name in ("200", "500", "framingham"):
        case, count = dict(np.load(folder / f"{name}.npz")), FORESTS[name][column]
        grow(case, 0)  # Imports are not timed.
        began = time.perf_counter()
        grow(case, count)
        seconds[name] = (time.perf_counter() - began) / count
    return seconds


if __name__ == "__main__":
    job, folder = sys.argv[1], Path(sys.argv[2])
    peers = {"ours": (ours, 0), "sklearn": (scikit_learn, 2)}
    print(json.dumps(write(folder) if job == "write" else turn(folder, *peers[job])))
