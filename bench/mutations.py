"""Do the tests catch a wrong statistic with no R and no ../shared? python bench/mutations.py.

Each fault is planted in a copy of the project, which must have its forest kernel built.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
FITS = ["test_answers.py", "-k", "a_fit"]
FORESTS = ["test_answers.py", "test_forest.py", "-k", "ranger or stored_ones"]
# The fault, its file, the right text and the wrong one, and the tests to run.
FAULTS = [
    ("power() is exp()", "model/structure.py", "np.log(np.abs(raw))", "np.abs(raw)", FITS),
    (
        "A variance function scales the variance, not the SD",
        "model/structure.py",
        "np.exp((parameters @ self.features)",
        "np.exp((parameters @ self.features / 2)",
        FITS,
    ),
    (
        "Weights are inverted",
        "solver/likelihood.py",
        "_weight / weights",
        "_weight * weights",
        FITS,
    ),
    ("ar1() ignores gaps", "model/structure.py", 'kind == "order":', 'kind != "car1":', FITS),
    ("car1() ignores time", "model/structure.py", 'kind == "order":', 'kind != "ar1":', FITS),
    (
        "ar1h is csh",
        "model/covariances.py",
        "** np.arange(k),",
        "** np.arange(k).clip(0, 1),",
        FITS,
    ),
    (
        "toep is banded",
        "model/covariances.py",
        "by_lag[..., _lags(k)]",
        "by_lag[..., _lags(k) % 3]",
        FITS,
    ),
    ("The df ignore σ", "effects/satterthwaite.py", "+ 2 / self.residual_df", "+ 1e-9", FITS),
    ("CR2 is CR3", "effects/leverage.py", "= inflate @ (l", "= inflate @ inflate @ (l", FITS),
    ("A node of 5 is split", "forest/grower.py", "split: int = 6", "split: int = 5", FORESTS),
    ("A node of 6 is not", "forest/grower.py", "split: int = 6", "split: int = 7", FORESTS),
]


def first_failure(copy, tests):
    """With an empty PATH, so that there is no R."""
    done = subprocess.run(
        [sys.executable, "-B", "-m", "pytest", "-xq", "--tb=no", *tests],
        cwd=copy / "tests/python",
        env=os.environ | {"PATH": "", "CI": "true", "PYTHONPATH": str(copy / "py")},
        capture_output=True,
        text=True,
    )
    assert done.returncode in (0, 1), done.stdout + done.stderr
    return next(iter(re.findall(r"^FAILED (.*?)(?: - .*)?$", done.stdout, re.M)), None)


def survivors(copy):
    for tests in (FITS, FORESTS):
        assert first_failure(copy, tests) is None, "The tests fail with no fault planted."
    for fault, file, right, wrong, tests in FAULTS:
        path = copy / "py/rfspeccheck" / file
        source = path.read_text(encoding="utf-8")
        assert source.count(right) == 1, f"{file} has changed, so '{fault}' needs a new text."
        path.write_text(source.replace(right, wrong), encoding="utf-8")
        failure = first_failure(copy, tests)
        path.write_text(source, encoding="utf-8")
        print(f"{fault}: {failure or 'NOT CAUGHT'}", flush=True)
        if failure is None:
            yield fault


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder) / "project"
        for part in ("py", "tests", "examples"):
            shutil.copytree(ROOT / part, copy / part, ignore=shutil.ignore_patterns("__pycache__"))
        shutil.copy(ROOT / "pyproject.toml", copy)
        sys.exit(len(list(survivors(copy))))
