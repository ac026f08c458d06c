"""The published rule's result, and the decision itself."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...arrays import Floats
from ...result import Result, Worded
from ...settings import MIN_PERMUTATIONS, Settings

LOWER, UPPER = 0.025, 0.975
VERDICTS = {
    True: "Model likely misspecified",
    False: "No strong evidence of model misspecification",
    None: "No verdict: too few permutations",
}


def is_flagged(observed: float, upper: float, reordered: Floats, threshold: float) -> bool:
    """The rule, less any flag that only the order of the cluster ids explains."""
    bar = max(upper, threshold)
    by_order = len(reordered) and np.median(reordered) <= bar and observed > reordered.max()
    return bool(observed > bar and not by_order)


@dataclass(frozen=True, repr=False, eq=False)
class RuleResult(Result):
    """Printing it gives the report. `reordered` holds the guard's R², if it ran.

    While it is `pending`, only the observed R² is known, and there are no importances.
    """

    presenter = "rule"
    verdict, interpretation = Worded(), Worded()

    observed: float
    null: Floats
    reordered: Floats
    predictors: list[str]
    importance: dict[str, float]
    cluster: str
    n_obs: int
    residual_kind: str
    notes: tuple[str, ...]
    settings: Settings
    pending: bool = False

    @classmethod
    def revived(cls, record: Mapping[str, Any], settings: Settings) -> "RuleResult":
        """From its `to_dict()`, so that a saved analysis grows no forest of the rule again."""
        plain = ("observed", "predictors", "importance", "cluster", "n_obs", "residual_kind")
        return cls(
            **{name: record[name] for name in plain},
            null=np.array(record["null"], dtype=float),
            reordered=np.array(record["reordered"], dtype=float),
            notes=tuple(record["notes"]),
            settings=settings,
            pending=record.get("pending", False),
        )

    @property
    def threshold(self) -> float:
        return self.settings.threshold

    @property
    def stopped(self) -> bool:
        return not self.pending and len(self.null) < self.settings.B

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
    def undecided(self) -> bool:
        """Whether draws that are still missing could make it flag. Under τ, none can."""
        return self.flagged is None and self.observed > self.threshold

    @property
    def withdrawn(self) -> bool:
        """Whether the rule was met, but only through the order of the cluster ids."""
        return self.flagged is False and self.observed > max(self.upper, self.threshold)

    def redecide(self, threshold: float) -> "RuleResult":
        """The same draws, judged at another threshold."""
        return replace(self, settings=replace(self.settings, threshold=threshold))

    def plot(self, ax: Any = None) -> Any:
        """Draw the null histogram with matplotlib, and return the axes."""
        return self._present("plot", ax)
