"""The licences of everything that a built site hands to its visitors."""

import json
import re
import textwrap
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
EXAMPLES = """These files keep their own licences, whose terms follow this list. The MIT licence
above does not cover them. "≥" allows that version or any later one."""


def _example_rows(folder: Path) -> dict[str, list[str]]:
    """The table of the folder's README, by file."""
    rows = re.findall(r"^\| `(.+?)` \| (.+) \|$", (folder / "README.md").read_text("utf-8"), re.M)
    return {name: rest.replace("*", "").split(" | ") for name, rest in rows}


def example_licences(folder: Path = ROOT / "examples") -> dict[str, str]:
    """Each data set's source and licence, and then the terms of those licences."""
    rows, notices, terms = _example_rows(folder), [], {}
    for path in sorted(folder.glob("*.csv")):
        if path.name not in rows:
            raise SystemExit(f"Give the source and licence of {path.name} in {folder}/README.md.")
        holds, source, package, licence = rows[path.name]
        for version in re.findall(r"\d+", licence) or [""]:
            name = f"{licence.split()[0]} {version}".strip()
            terms[name] = (folder / "licences" / f"{name.replace(' ', '-')}.txt").read_text("utf-8")
        lines = [
            f"{holds}.",
            f"Source: {source}.",
            f"Written as CSV from the R package {package}.",
            f"Licence: {licence}.",
        ]
        body = (
            textwrap.fill(line, 80, initial_indent="  ", subsequent_indent="  ") for line in lines
        )
        notices.append("\n".join([path.name, *body]))
    return {"Example data": "\n\n".join([EXAMPLES, *notices]), **dict(sorted(terms.items()))}


def licences(wheels: Path, readstat: Path) -> str:
    texts = {"RandomForestSpecCheck": (ROOT / "LICENSE").read_text("utf-8"), **example_licences()}
    texts["Pyodide"] = PYODIDE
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
