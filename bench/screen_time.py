"""The screen's time: beside the published rule, at ten times the rows, and by its parts.

python -m bench.screen_time [rule] [growth] [parts]
"""

import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np

import rfspeccheck as rf
from bench.harness import SEED, show
from rfspeccheck.analysis import measure, prepare
from rfspeccheck.diagnose.screening.procedure import read_screen
from rfspeccheck.forest import run
from rfspeccheck.settings import Settings
from rfspeccheck.study.generators import FORMULA

EXAMPLES = Path(__file__).parents[1] / "examples"
ROUNDS = 3
MODEL = "y ~ time + dose + arm + (1 | id)"


def in_turns(*jobs: Callable[[], object]) -> list[float]:
    """Each job's median seconds. They alternate, so that a busy spell slows them alike."""
    seconds = []
    for job in jobs * ROUNDS:
        start = time.perf_counter()
        job()
        seconds.append(time.perf_counter() - start)
    return [median(seconds[k :: len(jobs)]) for k in range(len(jobs))]


def study(clusters: int, size: int, labels: int = 0, skewed: bool = False) -> dict[str, np.ndarray]:
    rng, n = np.random.default_rng(SEED), clusters * size
    person, t = np.repeat(np.arange(clusters), size), np.tile(np.linspace(0, 1, size), clusters)
    y = 10 + t + rng.normal(size=clusters)[person] + rng.normal(size=n)
    data = {"time": t, "dose": rng.normal(size=n), "arm": person % 2, "id": person}
    unused = {f"rater{k}": rng.integers(30, size=n) for k in range(labels)}
    return {"y": np.exp(y / 8) if skewed else y, **data, **unused}


def rule() -> None:
    cases = {
        "the default panel": (FORMULA, rf.simulate()),
        "the smallest published cell": (FORMULA, rf.simulate(clusters=10, size=5, sigma=1)),
        "a larger study": (FORMULA, rf.simulate(clusters=200)),
    } | {
        name: (formula, rf.read_table(EXAMPLES / f"{name}.csv"))
        for name, formula in {
            "sleepstudy": "Reaction ~ Days + (1 | Subject)",
            "ChickWeight": "log(weight) ~ Time * factor(Diet) + (Time | Chick)",
            "dietox": "Weight ~ Time + Feed + Cu + (1 | Pig)",
        }.items()
    }
    rows = []
    for name, (formula, data) in cases.items():
        fit = rf.fit_lmm(formula, data)
        jobs = (partial(f, fit, data, progress=False) for f in (rf.spec_check, rf.screen))
        rule, screen = in_turns(*jobs)
        rows.append([name, fit.n_obs, f"{rule:.2f} s", f"{screen:.2f} s", f"{screen / rule:.2f}"])
    show(["Data", "Rows", "Published rule", "Screen, with its refits", "Ratio"], rows)


def growth() -> None:
    rows = []
    for name, shapes in {
        "clusters of 6": [(1000, 6), (10_000, 6)],
        "three long clusters": [(3, 2000), (3, 20_000)],
    }.items():
        tables = [study(*shape) for shape in shapes]
        jobs = (partial(rf.screen, rf.fit_lmm(MODEL, d), d, progress=False) for d in tables)
        small, large = in_turns(*jobs)
        rows.append([name, f"{small:.2f} s", f"{large:.2f} s", f"{large / small:.1f}×"])
    show(["Design", "6,000 rows", "60,000 rows", "Growth"], rows)


def _checks_alone(fit: rf.Fit) -> None:
    begun = prepare(fit, Settings())
    run(read_screen(begun.layout, begun.variants, begun.questions))


def _with_the_rest(fit: rf.Fit) -> None:
    run(measure(prepare(fit, Settings())))


def parts() -> None:
    """What unusual data, unused labels and the response's scale add, on 20,000 rows."""
    rows = []
    for name, options in {
        "a correct model": {},
        "with ten unused label columns": {"labels": 10},
        "and a skewed response": {"labels": 10, "skewed": True},
    }.items():
        bare = rf.fit_lmm(MODEL, study(4000, 5, skewed="skewed" in options))
        full = rf.fit_lmm(MODEL, study(4000, 5, **options))
        alone, whole = in_turns(partial(_checks_alone, bare), partial(_with_the_rest, full))
        rows.append([name, f"{alone:.2f} s", f"{whole:.2f} s", f"{whole / alone - 1:.0%}"])
    show(["Data", "Without them", "With them", "Added"], rows)


if __name__ == "__main__":
    named = {part.__name__: part for part in (rule, growth, parts)}
    for name in sys.argv[1:] or named:
        named[name]()
