"""The error raised for bad input, and helpers that make its messages useful."""

import difflib
import importlib
from collections.abc import Iterable
from types import ModuleType
from typing import Any


class InputError(ValueError):
    """Something in the data or the settings must change; the message says what.

    `details` holds JSON-ready facts from which the page can offer a fix.
    """

    def __init__(self, message: str, **details: Any) -> None:
        super().__init__(message)
        self.details = details


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """A sentence that suggests the known name nearest to `name`, or "" if none is near."""
    by_folded = {candidate.casefold(): candidate for candidate in known}
    nearest = difflib.get_close_matches(name.casefold(), by_folded, n=1, cutoff=0.5)
    return f" Did you mean '{by_folded[nearest[0]]}'?" if nearest else ""


def require(module: str, *, extra: str, purpose: str) -> ModuleType:
    """Import an optional dependency, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        root = module.partition(".")[0]
        package = {"sklearn": "scikit-learn", "python_calamine": "python-calamine"}.get(root, root)
        raise ImportError(
            f"{purpose} needs {package}. Install it with: pip install {package} "
            f'(or, in a clone of this project: pip install ".[{extra}]")'
        ) from error
