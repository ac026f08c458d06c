"""The published rule's result, and the decision itself."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..arrays import Floats
from ..text import Report
from .options import MIN_PERMUTATIONS, Options
from .report import VERDICTS, interpret, report

__all__ = ["LOWER", "UPPER", "VERDICTS", "CheckResult", "is_flagged"]

LOWER, UPPER = 0.025, 0.975


def is_flagged(observed: float, upper: float, reordered: Floats, threshold: float) -> bool:
    """The rule, less any flag that only the order of the cluster ids explains."""
    bar = max(upper, threshold)
    by_order = len(reordered) and np.median(reordered) <= bar and observed > reordered.max()
    return bool(observed > bar and not by_order)


@dataclass(frozen=True, repr=False, eq=False)
class CheckResult(Report):
    """Printing it gives the report. `reordered` holds the guard's R², if it ran."""

    observed: float
    null: Floats
    reordered: Floats
    importance: dict[str, float]
    cluster: str
    n_obs: int
    residual_kind: str
    notes: tuple[str, ...]
    options: Options

    @property
    def threshold(self) -> float:
        return self.options.threshold

    @property
    def predictors(self) -> list[str]:
        return list(self.importance)

    @property
    def stopped(self) -> bool:
        return len(self.null) < self.options.B

    @property
    def null_mean(self) -> float:
        return float(self.null.mean()) if len(self.null) else math.nan

    def _percentile(self, level: float) -> float:
        return float(np.quantile(self.null, level)) if len(self.null) else math.nan

    @property
    def lower(self) -> float:
        return self._percentile(LOWER)

    @property
    def upper(self) -> float:
        return self._percentile(UPPER)

    @property
    def pvalue(self) -> float:
        """The share of draws that reach the observed R², counting the observed one among them."""
        return float((1 + (self.null >= self.observed - 1e-12).sum()) / (1 + len(self.null)))

    @property
    def flagged(self) -> bool | None:
        """None if the run was stopped before there were enough draws."""
        if len(self.null) < MIN_PERMUTATIONS:
            return None
        return is_flagged(self.observed, self.upper, self.reordered, self.threshold)

    @property
    def withdrawn(self) -> bool:
        """Whether the rule was met, but only through the order of the cluster ids."""
        return self.flagged is False and self.observed > max(self.upper, self.threshold)

    @property
    def verdict(self) -> str:
        return VERDICTS[self.flagged]

    def redecide(self, threshold: float) -> "CheckResult":
        """The same draws, judged at another threshold."""
        return replace(self, options=replace(self.options, threshold=threshold))

    def plot(self, ax: Any = None) -> Any:
        """Draw the null histogram with matplotlib, and return the axes."""
        from .figures import draw_null

        return draw_null(self, ax)

    def to_dict(self) -> dict[str, Any]:
        summaries = {name: getattr(self, name) for name in ("null_mean", "lower", "upper")}
        plain = "pvalue flagged withdrawn verdict threshold predictors cluster n_obs stopped"
        return {
            "observed": self.observed,
            "null": self.null.tolist(),
            **{name: value if len(self.null) else None for name, value in summaries.items()},
            **{name: getattr(self, name) for name in plain.split()},
            "importance": dict(self.importance),
            "reordered": self.reordered.tolist(),
            "residual_kind": self.residual_kind,
            "B": len(self.null),
            "trees": self.options.trees,
            "seed": self.options.seed,
            "engine": self.options.engine,
            "notes": list(self.notes),
            "interpretation": interpret(self),
            "report": str(self),
        }

    def __str__(self) -> str:
        return report(self)
