"""How often the checked interval rejects a true null, and what dropout does to the screen.

python -m bench.conclusions [nulls] [biases] [widths] [seeds] [dropout]
    [--replicates N] [--workers N]
"""

from concurrent.futures import Executor
from functools import partial
from itertools import product
from statistics import mean

import numpy as np

import rfspeccheck as rf
from bench.designs import DROPOUT_FAULTS, DROPOUT_MODELS, NULL_EFFECTS
from bench.harness import answered, fitted, main, show
from bench.rival_designs import BIASED, RANDOMISED, Design
from bench.scenarios import Problem, Rng
from rfspeccheck.effects.change import verdict

DROPOUT = list(product((100, 300), (2, 3)))


def null_trial(name: str, index: int) -> tuple[bool, bool, float, bool]:
    """Whether each interval rejects, the ratio of their widths, and whether it was checked.

    An effect that cannot be checked counts as it was fitted.
    """
    effect, make = NULL_EFFECTS[name]
    conclusions = answered(fitted(name, make, index)[0], index, effects=effect).conclusions
    assert conclusions is not None
    own, checked = conclusions[effect].fitted, conclusions[effect].checked
    reported = checked or own
    width = (reported.upper - reported.lower) / (own.upper - own.lower)
    return own.pvalue < 0.05, reported.pvalue < 0.05, width, checked is not None


def truth_trial(name: str, index: int) -> tuple[bool, bool, float, bool]:
    """Whether each interval excludes the truth, their widths' ratio, and whether it was checked."""
    effect, truth, make = (BIASED | RANDOMISED)[name]
    conclusions = answered(fitted(name, make, index)[0], index, effects=effect).conclusions
    assert conclusions is not None
    own, checked = conclusions[effect].fitted, conclusions[effect].checked
    if checked is None:
        return not own.lower <= truth <= own.upper, False, np.nan, False
    missed = (not result.lower <= truth <= result.upper for result in (own, checked))
    return (
        next(missed),
        next(missed),
        (checked.upper - checked.lower) / (own.upper - own.lower),
        True,
    )


def _faint_fault(rng: Rng) -> Problem:
    """One fault of four, at about the size that the screen finds half of the time."""
    id, t = np.repeat(np.arange(24), 6), np.tile(np.arange(6.0), 24)
    x, z, errors = rng.normal(size=144), rng.normal(size=24)[id], rng.normal(size=144)
    faults = (0.2 * x**2, 0.55 * z**2, 0.15 * x * (t - 2.5), 0.22 * rng.normal(size=24)[id] * t)
    y = 0.1 * t + 0.2 * x + 0.4 * z + rng.normal(size=24)[id] + errors + faults[rng.integers(4)]
    data = {"y": y, "t": t, "x": x, "z": z, "arm": id % 2, "id": id}
    return {"formula": "y ~ t + arm + x + z + (1 | id)", "data": data}


def seed_trial(index: int) -> tuple[bool, bool, bool, float]:
    """Whether four seeds differ in a verdict, a status or the findings; and how often one finds."""
    fit = fitted("seeds", _faint_fault, index)[0]
    runs = [answered(fit, seed) for seed in range(1, 5)]
    every = [run.conclusions.every for run in runs if run.conclusions]
    verdicts = {tuple(verdict(c.reported) for c in own) for own in every}
    statuses = {tuple(c.status for c in own) for own in every}
    found = [bool(run.screen and run.screen.findings) for run in runs]
    return len(verdicts) > 1, len(statuses) > 1, len(set(found)) > 1, mean(found)


def _against_truth(designs: dict[str, Design], pool: Executor, replicates: int) -> None:
    rates = {}
    for name in designs:
        trials = np.array(
            list(pool.map(partial(truth_trial, name), range(replicates), chunksize=10))
        )
        could = trials[:, 3] > 0
        width = float(trials[could, 2].mean()) if could.any() else np.nan
        rates[name] = [*trials[:, :2].mean(axis=0).tolist(), width, 1 - float(could.mean())]
    rates["Mean"] = np.nanmean(list(rates.values()), axis=0).tolist()
    header = ["Design", "As fitted", "Checked", "Width", "Unchecked"]
    show(header, [[name, *figures] for name, figures in rates.items()])


def biases(pool: Executor, replicates: int | None) -> None:
    _against_truth(BIASED, pool, replicates or 500)


def widths(pool: Executor, replicates: int | None) -> None:
    _against_truth(RANDOMISED, pool, replicates or 500)


def seeds(pool: Executor, replicates: int | None) -> None:
    rates = np.mean(list(pool.map(seed_trial, range(replicates or 200))), axis=0).tolist()
    show(
        ["A checked verdict differs", "A status differs", "The screen differs", "Detected"], [rates]
    )


def dropout_findings(name: str, people: int, a: float, index: int) -> list[str]:
    make = DROPOUT_MODELS.get(name) or DROPOUT_FAULTS[name][1]
    fit, _ = fitted(f"{name} {people} {a}", partial(make, people=people, a=a), index)
    screen = rf.screen(fit, fit.design.frame.table, seed=index, workers=1)
    return [finding.kind for finding in screen.findings]


def nulls(pool: Executor, replicates: int | None) -> None:
    rates = {}
    for name, (effect, _) in NULL_EFFECTS.items():
        indices = range(replicates or (300 if "crossed" in name else 1000))
        trials = list(pool.map(partial(null_trial, name), indices))
        rates[name, f"`{effect}`"] = np.mean(trials, axis=0).tolist()
    rates["Mean", ""] = np.mean(list(rates.values()), axis=0).tolist()
    header = ["Design", "Effect", "As fitted", "Checked", "Width", "Could be checked"]
    show(header, [[*names, *figures] for names, figures in rates.items()])


def dropout(pool: Executor, replicates: int | None) -> None:
    def rate(name: str, people: int, a: float) -> float:
        kind = DROPOUT_FAULTS[name][0] if name in DROPOUT_FAULTS else None
        indices = range(replicates or (50 if kind else 200))
        found = pool.map(partial(dropout_findings, name, people, a), indices)
        return float(mean(kind in kinds if kind else bool(kinds) for kinds in found))

    columns = [f"{people} people, a = {a}" for people, a in DROPOUT]
    for title, names in (("Correct model", DROPOUT_MODELS), ("Fault", DROPOUT_FAULTS)):
        show([title, *columns], [[name, *(rate(name, *c) for c in DROPOUT)] for name in names])


if __name__ == "__main__":
    main(__doc__, nulls, biases, widths, seeds, dropout)
