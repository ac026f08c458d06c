"""The data of the four simulation studies.

The quadratic generator is the author's. The other three, and sorting time within each cluster,
are reconstructions from her description.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Real

import numpy as np

from ..arrays import Floats
from ..errors import InputError, did_you_mean
from ..options import whole_number
from ..settings import checked_seed
from ..table import Table, as_table

FORMULA = "y ~ time + (1 | cluster)"
PREDICTORS = "~ time + cluster"
MAX_ROWS = 2_000_000


@dataclass(frozen=True)
class Study:
    """`effects` and `sigmas` span the published grid; the rest sets up the live panel."""

    label: str
    effect_label: str
    description: str
    effects: tuple[float, ...]
    sigmas: tuple[float, ...]
    max_effect: float
    effect: float
    sigma: float


STUDIES = {
    "quadratic": Study(
        "Missing curve",
        "Quadratic effect",
        "The mean bends with time², but the model is a straight line.",
        (0, 0.05, 0.3),
        (1, 3, 5),
        max_effect=0.4,
        effect=0.3,
        sigma=3,
    ),
    "slope": Study(
        "Missing random slope",
        "Slope variance",
        "Each cluster has its own slope, but the model gives them all the same one.",
        (0, 0.15, 0.4),
        (1, 3),
        max_effect=0.6,
        effect=0.4,
        sigma=3,
    ),
    "ar1": Study(
        "Correlated errors",
        "Correlation ρ",
        "Neighbouring errors are alike, but the model takes them as independent.",
        (0, 0.3, 0.6),
        (1, 3),
        max_effect=0.9,
        effect=0.6,
        sigma=3,
    ),
    "heteroscedastic": Study(
        "Unequal variance",
        "Variance growth",
        "The errors' variance grows with time, but the model holds it constant.",
        (0, 0.3, 0.6),
        (1, 3),
        max_effect=1,
        effect=0.6,
        sigma=3,
    ),
}


@dataclass(frozen=True)
class Cell:
    """One setting of one study."""

    study: str
    clusters: int
    size: int
    sigma: float
    effect: float

    def __post_init__(self) -> None:
        if not isinstance(self.study, str) or self.study not in STUDIES:
            raise InputError(
                f"study must be one of {', '.join(STUDIES)}, not {self.study!r}."
                f"{did_you_mean(str(self.study), STUDIES)}"
            )
        for name in ("clusters", "size"):
            object.__setattr__(self, name, whole_number(name, getattr(self, name), 1, MAX_ROWS))
        for name in ("sigma", "effect"):
            value = getattr(self, name)
            if not isinstance(value, Real) or not np.isfinite(float(value)):
                raise InputError(f"{name} must be a finite number, not {value!r}.")
            object.__setattr__(self, name, float(value))
        if self.clusters * self.size > MAX_ROWS:
            raise InputError(f"clusters × size is past the limit of {MAX_ROWS:,} rows.")
        if self.sigma <= 0:
            raise InputError(f"sigma must be above 0, not {self.sigma:g}.")
        if self.study == "ar1" and abs(self.effect) >= 1:
            raise InputError("The effect of the ar1 study is a correlation, between -1 and 1.")
        if self.study in ("slope", "heteroscedastic") and self.effect < 0:
            raise InputError(f"The effect of the {self.study} study cannot be negative.")

    def generate(self, seed: int | Sequence[int]) -> Table:
        rng, shape = np.random.default_rng(seed), (self.clusters, self.size)
        time = np.sort(rng.uniform(0, 10, shape), axis=1)
        intercepts = rng.normal(size=(self.clusters, 1))
        errors = self.sigma * rng.normal(size=shape)
        y = 2 + 0.5 * time + intercepts + self._with_fault(time, errors, rng)
        cluster, visit = np.indices(shape) + 1
        columns = {"y": y, "time": time, "visit": visit, "cluster": cluster}
        return as_table({name: values.ravel() for name, values in columns.items()})

    def _with_fault(self, time: Floats, errors: Floats, rng: "np.random.Generator") -> Floats:
        effect = self.effect
        if self.study == "quadratic":
            return errors + effect * time**2
        if self.study == "slope":
            return errors + rng.normal(0, effect**0.5, (self.clusters, 1)) * time
        if self.study == "heteroscedastic":
            return errors * np.sqrt(1 + effect * time)
        for visit in range(1, self.size):
            errors[:, visit] = (
                effect * errors[:, visit - 1] + (1 - effect**2) ** 0.5 * errors[:, visit]
            )
        return errors


def simulate(
    study: str = "quadratic",
    clusters: int = 20,
    size: int = 10,
    sigma: float = 3,
    effect: float = 0.3,
    seed: int = 123,
) -> Table:
    """One data set, with columns y, time, visit and cluster, for `y ~ time + (1 | cluster)`.

    `study` is "quadratic", "slope", "ar1" or "heteroscedastic". At effect 0 that model is right.
    """
    return Cell(study, clusters, size, sigma, effect).generate(checked_seed(seed))
