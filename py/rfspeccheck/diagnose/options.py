"""The settings that both checks share, validated once."""

from dataclasses import dataclass
from numbers import Integral, Real

from ..errors import InputError
from ..forest import Grower

MIN_PERMUTATIONS = 40  # With fewer, no draw lies beyond the 97.5th percentile.
MAX_PERMUTATIONS = 100_000
MAX_TREES = 100_000


def whole_number(name: str, value: object, low: int, high: int) -> int:
    whole = isinstance(value, Integral) or (isinstance(value, float) and value.is_integer())
    if isinstance(value, bool) or not whole or not low <= int(value) <= high:  # type: ignore[call-overload]
        raise InputError(f"{name} must be a whole number from {low:,} to {high:,}, not {value!r}.")
    return int(value)  # type: ignore[call-overload,no-any-return]


def checked_seed(seed: object) -> int:
    return whole_number("seed", seed, 0, 2**64 - 1)


def checked_threshold(threshold: object) -> float:
    if not isinstance(threshold, Real) or not 0 <= float(threshold) < 1:
        raise InputError(f"threshold must be at least 0 and below 1, not {threshold!r}.")
    return float(threshold)


@dataclass(frozen=True)
class Options:
    B: int = 500
    threshold: float = 0.05
    trees: int = 500
    seed: int = 1
    engine: str = "builtin"

    def __post_init__(self) -> None:
        if isinstance(self.B, Real) and self.B < MIN_PERMUTATIONS:
            raise InputError(
                f"B = {self.B} permutations are too few for a 97.5th percentile. "
                f"Use at least {MIN_PERMUTATIONS}; the method's default is 500."
            )
        checked = {
            "B": whole_number("B", self.B, MIN_PERMUTATIONS, MAX_PERMUTATIONS),
            "threshold": checked_threshold(self.threshold),
            "trees": whole_number("trees", self.trees, 1, MAX_TREES),
            "seed": checked_seed(self.seed),
        }
        for name, value in checked.items():
            object.__setattr__(self, name, value)
        Grower(self.trees, self.engine)

    @property
    def grower(self) -> Grower:
        return Grower(self.trees, self.engine)
