"""Builds the wheel that micropip installs in stock Pyodide, as in JupyterLite."""

import json
import os
import subprocess
import sys
from pathlib import Path

from tools.cache import ROOT


def build_pyodide_wheel(folder: Path) -> Path:
    """Write the wheel, tagged for the site's own Pyodide, into `folder`, and return its path."""
    lock = json.loads((ROOT / "node_modules/pyodide/pyodide-lock.json").read_text("utf-8"))
    tag = f"pyemscripten_{lock['info']['abi_version']}_wasm32"
    command = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder.resolve()]
    environment = {**os.environ, "RFSPECCHECK_PYODIDE": tag}
    subprocess.run(list(map(str, command)), cwd=ROOT, env=environment, check=True)
    return next(folder.glob(f"rfspeccheck-*-{tag}.whl"))
