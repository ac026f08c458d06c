"""Repairs of a generalised model that cannot be fitted here, though R may fit them."""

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
    """`fit` with another family, a varying dispersion, a process, or effects by threshold."""

    fit: Fit
    family: str | None = None
    dispersion: Node | None = None
    process: Process | None = None
    nominal: Node | None = None

    @property
    def variables(self) -> list[Node]:
        """Those that the model may lack."""
        nodes = self.dispersion, self.process and self.process.time, self.nominal
        return [node for node in nodes if node]

    @property
    def function(self) -> str | None:
        """R's, if it has one."""
        formula = self.fit.model.formula
        if not self.nominal:
            return "glmmTMB" if self.fit.model.law.in_r else None
        plain = len(formula.random) == 1 and not formula.random[0].effects.terms
        return "clmm2" if plain else None
