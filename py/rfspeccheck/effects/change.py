"""Does a change to the model matter? Its effects before and after."""

import math
from dataclasses import dataclass

from ..fit.base import Fit
from ..text import listing, number, percent
from .questions import Target, Targets
from .results import Effect, FTest

ALPHA = 0.05
NOTABLE_SE = 0.1  # Of the standard error.
NOTABLE_SHIFT = 0.5  # In standard errors.
_DIGITS = 7  # Balanced effects move alike, and round-off must not choose which one is named.


def verdict(result: Effect | FTest) -> int:
    """0 if it is not significant, and otherwise its sign."""
    if not result.pvalue < ALPHA:
        return 0
    return -1 if isinstance(result, Effect) and result.estimate < 0 else 1


@dataclass(frozen=True)
class Change:
    """One effect under two models. It may be the logarithm of a named `ratio`."""

    name: str
    before: Effect
    after: Effect
    ratio: str | None = None

    @property
    def growth(self) -> float:
        return round(self.after.se / self.before.se - 1, _DIGITS)

    @property
    def shift(self) -> float:
        """Of the estimate, in standard errors."""
        return round(abs(self.after.estimate - self.before.estimate) / self.before.se, _DIGITS)

    @property
    def shifts(self) -> bool:
        return self.shift >= NOTABLE_SHIFT

    @property
    def severity(self) -> float:
        """1 at the least movement that is material."""
        return max(abs(self.growth) / NOTABLE_SE, self.shift / NOTABLE_SHIFT)

    @property
    def overturns(self) -> bool:
        """Whether the verdict turns, and not by a hair. This holds across scales too."""
        old, new = (effect.estimate / effect.se for effect in (self.before, self.after))
        return turn(self.before, self.after) is not None and abs(new - old) >= NOTABLE_SHIFT

    @property
    def notable(self) -> bool:
        return self.severity >= 1

    def movement(self, named: bool = True) -> str:
        """What moved, as a clause."""
        estimates = (effect.estimate for effect in (self.before, self.after))
        ends = (number(math.exp(min(e, 700)) if self.ratio else e, 3) for e in estimates)
        moved = {self.ratio or "estimate": "goes from {} to {}".format(*ends)}
        moves = moved if self.shifts else {}
        if abs(self.growth) >= NOTABLE_SE:
            direction = "larger" if self.growth > 0 else "smaller"
            moves["standard error"] = f"is {percent(abs(self.growth))} {direction}"
        return listing(
            f"the {what} of {self.name} {how}" if named and not place else f"its {what} {how}"
            for place, (what, how) in enumerate(moves.items())
        )


def distinguishable(ratio: str | None) -> str:
    """Beside a ratio, whose null value is 1, "from zero" would mislead."""
    return f"distinguishable from {'no effect' if ratio else 'zero'}"


def turn(before: Effect | FTest, after: Effect | FTest, ratio: str | None = None) -> str | None:
    """How the verdict at the 5% level changed, as the end of a sentence, if it did."""
    if verdict(before) == verdict(after):
        return None
    if verdict(before) and verdict(after):
        return f"has changed {'direction' if ratio else 'sign'}"
    return f"is {'now' if verdict(after) else 'no longer'} {distinguishable(ratio)}"


def _wald(fit: Fit, target: Target) -> Effect:
    """Estimates and errors are all that a movement needs, so the degrees of freedom are spared."""
    weights = target.weights[0]
    variance = float(weights @ fit.vcov @ weights)
    return Effect.of(float(weights @ list(fit.fixed.values())), math.sqrt(variance), math.inf)


def changes_between(targets: Targets, other: Fit) -> list[Change]:
    """Both fits must be by the same criterion, since REML alone moves the errors."""
    carried = targets.on(other)
    return [
        Change(target.name, _wald(targets.fit, target), _wald(other, same), other.model.law.ratio)
        for target in targets.effects
        if (same := carried.named(target.name))
    ]


def largest_change(targets: Targets, repaired: Fit) -> Change | None:
    return max(changes_between(targets, repaired), key=lambda change: change.severity, default=None)
