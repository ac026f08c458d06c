"""How often the checked interval rejects a true null, and what dropout does to the screen.

python -m bench.conclusions [nulls] [dropout] [--replicates N] [--workers N]
"""

from concurrent.futures import Executor
from functools import partial
from itertools import product
from statistics import mean

import numpy as np

import rfspeccheck as rf
from bench.designs import DROPOUT_FAULTS, DROPOUT_MODELS, NULL_EFFECTS
from bench.harness import answered, fitted, main, show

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
    main(__doc__, nulls, dropout)
