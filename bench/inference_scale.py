"""CPU time of a fit and its tests, for each error structure, as the rows grow.

python -m bench.inference_scale [ROUNDS]
"""

import sys
import time

import numpy as np

import rfspeccheck as rf
from bench.page import table

SIZES = (20_000, 200_000)
VISITS = 8
MEAN = "y ~ arm * x"
SERIAL = {"correlation": "ar1(time)", "variance": "exp(x)"}
# Each has a name, the number of clusters for so many rows, the random effects and the options.
CASES = [
    ("Random slope, 8 rows a cluster", lambda n: n // VISITS, "+ (x | id)", {}),
    ("AR(1) and `exp`, 8 rows a cluster", lambda n: n // VISITS, "+ (1 | id)", SERIAL),
    ("Unstructured, 8 visits", lambda n: n // VISITS, "+ us(time | id)", {}),
    ("Unstructured and `ident`, 4 visits", lambda n: n // 4, "+ us(time | id) + ident(arm)", {}),
    ("Unstructured in 20 sites, 4 visits", lambda n: n // 4, "+ (1 | site) + us(time | id)", {}),
    ("AR(1) and `exp`, 3 clusters", lambda _: 3, "+ (1 | id)", SERIAL),
]


def simulate(rows, clusters):
    rng, size = np.random.default_rng(1), rows // clusters
    ids, x = np.repeat(np.arange(clusters), size), rng.normal(size=clusters * size)
    noise = np.convolve(rng.normal(size=len(x)), 0.5 ** np.arange(10), "same")
    effects = rng.normal(size=(3, max(clusters, 20)))
    y = effects[0, ids] + 0.3 * x * effects[1, ids] + 0.3 * effects[2, ids % 20] + noise
    times, arm = np.tile(np.arange(size), clusters), rng.integers(2, size=len(x))
    return {"y": y, "x": x, "id": ids, "site": ids % 20, "time": times, "arm": arm}


def timed(work):
    began = time.process_time()
    return work(), time.process_time() - began


def measure(formula, data, options):
    fit, fitting = timed(lambda: rf.fit_lmm(formula, data, **options))
    assert fit.converged
    _, testing = timed(lambda: (str(fit), fit.effects(robust=True), fit.anova(robust=True)))
    return fitting, testing


def row(name, clusters, random, options, rounds):
    formula, medians = f"{MEAN} {random}", []
    measure(formula, simulate(2000, clusters(2000)), options)  # The first fit loads modules.
    for rows in SIZES:
        data = simulate(rows, clusters(rows))
        medians.append(np.median([measure(formula, data, options) for _ in range(rounds)], axis=0))
    return [name, *(f"{small:.2f} → {large:.2f}" for small, large in zip(*medians, strict=True))]


if __name__ == "__main__":
    rounds = int(sys.argv[1]) if sys.argv[1:] else 3
    print(table(["Model", "Fit, s", "Tests, s"], [row(*case, rounds) for case in CASES]))
