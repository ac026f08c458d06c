"""Runs inside Pyodide: finds the modules that the site needs by importing them, and packs them.

A pack is a gzipped line of JSON, {path: length}, followed by the files' bytes in that order.
"""

import gzip
import importlib
import importlib.util
import json
import marshal
import pkgutil
import sys
import sysconfig
import zipfile
from pathlib import Path

WHEELS, SOURCE, OUT = Path("/wheels"), Path("/source"), Path("/out")
STDLIB = "/stdlib"  # The worker puts this folder on the path.
SITE = Path(sysconfig.get_path("purelib")).resolve()

# What numpy and the standard library import only in the middle of a call.
IMPORTED_LATE = (
    "numpy.linalg",
    "numpy.ma",
    "numpy.random",
    "numpy.rec",
    "_strptime",
    "_pylong",
    "_ast_unparse",
    "_colorize",
    "linecache",
    "tokenize",
    "copy",
    "heapq",
)
ENCODINGS = ("ascii", "cp437", "latin_1", "unicode_escape", "utf_8_sig", "utf_16_le", "utf_32_le")
NOT_FOR_DECODING = (".__main__", ".cli", ".evaluation", ".mbcs", ".oem", "._win_cp_codecs")
# These only attach help text, which takes a while and which nobody can read in a worker.
EMPTIED = ("numpy._core._add_newdocs", "numpy._core._add_newdocs_scalars")
# Linking numpy's other generators would slow every start. `default_rng` only names RandomState.
RANDOM = """from ._generator import Generator, default_rng
from .bit_generator import SeedSequence
class RandomState: ...
"""


async def pack_runtime(needs: list[str]) -> None:
    """Write python.pack, for every visit, and a pack of what each optional step adds to it."""
    _extract("numpy", "micropip", "chardet")
    for name in (*IMPORTED_LATE, *(f"encodings.{name}" for name in ENCODINGS), *needs):
        _resolve(name)
    first_visit = set(sys.modules)
    _write("python.pack", _files_of(first_visit))

    for package in map(importlib.import_module, ("chardet", "encodings")):
        for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            if not module.name.endswith(NOT_FOR_DECODING):
                importlib.import_module(module.name)
    sys.modules["chardet"].detect("Größe;Café".encode("cp1252"))
    models = {str(path): path.read_bytes() for path in sorted(SITE.glob("chardet/models/*.bin"))}
    _write("chardet.pack", _files_of(set(sys.modules) - first_visit) | models)

    for name in set(sys.modules) - first_visit:  # Either pack may be loaded without the other.
        del sys.modules[name]
    workbook_reader = next(WHEELS.glob("python_calamine-*.whl"))
    await importlib.import_module("micropip").install(f"emfs:{workbook_reader}", deps=False)
    importlib.import_module("python_calamine")
    added = {name for name in set(sys.modules) - first_visit if "python_calamine" not in name}
    _write("micropip.pack", _files_of(added))


def pack_package(names: list[str], panel: list[str]) -> None:
    """Write rfspeccheck.pack, with the `panel`'s modules, and rest.pack, with the others."""
    first: dict[str, bytes] = {}
    rest: dict[str, bytes] = {}
    for name in names:
        content = (SOURCE / name).read_bytes()
        if name.endswith(".py"):
            module = name.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
            pack = first if module in panel else rest
            pack[f"{SITE}/{name}c"] = _bytecode(content, name, optimize=0)
        else:
            first[f"{SITE}/{name}"] = content
    _write("rfspeccheck.pack", first)
    _write("rest.pack", rest)


def _extract(*projects: str) -> None:
    for project in projects:
        with zipfile.ZipFile(next(WHEELS.glob(f"{project}-*.whl"))) as wheel:
            wheel.extractall(SITE)
    (SITE / "numpy/random/__init__.py").write_text(RANDOM)
    importlib.invalidate_caches()


def _resolve(name: str) -> None:
    try:
        pkgutil.resolve_name(name)
    except (ImportError, AttributeError) as error:
        raise ImportError(f"rfspeccheck uses {name}, which the browser's Python lacks") from error


def _files_of(modules: set[str]) -> dict[str, bytes]:
    files = {}
    for name in sorted(modules):
        spec = getattr(sys.modules[name], "__spec__", None)
        if spec is None or not spec.has_location:
            continue
        content = b"" if name in EMPTIED else spec.loader.get_data(spec.origin)
        _, zipped, inside = spec.origin.partition(".zip/")
        path = f"{STDLIB}/{inside}" if zipped else spec.origin
        if path.endswith(".py"):
            files[f"{path}c"] = _bytecode(content, path, optimize=2)
        else:
            files[path] = content
    return files


def _bytecode(source: bytes, path: str, optimize: int) -> bytes:
    code = compile(source, path, "exec", dont_inherit=True, optimize=optimize)
    return importlib.util.MAGIC_NUMBER + bytes(12) + marshal.dumps(code)


def _write(name: str, files: dict[str, bytes]) -> None:
    index = json.dumps({path: len(content) for path, content in files.items()})
    (OUT / name).write_bytes(
        gzip.compress(b"".join([f"{index}\n".encode(), *files.values()]), mtime=0)
    )
