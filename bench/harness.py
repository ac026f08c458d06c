"""What the simulations share: their seeds, their command line and their Markdown tables.

The screen's weights and limits were set on other seeds than the default, by `BENCH_SEED`.
"""

import argparse
import os
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Executor, ProcessPoolExecutor
from typing import Any

import numpy as np

import rfspeccheck as rf
from bench.scenarios import Problem, Rng
from rfspeccheck.analysis import answer
from rfspeccheck.forest import run
from rfspeccheck.settings import Settings

SEED = int(os.environ.get("BENCH_SEED", "2026"))
Make = Callable[[Rng], Problem]


def fitted(name: str, make: Make, index: int) -> tuple[rf.Fit, Any]:
    """One replicate's fit, and the predictors to screen."""
    problem = make(np.random.default_rng([SEED, index, *name.encode()]))
    predictors = problem.pop("predictors", None)
    return rf.fit_lmm(**problem), predictors


def answered(fit: rf.Fit, seed: int, trees: int = 1, **options: Any) -> rf.Analysis:
    """The analysis before the rule's permutations. Only the rule depends on `trees`."""
    return run(answer(fit, Settings(seed=seed, trees=trees, **options)), workers=1)


def show(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    for row in (header, ["---"] * len(header), *rows):
        print("|", " | ".join(f"{x:.3f}" if isinstance(x, float) else str(x) for x in row), "|")
    print(flush=True)


def main(description: str | None, *parts: Callable[[Executor, int | None], None]) -> None:
    named = {part.__name__: part for part in parts}
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("parts", nargs="*", default=list(named), help=", ".join(named))
    parser.add_argument("--replicates", type=int)
    parser.add_argument("--workers", type=int)
    arguments = parser.parse_args()
    with ProcessPoolExecutor(arguments.workers) as pool:
        for name in arguments.parts:
            named[name](pool, arguments.replicates)
