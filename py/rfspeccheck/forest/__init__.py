"""Random forests with ranger's rules, reduced to what the diagnostic needs: out-of-bag error."""

from .driver import run
from .grower import Explained, Grower

__all__ = ["Explained", "Grower", "run"]
