"""Random forest specification checks for mixed models.

The published diagnostic is Katherine Delno's (University of Washington, 2025). This is an
independent implementation, and the screen is its own.
"""

import importlib
import importlib.util
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .public import *  # noqa: F403
else:

    def __getattr__(name: str) -> object:
        """The public names load on first use, so that the page's first run loads only its own."""
        if name.startswith("_") and name != "__all__":
            raise AttributeError(name)
        if importlib.util.find_spec(f"{__name__}.{name}"):
            return importlib.import_module(f".{name}", __name__)
        public = importlib.import_module(".public", __name__)
        globals().update({key: getattr(public, key) for key in [*public.__all__, "__all__"]})
        if name not in globals():
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return globals()[name]

    def __dir__() -> list[str]:
        return __getattr__("__all__")


__version__ = "0.2.0"
