"""Inputs for the forest's tests and benchmarks. Needs numpy alone, so it runs under Pyodide."""

import hashlib
import json

import numpy as np

from rfspeccheck.forest import Grower, run
from rfspeccheck.steps import Progress
from rfspeccheck.table import read_table

QUIET = Progress("forest")


def reference_cases(reference):
    return json.loads((reference / "forests.json").read_text())


def reference_problem(reference, fit_name, predictors, cluster, residuals="conditional"):
    """Predictors (p, n), R's residuals and the clusters' starts, with rows sorted by cluster."""
    fits = json.loads((reference / "fits.json").read_text())
    fit = next(fit for fit in fits if fit["name"] == fit_name)
    saved = read_table(reference / fit["residuals"])
    return problem_from(
        read_table(reference / fit["data"]),
        saved["row"].astype(int) - 1,
        saved[residuals],
        predictors,
        cluster,
    )


def problem_from(table, rows, y, predictors, cluster):
    def coded(name):
        column = table.column(name)
        if column.is_numeric and name != cluster:
            return column.numbers()[rows]
        return np.unique(column.factor().codes[rows], return_inverse=True)[1] + 1.0

    ids = coded(cluster)
    order = np.argsort(ids, kind="stable")
    starts = np.r_[0, np.cumsum(np.unique(ids, return_counts=True)[1])]
    return np.array([coded(name)[order] for name in predictors]), y[order], starts


def fixed_problem(rows, levels):
    """Predictors with these numbers of levels, from integer arithmetic that no platform rounds."""

    def noise(stream):
        digest = hashlib.shake_128(f"{rows} {stream}".encode()).digest(4 * rows)
        return np.frombuffer(digest, "<u4").astype(np.int64)

    x = np.array([noise(i) % count / 8 for i, count in enumerate(levels)])
    y = (noise("y") % 2001 - 1000) / 500 + (x[0] > np.median(x[0]))
    return x, y, np.r_[np.arange(0, rows, 5), rows]


def fingerprint(workers=None):
    """Answers from every mode and every path through the kernel, as exact text."""
    answers = {}
    for rows, levels, grower in [
        (30, [7], Grower(600)),
        (200, [10**6, 20], Grower(100)),
        (1500, [300, 6, 2, 10**6, 34], Grower(40)),
        (1500, [5, 6, 3], Grower(25, mtry=2, min_split=300)),
        (40_000, [10**6, 8000], Grower(3)),
    ]:
        x, y, starts = fixed_problem(rows, levels)
        explained = run(grower.explain(x, y, (1,), QUIET), workers)
        null = run(grower.permuted(x, y, starts, 3, (2,), lambda _: QUIET), workers)
        scores = run(grower.scores(x, np.array([y[::-1], y + 1e8 * x[0]]), (3,), QUIET), workers)
        values = [explained.r2, *explained.importance, *null, *scores]
        answers[f"{rows} rows, levels {levels}"] = [repr(float(value)) for value in values]
    return answers
