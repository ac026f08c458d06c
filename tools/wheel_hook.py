"""Compiles the forest kernel into a wheel. hatchling calls this; see pyproject.toml."""

import os
import runpy
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class KernelHook(BuildHookInterface):  # type: ignore[type-arg]
    """The wheel is for this machine, or for the Pyodide platform that RFSPECCHECK_PYODIDE names."""

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        # hatchling loads this file by its path, so its neighbour cannot be imported by name.
        kernel = runpy.run_path(str(Path(self.root) / "tools" / "kernel.py"))
        self._folder = tempfile.TemporaryDirectory()
        if version == "editable":
            kernel["build_native"]()
            return
        folder = Path(self._folder.name)
        if tag := os.environ.get("RFSPECCHECK_PYODIDE"):
            library = kernel["build_side_module"](folder / "libforest.so")
        else:
            _, tag = kernel["native_target"]()
            library = kernel["build_native"](folder / kernel["NATIVE_NAME"])
        build_data["force_include"][str(library)] = f"rfspeccheck/forest/{library.name}"
        build_data.update(pure_python=False, tag=f"py3-none-{tag}")

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._folder.cleanup()
