"""Writes a Pyodide distribution for tests: the real runtime and numpy, and stand-ins for the rest.

Usage: python local_distribution.py FOLDER. The real packages exist only in Pyodide's own download.
"""

import hashlib
import json
import shutil
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
MEAN_TREE = """
import numpy as np

class DecisionTreeRegressor:
    def __init__(self, **settings):
        self.tree_, self.children_left, self.children_right = self, np.ones(1), np.ones(1)
        self.indices, self.indptr = [0], [0, 1]
    def fit(self, x, y, check_input): self.mean = y.mean(); return self
    def predict(self, x, check_input): return np.full(len(x), self.mean)
    def decision_path(self, x, check_input): return self
    def tocsc(self): return self
"""
STAND_INS = {
    "pandas": {"pandas.py": ""},
    "statsmodels": {"statsmodels/regression/mixed_linear_model.py": "raise OSError('a stand-in')"},
    "scikit-learn": {"sklearn/tree.py": MEAN_TREE},
}

folder = Path(sys.argv[1])
shutil.copytree(ROOT / "node_modules/pyodide", folder)
lock = json.loads((folder / "pyodide-lock.json").read_text("utf-8"))


def register(name, wheel, depends):
    digest = hashlib.sha256(wheel.read_bytes()).hexdigest()
    lock["packages"][name].update(file_name=wheel.name, sha256=digest, depends=depends)


numpy = next(ROOT.glob(".cache/site/wheels/numpy-*.whl"))
register("numpy", Path(shutil.copy(numpy, folder)), [])
for name, files in STAND_INS.items():
    stem = f"{name.replace('-', '_')}-0"
    with zipfile.ZipFile(folder / f"{stem}-py3-none-any.whl", "w") as wheel:
        for path, text in {**files, f"{stem}.dist-info/METADATA": f"Name: {name}"}.items():
            wheel.writestr(path, text)
    register(name, Path(wheel.filename), ["numpy"])
(folder / "pyodide-lock.json").write_text(json.dumps(lock), "utf-8")
