"""Repairs of a generalised model that cannot be fitted here, but can be by R's glmmTMB."""

from dataclasses import dataclass

from ..fit.base import Fit
from ..formula import Name, Node


@dataclass(frozen=True)
class Process:
    """An AR(1) process in each cluster's linear predictor, over shared visits or `by_rank`."""

    time: Node
    cluster: tuple[Name, ...]
    by_rank: bool


@dataclass(frozen=True, eq=False)
class Elsewhere:
    """`fit` with another of glmmTMB's families, a part for `zeros`, a varying θ or a process."""

    fit: Fit
    family: str | None = None
    zeros: bool = False
    dispersion: Node | None = None
    process: Process | None = None

    @property
    def variables(self) -> list[Node]:
        """Those that the model may lack."""
        return [node for node in (self.dispersion, self.process and self.process.time) if node]
