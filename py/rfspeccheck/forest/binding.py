"""Calls the compiled kernel through ctypes, which releases the GIL while it runs."""

import ctypes
import functools
import sys
from pathlib import Path

import numpy as np

# Not named like an extension module: it has no Python in it, and serves every Python version.
LIBRARY = Path(__file__).with_name("libforest.dll" if sys.platform == "win32" else "libforest.so")


@functools.cache
def _library() -> ctypes.CDLL:
    if not LIBRARY.exists():
        raise ImportError(
            "The forest kernel is not built. In a clone of this project, run: "
            "pip install . (or, to work in place: python tools/kernel.py)"
        )
    library = ctypes.CDLL(str(LIBRARY))
    for function, pointers, result in [
        (library.rf_workspace_size, 1, ctypes.c_size_t),
        (library.rf_prepare, 2, None),
        (library.rf_answer_size, 2, ctypes.c_size_t),
        (library.rf_run, 3, None),
    ]:
        function.argtypes = [ctypes.c_void_p] * pointers
        function.restype = result
    return library


class Kernel:
    """Runs tasks on one problem. It owns working memory, so each thread needs its own."""

    def __init__(self, problem: bytes) -> None:
        self._problem = problem  # The workspace points into it.
        self._workspace = np.empty(_library().rf_workspace_size(problem), np.uint8)
        _library().rf_prepare(problem, self._workspace.ctypes.data)

    def __call__(self, task: bytes) -> bytes:
        workspace = self._workspace.ctypes.data
        answer = np.empty(_library().rf_answer_size(workspace, task), np.uint8)
        _library().rf_run(workspace, task, answer.ctypes.data)
        return answer.tobytes()
