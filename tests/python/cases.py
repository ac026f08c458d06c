"""Quick analyses of real data, for the tests of what the product says about it."""

import numpy as np
from conftest import ROOT

import rfspeccheck as rf

SLEEP = "Reaction ~ Days + (1 | Subject)"
GROWTH = "weight ~ Time * factor(Diet) + (1 | Chick)"


def example(name):
    return rf.read_table(ROOT / "examples" / f"{name}.csv")


def reference(shared, name):
    return rf.read_table(shared / "reference" / "data" / f"{name}.csv")


def checked(formula, data, model=None, **options):
    fit = rf.fit_lmm(formula, data, **model or {})
    return rf.check(fit, data, **{"B": 40, "trees": 10, "workers": 1, **options})


def drawn(make, seed=0, **options):
    """The formula and the data of one of the benchmark's linear designs."""
    problem = make(np.random.default_rng(seed), **options)
    return {name: problem[name] for name in ("formula", "data")}


def mended(formula, data, model=None, **options):
    return rf.repair(rf.fit_lmm(formula, data, **model or {}), data, trees=10, **options)


def scaled(table, column, rows, factor):
    values = np.array(table[column])
    values[rows] *= factor
    return table.with_numbers(column, values)
