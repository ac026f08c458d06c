"""The published rule's result, and the decision itself."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...arrays import Floats
from ...result import Result
from ...settings import MIN_PERMUTATIONS, Settings

LOWER, UPPER = 0.025, 0.975
VERDICTS = {
    True: "Model likely misspecified",
    False: "No strong evidence of model misspecification",
    None: "No verdict: too few permutations",
}
_PENDING = "The permutations have not been drawn"
_NOT_PROOF = (
    "This does not show that the model is right: the rule misses many faults, above all in small "
    "or noisy studies."
)


def is_flagged(observed: float, upper: float, reordered: Floats, threshold: float) -> bool:
    """The rule, less any flag that only the order of the cluster ids explains."""
    bar = max(upper, threshold)
    by_order = len(reordered) and np.median(reordered) <= bar and observed > reordered.max()
    return bool(observed > bar and not by_order)


@dataclass(frozen=True, repr=False, eq=False)
class RuleResult(Result):
    """Printing it gives the report. `reordered` holds the guard's R², if it ran.

    While it is `pending`, only the observed forest has been grown.
    """

    presenter = "rule"

    observed: float
    null: Floats
    reordered: Floats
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
        plain = ("observed", "importance", "cluster", "n_obs", "residual_kind")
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
    def predictors(self) -> list[str]:
        return list(self.importance)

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

    @property
    def verdict(self) -> str:
        return _PENDING if self.pending else VERDICTS[self.flagged]

    @property
    def interpretation(self) -> str:
        return _interpret(self)

    def redecide(self, threshold: float) -> "RuleResult":
        """The same draws, judged at another threshold."""
        return replace(self, settings=replace(self.settings, threshold=threshold))

    def plot(self, ax: Any = None) -> Any:
        """Draw the null histogram with matplotlib, and return the axes."""
        return self._present("plot", ax)


def _interpret(result: RuleResult) -> str:
    r2, tau = f"R² = {result.observed:.3f}", f"{result.threshold:g}"
    if result.pending:
        outlook = (
            f"passes the threshold of {tau}, so the rule flags the model unless shuffled residuals "
            "are predicted as well"
            if result.undecided
            else f"does not pass the threshold of {tau}, so the rule cannot flag the model"
        )
        return f"The forest's {r2} {outlook}."
    if result.flagged is None:
        return (
            f"The run was stopped after {len(result.null)} permutations. A 97.5th percentile needs "
            f"at least {MIN_PERMUTATIONS}."
        )
    if result.flagged:
        lead = max(result.importance, key=result.importance.__getitem__)
        return (
            f"The forest predicts the residuals ({r2}) better than it predicts shuffled ones, and "
            f"by more than the threshold of {tau}. The model leaves structure in its residuals, "
            f"and the forest leans most on {lead}. Extend the model and check that the flag clears."
        )
    if result.withdrawn:
        return (
            f"The forest reaches {r2}, but only with the ids of {result.cluster} in their given "
            f"order; in random orders its median is {np.median(result.reordered):.3f}. So the "
            "order of the ids predicts the residuals: the clusters were sorted by their response, "
            f"or there is a drift over enrolment. {_NOT_PROOF}"
        )
    if result.observed > result.upper:
        return (
            f"The forest predicts the residuals ({r2}) better than it predicts shuffled ones, but "
            f"does not pass the threshold of {tau}. {_NOT_PROOF}"
        )
    return (
        f"The forest predicts the residuals ({r2}) no better than it often predicts shuffled "
        f"ones. {_NOT_PROOF}"
    )
