"""How far engine="sklearn" is from the built-in forest and from ranger, on the reference cases.

Usage: python bench/forest_sklearn.py [FORESTS]
"""

import sys
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[1]
sys.path.append(str(ROOT / "tests" / "python"))
from forest_cases import QUIET, reference_cases, reference_problem  # noqa: E402

from rfspeccheck.forest import Grower, run  # noqa: E402

REFERENCE = ROOT.parent / "shared" / "reference"
count = int(sys.argv[1]) if len(sys.argv) > 1 else 10

print("| Case | Predictors | ranger | Built-in | scikit-learn | Difference (SE) |")
print("| --- | --- | ---: | ---: | ---: | ---: |")
for case in reference_cases(REFERENCE):
    x, y, _ = reference_problem(
        REFERENCE, case["fit"], case["predictors"], case["cluster"], case["residuals"]
    )
    ours, theirs = (
        run(Grower(engine=engine).variants([x] * count, y, (1,), QUIET), workers=1)
        for engine in ("builtin", "sklearn")
    )
    error = np.sqrt((ours.var(ddof=1) + theirs.var(ddof=1)) / count)
    means = " | ".join(f"{r2:.3f}" for r2 in (case["observed"]["mean"], ours.mean(), theirs.mean()))
    difference = f"{theirs.mean() - ours.mean():+.3f} ({error:.3f})"
    print(
        f"| {case['fit']} | {', '.join(case['predictors'])} | {means} | {difference} |", flush=True
    )
