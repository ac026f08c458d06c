"""The licences of everything that a built site hands to its visitors."""

import json
import zipfile
from pathlib import Path

from tools.cache import ROOT

BUNDLED = (
    "@observablehq/plot",
    "@preact/signals",
    "preact",
    "docx",
    "@fontsource/source-serif-4",
    "@fontsource-variable/source-sans-3",
)
# Its npm package holds no licence file.
PYODIDE = """Mozilla Public License 2.0: https://mozilla.org/MPL/2.0/
The source is at https://github.com/pyodide/pyodide. It includes CPython, under the Python Software
Foundation License: https://docs.python.org/3/license.html"""


def licences(wheels: Path, readstat: Path) -> str:
    texts = {"RandomForestSpecCheck": (ROOT / "LICENSE").read_text("utf-8"), "Pyodide": PYODIDE}
    texts["ReadStat"] = (readstat / "LICENSE").read_text("utf-8")
    for path in sorted(wheels.glob("*.whl")):
        with zipfile.ZipFile(path) as wheel:
            names = [n for n in wheel.namelist() if ".dist-info/licenses/" in n]
            texts[path.name.partition("-")[0]] = "\n".join(wheel.read(n).decode() for n in names)
    packages = list(BUNDLED)
    for name in packages:  # The list grows by each package's own dependencies.
        folder = ROOT / "node_modules" / name
        texts[name] = "\n".join(path.read_text("utf-8") for path in folder.glob("LICENSE*"))
        needs = json.loads((folder / "package.json").read_bytes()).get("dependencies", {})
        packages += [need for need in needs if need not in packages and "@types/" not in need]
    return "\n\n".join(
        f"{name}\n{'=' * len(name)}\n\n{text.strip()}" for name, text in texts.items()
    )
