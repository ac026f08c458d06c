"""Error rates for generalised models, as Markdown tables.

    python -m bench.count_rates [PART ...] [--replicates N] [--only NAME]

`--log FILE` resumes a run.

The screen was developed on seed 777, which is not the default.
"""

import argparse
import json
import os
from pathlib import Path

import numpy as np

import rfspeccheck as rf
from bench.conclusions import truth_trial
from bench.count_scenarios import CORRECT, DROPOUT, FAMILIES, FAULTY, NULL_EFFECTS
from bench.rival_designs import BIASED, floor, rating
from rfspeccheck.analysis import answer
from rfspeccheck.diagnose.rule.procedure import verdict_alone
from rfspeccheck.diagnose.rule.residuals import from_fit
from rfspeccheck.diagnose.screening.procedure import detects
from rfspeccheck.forest import run
from rfspeccheck.settings import Settings
from rfspeccheck.variants.refits import layout_of

SEED = 2026


def alarm(fit: rf.Fit, index: int, _: str) -> list[bool]:
    return [run(detects(layout_of(fit, Settings(seed=index))), workers=1)]


def finding(fit: rf.Fit, index: int, _: str) -> list[bool]:
    """Under dropout, a significant check is not yet a finding."""
    return naming(fit, index, "")[:1]


def naming(fit: rf.Fit, index: int, kind: str) -> list[bool]:
    screen = rf.screen(fit, fit.design.frame.table, seed=index, workers=1)
    kinds = [finding.kind for finding in screen.findings]
    return [bool(kinds), kind in kinds, kinds[:1] == [kind]]


def rejection(fit: rf.Fit, index: int, effect: str) -> list[bool]:
    """An effect that cannot be checked counts as fitted. The rule's forest plays no part."""
    settings = Settings(effects=(effect,), seed=index, trees=10)
    return _rejected(run(answer(fit, settings), workers=1))


def _rejected(analysis: rf.Analysis) -> list[bool]:
    (found,) = analysis.conclusions.values()
    checked = found.checked or found.fitted
    return [found.fitted.pvalue < 0.05, checked.pvalue < 0.05, found.checked is None]


def both(fit: rf.Fit, index: int, effect: str) -> list[bool]:
    """A false alarm, and what `rejection` gives, from one analysis."""
    analysis = run(answer(fit, Settings(effects=(effect,), seed=index, trees=10)), workers=1)
    alarmed = any(check.significant for check in analysis.screen.readings.checks)
    return [alarmed, *_rejected(analysis)]


def flag(fit: rf.Fit, index: int, _: str) -> list[bool]:
    settings = Settings(B=200, seed=index)
    return [run(verdict_alone(from_fit(fit, settings), settings), workers=1)]


_RIGHT = {name: ("", scenario) for name, scenario in CORRECT.items()}
PARTS = {
    "alarms": (alarm, _RIGHT, ["False alarms"], 400),
    "dropout": (finding, {name: ("", s) for name, s in DROPOUT.items()}, ["False alarms"], 400),
    "detection": (naming, FAULTY, ["Detected", "Named", "Named first"], 400),
    "intervals": (rejection, NULL_EFFECTS, ["As fitted", "Checked", "Not checked"], 400),
    "rule": (flag, _RIGHT, ["Flagged"], 200),
    "families": (
        both,
        {name: ("t:arm", s) for name, s in FAMILIES.items()},
        ["False alarms", "As fitted", "Checked", "Not checked"],
        400,
    ),
}


def replicate(part: str, name: str, seed: int, index: int) -> list[bool] | None:
    """None if the model has no fit, as under separation."""
    judge, scenarios, _, _ = PARTS[part]
    about, scenario = scenarios[name]
    try:
        fit = rf.fit_glmm(**scenario.problem(np.random.default_rng([seed, index, *name.encode()])))
    except rf.InputError:
        return None
    return judge(fit, index, about) if fit.converged else None


def scales(replicates: int) -> None:
    """How often a linear model of a rating, or of a score with a floor, excludes the truth."""
    print("| Design | As fitted | Checked | Not checked |\n| --- | --- | --- | --- |")
    for name in (name for name, (*_, make) in BIASED.items() if make in (rating, floor)):
        fitted, checked, _, could = np.mean([truth_trial(name, i) for i in range(replicates)], 0)
        print(f"| {name} | {fitted:.3f} | {checked:.3f} | {1 - could:.3f} |", flush=True)


def outcomes_of(part: str, name: str, arguments: argparse.Namespace) -> list[list[bool] | None]:
    """Those that the log already holds are not run again."""
    key, log = [part, name, arguments.seed], arguments.log
    lines = map(json.loads, log.read_text().splitlines() if log.exists() else ())
    done = {index: outcome for *own, index, outcome in lines if own == key}
    wanted = range(arguments.replicates or PARTS[part][3])
    for index in (index for index in wanted if index not in done):
        done[index] = replicate(part, name, arguments.seed, index)
        with log.open("a") as file:
            print(json.dumps([*key, index, done[index]], default=bool), file=file)
    return [done[index] for index in wanted]


def table(part: str, arguments: argparse.Namespace) -> None:
    _, scenarios, heads, _ = PARTS[part]
    print(f"| Scenario | {' | '.join(heads)} | No fit |\n|{' --- |' * (len(heads) + 2)}")
    rates = []
    for name in (name for name in scenarios if arguments.only in name):
        outcomes = outcomes_of(part, name, arguments)
        rates.append(np.mean([outcome for outcome in outcomes if outcome], axis=0))
        cells = " | ".join(f"{rate:.3f}" for rate in rates[-1])
        print(f"| {name} | {cells} | {outcomes.count(None)} |", flush=True)
    print(f"| mean | {' | '.join(f'{rate:.3f}' for rate in np.mean(rates, axis=0))} | |\n")


def main() -> None:
    parts = [*PARTS, "scales"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=parts, help=", ".join(parts))
    parser.add_argument("--replicates", type=int)
    parser.add_argument("--seed", type=int, default=SEED)
    parser.add_argument("--only", default="", help="the scenarios with this in their name")
    parser.add_argument("--log", type=Path, default=os.devnull, help="a file to resume from")
    arguments = parser.parse_args()
    for part in arguments.parts:
        if part == "scales":
            scales(arguments.replicates or 400)
        else:
            table(part, arguments)


if __name__ == "__main__":
    main()
