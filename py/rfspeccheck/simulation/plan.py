"""What a study runs: its cells, its settings, and one replicate."""

import hashlib
import itertools
from collections.abc import Iterable, Mapping
from dataclasses import asdict, astuple, dataclass, replace
from typing import Any, TypeAlias, TypeVar

from ..errors import InputError
from ..fit.fitting import fit_lmm
from ..forest import run
from ..options import whole_number
from ..settings import Settings
from ..steps import Steps
from .generators import FORMULA, PREDICTORS, STUDIES, Cell
from .rates import Verdicts, judge

T = TypeVar("T")
Choice: TypeAlias = T | Iterable[T] | None  # One value, several, or None for the published ones.

CLUSTERS, SIZES = (10, 20, 50), (5, 10)
REPLICATES = 100
MAX_REPLICATES = 1_000_000  # In all cells together.


def _chosen(choice: Any, published: Iterable[Any]) -> list[Any]:
    if choice is None:
        return list(published)
    return [choice] if isinstance(choice, str) or not isinstance(choice, Iterable) else list(choice)


def grid(
    study: Choice[str] = None,
    clusters: Choice[int] = None,
    size: Choice[int] = None,
    sigma: Choice[float] = None,
    effect: Choice[float] = None,
) -> list[Cell]:
    """Every combination of these values. Whatever is left out takes its published values."""
    cells = []
    for name in _chosen(study, STUDIES):
        Cell(name, 1, 1, 1, 0)  # Checks the name.
        axes = zip(
            (clusters, size, sigma, effect),
            (CLUSTERS, SIZES, STUDIES[name].sigmas, STUDIES[name].effects),
            strict=True,
        )
        cells += [Cell(name, *values) for values in itertools.product(*(_chosen(*a) for a in axes))]
    return cells


@dataclass(frozen=True)
class Plan:
    cells: tuple[Cell, ...]
    replicates: int
    settings: Settings

    def __post_init__(self) -> None:
        object.__setattr__(self, "cells", tuple(dict.fromkeys(self.cells)))
        if not self.cells:
            raise InputError("The study has no cells.")
        most = MAX_REPLICATES // len(self.cells)
        object.__setattr__(self, "replicates", whole_number("replicates", self.replicates, 1, most))

    @property
    def total(self) -> int:
        return len(self.cells) * self.replicates

    def schedule(self) -> Iterable[tuple[int, int]]:
        """(cell, index) for every replicate, round by round, so that all cells fill evenly."""
        return ((c, index) for index in range(self.replicates) for c in range(len(self.cells)))

    def to_dict(self) -> dict[str, Any]:
        cells = [asdict(cell) for cell in self.cells]
        kept = self.settings.part("run") | {"engine": self.settings.engine}
        return {"cells": cells, "replicates": self.replicates, **kept}

    @classmethod
    def from_dict(cls, given: Mapping[str, Any]) -> "Plan":
        settings = {
            key: value for key, value in given.items() if key not in ("cells", "replicates")
        }
        return cls(
            tuple(Cell(**cell) for cell in given["cells"]),
            given["replicates"],
            Settings(**settings),
        )


def replicate_seed(seed: int, *identity: object) -> int:
    """A seed that depends on nothing but the run's seed and which replicate this is."""
    return int.from_bytes(hashlib.sha256(repr((seed, *identity)).encode()).digest()[:8], "little")


def replicate(cell: Cell, index: int, settings: Settings) -> Steps[Verdicts]:
    data_seed, check_seed = (
        replicate_seed(settings.seed, *astuple(cell), index, k) for k in (0, 1)
    )
    try:
        fit = fit_lmm(FORMULA, cell.generate(data_seed))
        return (yield from judge(fit, replace(settings, seed=check_seed, predictors=PREDICTORS)))
    except InputError as error:
        return Verdicts(failure=str(error))


def run_replicate(cell: Cell, index: int, settings: Settings) -> Verdicts:
    """One replicate on one core: the unit of work that an executor is given."""
    return run(replicate(cell, index, settings), workers=1)
