"""What a user typed or pasted, as a plain formula and options. Nothing is evaluated."""

from .calls import read_typed
from .structures import Typed

__all__ = ["Typed", "read_typed"]
