"""Gather the site's parts and hand them to the bundler."""

import json
import subprocess
from dataclasses import asdict
from pathlib import Path

from filelock import FileLock

from rfspeccheck.present.code import RESIDUAL_RECIPES
from rfspeccheck.simulation.generators import STUDIES
from rfspeccheck.simulation.plan import CLUSTERS, SIZES
from rfspeccheck.table.limits import MAX_BYTES
from rfspeccheck.table.options import ENCODINGS
from tools import kernel
from tools.boundary.options import declared_options
from tools.cache import CACHE, ROOT, cached
from tools.distribution import distribution_files
from tools.licences import licences
from tools.packs import PACKAGE, packs, wheels
from tools.pyodide_wheel import build_pyodide_wheel
from tools.readstat_module import readstat_module, readstat_source


def build_site(out: Path, pyodide: Path | None = None) -> None:
    CACHE.mkdir(parents=True, exist_ok=True)
    with FileLock(CACHE / "lock"):
        job = {
            "out": out,
            "maxFileBytes": MAX_BYTES,
            "wheel": _pyodide_wheel(),
            "licences": licences(wheels(), readstat_source()),
            "studies": {
                name: asdict(study) | {"clusters": CLUSTERS, "sizes": SIZES}
                for name, study in STUDIES.items()
            },
            "options": declared_options(),
            "recipes": RESIDUAL_RECIPES,
            "encodings": ENCODINGS,
            "copies": distribution_files(pyodide) if pyodide else {},
            "assets": {
                "pyodide.asm.wasm": ROOT / "node_modules/pyodide/pyodide.asm.wasm",
                "forest.wasm": _kernels(),
                "readstat.wasm": readstat_module(),
                "python_calamine.whl": next(wheels().glob("python_calamine-*.whl")),
                **packs(),
                **{path.name: path for path in sorted((ROOT / "examples").glob("*.csv"))},
                **{
                    path.name: path
                    for path in sorted(PACKAGE.glob("simulation/data/stored_*.json"))
                },
            },
        }
        message = json.dumps(job, default=str)
        subprocess.run(["node", ROOT / "tools/site.js"], input=message, text=True, check=True)
    print(f"Built {out}")


def _kernels() -> Path:
    """Build the native kernel in place, and return the WebAssembly one."""

    def compile_both(folder: Path) -> None:
        kernel.build_native()
        kernel.build_wasm(folder / "forest.wasm")

    sources = [Path(kernel.__file__), *sorted(kernel.SOURCE.parent.glob("*.[ch]"))]
    folder = cached("kernel", sources, compile_both)
    if not (kernel.FOREST / kernel.NATIVE_NAME).exists():
        kernel.build_native()
    return folder / "forest.wasm"


def _pyodide_wheel() -> Path:
    sources = [p for p in PACKAGE.rglob("*") if p.is_file() and p.suffix not in (".pyc", ".so")]
    recipe = [ROOT / "pyproject.toml", ROOT / "package-lock.json", *(ROOT / "tools").glob("*.py")]
    return next(cached("wheel", sorted(sources + recipe), build_pyodide_wheel).iterdir())
