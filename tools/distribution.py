"""Picks, from a copy of Pyodide's full distribution, the files that a second opinion loads."""

import hashlib
import json
from pathlib import Path
from typing import Any

from tools.cache import ROOT

LOCK = "pyodide-lock.json"
RUNTIME = ("pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm", "python_stdlib.zip", LOCK)
PACKAGES = ("pandas", "statsmodels", "scikit-learn")


def distribution_files(folder: Path) -> dict[str, Path]:
    """By their paths in the site. Packages are checked against the hashes in the copy's lock."""
    ours = _lock(ROOT / "node_modules/pyodide")["info"]
    lock = _lock(folder)
    if lock["info"] != ours:  # The package travels as bytecode, which only one Python can read.
        raise SystemExit(f"{folder} is not the Pyodide version that package.json pins.")
    files = {name: _existing(folder / name) for name in RUNTIME}
    wanted = list(PACKAGES)
    for name in wanted:
        package = lock["packages"][name]
        path = files[package["file_name"]] = _existing(folder / package["file_name"])
        if hashlib.sha256(path.read_bytes()).hexdigest() != package["sha256"]:
            raise SystemExit(f"{path} does not match its hash in {LOCK}.")
        wanted += [needed for needed in package["depends"] if needed not in wanted]
    return {f"pyodide/{name}": path for name, path in files.items()}


def _lock(folder: Path) -> Any:
    return json.loads(_existing(folder / LOCK).read_text("utf-8"))


def _existing(path: Path) -> Path:
    if not path.is_file():
        raise SystemExit(f"{path} is missing. Name the folder of Pyodide's full distribution.")
    return path.resolve()
