"""Error rates of the screen, the headline and the published rule's corrections, in Markdown.

python -m bench.error_rates [detection] [alarms] [naming] [slips] [rule] [--replicates N]
"""

import json
import zlib
from concurrent.futures import Executor
from dataclasses import fields
from functools import partial
from pathlib import Path
from statistics import mean

import numpy as np

import rfspeccheck as rf
from bench import scenarios
from bench.harness import SEED, Make, answered, fitted, main, show
from bench.scenarios import CORRECT, FAULTY, Problem, Rng
from rfspeccheck.diagnose.rule.procedure import verdict_alone
from rfspeccheck.diagnose.rule.residuals import from_fit
from rfspeccheck.diagnose.screening.procedure import detects
from rfspeccheck.diagnose.unusual.search import find_unusual
from rfspeccheck.forest import run
from rfspeccheck.settings import Settings
from rfspeccheck.study.generators import FORMULA, STUDIES, Cell
from rfspeccheck.study.published import data_text
from rfspeccheck.variants.refits import Variants, layout_of


def _study(name: str, effect: float, rng: Rng) -> Problem:
    data = Cell(name, 20, 10, 1, effect).generate(int(rng.integers(2**63)))
    return {"formula": FORMULA, "data": data}


NAMED: dict[str, tuple[str, Make]] = {
    "quadratic 0.05": ("shape", partial(_study, "quadratic", 0.05)),
    "slope 0.15": ("slope", partial(_study, "slope", 0.15)),
    "ar1 0.6": ("serial", partial(_study, "ar1", 0.6)),
    "heteroscedastic 0.6": ("spread", partial(_study, "heteroscedastic", 0.6)),
    **FAULTY,
}
RULE: dict[str, Make] = {
    "correct; 100 clusters of 2, numbered by first response": scenarios.sorted_ids,
    "correct; the same, numbered by their change": partial(scenarios.sorted_ids, by_change=True),
    "a true curve (0.3), numbered by first response": partial(scenarios.sorted_ids, curve=0.3),
    "correct AR(1), ρ = 0.8": partial(scenarios.autoregressive, rho=0.8),
    "correct variance function": scenarios.variance_function,
}


EXAMPLES = {
    "sleepstudy": "Reaction ~ Days + (1 | Subject)",
    "ChickWeight": "log(weight) ~ Time * factor(Diet) + (Time | Chick)",
    "dietox": "Weight ~ Time + Feed + Cu + (1 | Pig)",
    "Oats": "yield ~ Variety * factor(nitro) + (1 | Block)",
}


def alarm_and_flag(name: str, index: int) -> tuple[bool, bool]:
    """Whether the screen has a finding, and whether the headline is a flag.

    A flag that waits on the rule's permutations counts as one.
    """
    fit, predictors = fitted(name, CORRECT[name], index)
    analysis = answered(fit, index, trees=100, predictors=predictors)
    assert analysis.screen is not None
    return bool(analysis.screen.findings), analysis.headline.status == "flag"


def example(name: str) -> rf.Table:
    return rf.read_table(Path(__file__).parents[1] / "examples" / f"{name}.csv")


def slip_is_named(name: str, row: int) -> bool:
    """Whether this row is named, once its response is multiplied by ten."""
    table, formula = example(name), EXAMPLES[name]
    response = formula.split()[0].removeprefix("log(").removesuffix(")")
    slipped = table[response] * np.where(np.arange(table.n_rows) == row, 10, 1)
    fit = rf.fit_lmm(formula, table.with_numbers(response, slipped))
    return row in find_unusual(layout_of(fit, Settings()), Variants(fit)).rows


def _first_kind(name: str, index: int) -> str | None:
    fit, predictors = fitted(name, NAMED[name][1], index)
    findings = rf.screen(fit, fit.design.frame.table, predictors, seed=index, workers=1).findings
    return findings[0].kind if findings else None


def _flag(name: str, index: int) -> bool:
    residuals = from_fit(fitted(name, RULE[name], index)[0], Settings())
    return run(verdict_alone(residuals, Settings(B=200, seed=index)), workers=1)


def _detected(cell: Cell, index: int) -> bool:
    seed = int(
        np.random.default_rng([SEED, index, zlib.crc32(repr(cell).encode())]).integers(2**63)
    )
    fit = rf.fit_lmm(FORMULA, cell.generate(seed))
    return run(detects(layout_of(fit, Settings(seed=index))), workers=1)


def detection(pool: Executor, replicates: int | None) -> None:
    """The rule's rates are those of the stored run. The screen's are measured anew."""
    cells = json.loads(data_text("stored_study.json"))["cells"]
    for cell in cells:
        own = Cell(*(cell[field.name] for field in fields(Cell)))
        cell["now"] = mean(pool.map(partial(_detected, own), range(replicates or 100), chunksize=5))
    faulty = [cell for cell in cells if cell["effect"]]
    parts = {name: [cell for cell in faulty if cell["study"] == name] for name in STUDIES}
    parts |= {"all with an effect": faulty, "no effect": [c for c in cells if not c["effect"]]}
    rows = [
        [name, len(own), *np.mean([[c["published"], c["rule"]["rate"], c["now"]] for c in own], 0)]
        for name, own in parts.items()
    ]
    show(["Study", "Cells", "Rule, as published", "Rule, our run", "Screen"], rows)


def alarms(pool: Executor, replicates: int | None) -> None:
    indices = range(replicates or 400)
    rates = {
        name: np.mean(list(pool.map(partial(alarm_and_flag, name), indices)), axis=0).tolist()
        for name in CORRECT
    }
    rates["mean"] = np.mean(list(rates.values()), axis=0).tolist()
    header = ["Correct model", "The screen finds something", "The headline is a flag"]
    show(header, [[name, *own] for name, own in rates.items()])


def slips(pool: Executor, replicates: int | None) -> None:
    rows = []
    for name, formula in EXAMPLES.items():
        used = rf.fit_lmm(formula, example(name)).rows.tolist()[:replicates]
        named = sum(pool.map(partial(slip_is_named, name), used))
        rows.append([name, "`{}`".format(formula.replace("|", "\\|")), f"{named} of {len(used)}"])
    show(["Data", "Model", "Named"], rows)


def naming(pool: Executor, replicates: int | None) -> None:
    rows = []
    for name, (kind, _) in NAMED.items():
        kinds = list(pool.map(partial(_first_kind, name), range(replicates or 100)))
        found = len(kinds) - kinds.count(None)
        rows.append(
            [name, f"`{kind}`", f"{found} of {len(kinds)}", kinds.count(kind) / max(1, found)]
        )
    show(["Fault", "True kind", "Detected", "Named first, of those"], rows)


def rule(pool: Executor, replicates: int | None) -> None:
    indices = range(replicates or 100)
    flags = {name: sum(pool.map(partial(_flag, name), indices)) for name in RULE}
    show(["Model and data", "Flagged"], [(k, f"{n} of {len(indices)}") for k, n in flags.items()])


if __name__ == "__main__":
    main(__doc__, detection, alarms, naming, slips, rule)
