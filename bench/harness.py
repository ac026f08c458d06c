"""What the simulations share: their seeds, their fits and the running of their replicates.

The screen's weights and limits were set on other seeds than the default, by `BENCH_SEED`.
"""

import os
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

import rfspeccheck as rf
from bench.page import table
from bench.scenarios import Problem, Rng
from rfspeccheck.analysis import answer
from rfspeccheck.forest import run
from rfspeccheck.settings import Settings

SEED = int(os.environ.get("BENCH_SEED", "2026"))
Make = Callable[[Rng], Problem]
# From a design and a replicate's index. It gives None if there is no fit, as under separation.
Trial = Callable[[Any, int], Sequence[float] | None]
ALARMS = ["Screen's finding", "Headline's flag"]
NAMING = ["Detected", "Named first"]


def fitted(name: str, make: Make, index: int) -> tuple[rf.Fit, Any]:
    """One replicate's fit, and the predictors to screen."""
    problem = make(np.random.default_rng([SEED, index, *name.encode()]))
    predictors = problem.pop("predictors", None)
    return rf.fit_lmm(**problem), predictors


def answered(fit: rf.Fit, seed: int, trees: int = 1, **options: Any) -> rf.Analysis:
    """The analysis before the rule's permutations. Only the rule depends on `trees`."""
    return run(answer(fit, Settings(seed=seed, trees=trees, **options)), workers=1)


def alarms_of(analysis: rf.Analysis) -> tuple[bool, bool]:
    """`ALARMS`. A flag that waits on the rule's permutations counts as one."""
    return bool(analysis.screen and analysis.screen.findings), analysis.headline.status == "flag"


def kinds_found(fit: rf.Fit, seed: int, predictors: Any = None) -> list[str]:
    screen = rf.screen(fit, fit.design.frame.table, predictors, seed=seed, workers=1)
    return [finding.kind for finding in screen.findings]


def against_truth(
    analysis: rf.Analysis, effect: str, truth: float = 0
) -> tuple[bool, bool, float, bool]:
    """Whether each interval excludes the truth, their widths' ratio, and whether it went unchecked.

    An effect that cannot be checked counts as it was fitted.
    """
    assert analysis.conclusions is not None
    own, checked = analysis.conclusions[effect].fitted, analysis.conclusions[effect].checked
    as_fitted, once_checked = (not e.lower <= truth <= e.upper for e in (own, checked or own))
    width = (checked.upper - checked.lower) / (own.upper - own.lower) if checked else np.nan
    return as_fitted, once_checked, width, checked is None


@dataclass(frozen=True)
class Simulation:
    pool: Executor
    replicates: int
    only: str = ""

    def outcomes(self, trial: Trial, design: object) -> list[Sequence[float]]:
        every = self.pool.map(partial(trial, design), range(self.replicates), chunksize=5)
        return [outcome for outcome in every if outcome is not None]

    def table(
        self, header: Sequence[str], trial: Trial, names: Iterable[str], mean: bool = True
    ) -> str:
        """A row for each design, of the mean of each outcome."""
        rows, notes = {}, []
        for name in (name for name in names if self.only in name):
            outcomes = self.outcomes(trial, name)
            rows[name] = np.nanmean(np.array(outcomes, float), axis=0).tolist()
            if unfitted := self.replicates - len(outcomes):
                notes.append(f"{unfitted} of “{name}”")
        if mean:
            rows["Mean"] = np.nanmean(list(rows.values()), axis=0).tolist()
        note = f"\n\nLeft out for want of a fit: {', '.join(notes)}." if notes else ""
        return table(header, [[name, *rates] for name, rates in rows.items()]) + note
