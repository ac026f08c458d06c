"""Power for a user's own design: how weak is a pass?"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..diagnose.options import Options, whole_number
from ..diagnose.predictors import PredictorList
from ..diagnose.screening import take_sample
from ..errors import InputError
from ..lmm import Fit, adopt, fit_design
from ..progress_bar import ProgressOption, run_showing
from ..steps import Progress, Steps, reported_as
from ..text import Report, columns, paragraph
from .faults import NO_FAULT, SIZES, Fault, faults_for
from .plan import replicate_seed
from .rates import Outcome, Rate, Tally, judge

REPLICATES = 40
PERMUTATIONS = 100  # The threshold decides nearly every verdict, so more would change little.
_FRACTIONS = ((1, 20), (1, 10), (1, 5), (1, 3), (1, 2), (2, 3), (4, 5), (9, 10), (19, 20))


def how_often(found: Rate) -> str:
    rate = found.rate
    if not 0.025 < rate < 0.975:
        if found.trials < 20:  # Too few to tell a rare event from one that is not.
            return f"in {found.hits} of {found.trials} trials"
        return "almost always" if rate > 0.5 else "almost never"
    times, out_of = min(_FRACTIONS, key=lambda pair: abs(pair[0] / pair[1] - rate))
    return f"{times} time{'s' * (times > 1)} in {out_of}"


@dataclass(frozen=True)
class PowerRow:
    """One fault at one size. The kind "none" gives the rate of false alarms."""

    kind: str
    size: float
    fault: str
    tally: Tally

    @property
    def sentence(self) -> str:
        if not self.tally.screen.trials:
            return f"No data set with {self.fault} has been fitted."
        often = how_often(max(self.tally.screen, self.tally.rule, key=lambda found: found.hits))
        if self.kind == "none":
            return f"With no fault, an alarm would be raised {often}."
        return f"With this design, {self.fault} would be found {often}."

    def to_dict(self) -> dict[str, Any]:
        words = {"fault": self.fault, "sentence": self.sentence}
        return {"kind": self.kind, "size": self.size, **words, **self.tally.to_dict()}


@dataclass(frozen=True, repr=False)
class PowerResult(Report):
    """`skipped` gives the reason for each kind of fault that this design cannot have."""

    rows: list[PowerRow]
    skipped: dict[str, str]
    replicates: int

    @property
    def summary(self) -> list[str]:
        """For each kind, the smallest fault that is usually found, or else the largest tried."""
        sentences = []
        for kind in dict.fromkeys(row.kind for row in self.rows if row.kind != "none"):
            own = [row for row in self.rows if row.kind == kind]
            sentences.append(
                next((r for r in own if r.tally.screen.rate >= 0.75), own[-1]).sentence
            )
        return sentences

    def to_dict(self) -> dict[str, Any]:
        rows = [row.to_dict() for row in self.rows]
        return {
            "rows": rows,
            "summary": self.summary,
            "skipped": self.skipped,
            "replicates": self.replicates,
        }

    def __str__(self) -> str:
        table = [
            [r.kind, f"{r.size:g}", str(r.tally.rule), str(r.tally.screen), str(r.tally.failed)]
            for r in self.rows
        ]
        notes = [
            f"Rates, with 95% intervals, are from {self.replicates} data sets simulated from the "
            "fitted model with normal errors. Sizes are shares of variance, a correlation for "
            "serial, and a ratio of SDs for spread.",
            *(f"{kind} was not simulated. {reason}" for kind, reason in self.skipped.items()),
        ]
        header = ["fault", "size", "published rule", "screen", "failed fits"]
        top = "\n".join(map(paragraph, self.summary))
        return "\n\n".join([top, columns([header, *table], "<>>>>"), *map(paragraph, notes)])


def power_steps(
    fit: Fit,
    options: Options,
    replicates: int = REPLICATES,
    predictors: PredictorList = None,
    time: str | None = None,
    cluster: str | None = None,
    kinds: Iterable[str] = SIZES,
) -> Steps[PowerResult]:
    """After each round of replicates, the progress's details are the result so far."""
    replicates = whole_number("replicates", replicates, 1, 10_000)
    sample = take_sample(fit, predictors, time, cluster)
    possible = faults_for(sample)
    for kind in set(kinds := list(kinds)) - set(SIZES):
        raise InputError(f"kinds must be among {', '.join(SIZES)}, not {kind!r}.")
    skipped = {kind: why for kind in kinds if isinstance(why := possible[kind], str)}
    faults = [fault for kind in kinds if isinstance(fault := possible[kind], Fault)]
    cases = [(NO_FAULT, 0.0), *((fault, size) for fault in faults for size in SIZES[fault.kind])]
    outcomes: list[list[Outcome]] = [[] for _ in cases]

    def attempt(fault: Fault, size: float, index: int) -> Steps[Outcome]:
        data_seed, seed = (replicate_seed(options.seed, fault.kind, size, index, k) for k in (0, 1))
        y = fault.simulate(sample, size, np.random.default_rng(data_seed))
        try:
            refit = fit_design(replace(sample.fit.design, y=y), sample.fit)
            return (yield from judge(refit, replace(options, seed=seed), predictors, time, cluster))
        except InputError as error:
            return Outcome(failure=str(error))

    for index in range(replicates):
        for place, (case, own) in enumerate(zip(cases, outcomes, strict=True)):
            progress = Progress("power", index * len(cases) + place, replicates * len(cases))
            own.append((yield from reported_as(progress, attempt(*case, index))))
        rows = [
            PowerRow(fault.kind, size, fault.wording(size), Tally.of(own))
            for (fault, size), own in zip(cases, outcomes, strict=True)
        ]
        result = PowerResult(rows, skipped, index + 1)
        yield replace(progress, done=progress.done + 1, details=result.to_dict())
    return result


def power(
    fit: object,
    data: object,
    formula_rf: PredictorList = None,
    time: str | None = None,
    cluster: str | None = None,
    threshold: float = 0.05,
    seed: int = 1,
    workers: int | None = None,
    progress: ProgressOption = None,
    *,
    kinds: Iterable[str] = tuple(SIZES),
    replicates: int = REPLICATES,
    B: int = PERMUTATIONS,
    trees: int = 500,
) -> PowerResult:
    """How often each check would catch each kind of fault, on this fit's own rows and clusters."""
    options = Options(B, threshold, trees, seed)
    steps = power_steps(adopt(fit, data), options, replicates, formula_rf, time, cluster, kinds)
    return run_showing(steps, workers, progress)
