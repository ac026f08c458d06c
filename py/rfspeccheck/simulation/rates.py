"""How often something was found, with its uncertainty."""

import math
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from ..diagnose.rule.procedure import verdict_alone
from ..diagnose.rule.residuals import NothingToShuffle, from_fit
from ..diagnose.screening.procedure import VERSION, detects
from ..fit.adopted.adopt import require_convergence
from ..fit.base import Fit
from ..layout.layout import Layout
from ..settings import Settings
from ..steps import Steps
from ..variants.refits import layout_of


@dataclass(frozen=True)
class Verdicts:
    """One replicate, by one version of the `screen`. If it has a `failure`, it has no verdicts."""

    flagged: bool | None = None
    detected: bool | None = None
    singular: bool = False
    failure: str | None = None
    screen: int = VERSION


Detector = Callable[[Layout], Steps[bool]]


def judge(fit: Fit, settings: Settings, detector: Detector = detects) -> Steps[Verdicts]:
    """The two verdicts on one fit, and no more. A rule that cannot run flags nothing."""
    layout, flagged = layout_of(require_convergence(fit), settings), False
    with suppress(NothingToShuffle):
        residuals = from_fit(fit, replace(settings, cluster=layout.cluster.name))
        flagged = yield from verdict_alone(residuals, settings)
    return Verdicts(flagged, (yield from detector(layout)), fit.singular)


@dataclass(frozen=True)
class Rate:
    hits: int
    trials: int

    @property
    def rate(self) -> float:
        return self.hits / self.trials if self.trials else math.nan

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval, which stays sensible at 0 and 1."""
        z2 = 1.96**2
        spread = self.hits * (self.trials - self.hits) / max(1, self.trials)
        centre, half = self.hits + z2 / 2, math.sqrt(z2 * (spread + z2 / 4))
        return max(0, (centre - half) / (self.trials + z2)), min(
            1, (centre + half) / (self.trials + z2)
        )

    def to_dict(self) -> dict[str, Any]:
        low, high = self.interval
        rate = self.rate if self.trials else None
        return {"hits": self.hits, "trials": self.trials, "rate": rate, "low": low, "high": high}

    def __str__(self) -> str:
        return (
            "{:.2f} ({:.2f}, {:.2f})".format(self.rate, *self.interval) if self.trials else "none"
        )


@dataclass(frozen=True)
class Tally:
    """Rates are over the replicates that did not fail; `failures` counts the rest by cause."""

    rule: Rate
    screen: Rate
    singular: int
    failures: dict[str, int]

    @classmethod
    def of(cls, verdicts: list[Verdicts]) -> "Tally":
        good = [outcome for outcome in verdicts if outcome.failure is None]
        return cls(
            Rate(sum(bool(outcome.flagged) for outcome in good), len(good)),
            Rate(sum(bool(outcome.detected) for outcome in good), len(good)),
            sum(outcome.singular for outcome in good),
            dict(sorted(Counter(o.failure for o in verdicts if o.failure is not None).items())),
        )

    @property
    def failed(self) -> int:
        return sum(self.failures.values())

    def to_dict(self) -> dict[str, Any]:
        return {
            "rule": self.rule.to_dict(),
            "screen": self.screen.to_dict(),
            "singular": self.singular,
            "failed": self.failed,
            "failures": self.failures,
        }
