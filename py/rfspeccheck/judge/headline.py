"""The one matter that an analysis leads with: the gravest that applies."""

from enum import Enum

from ..diagnose.rule.result import RuleResult
from ..diagnose.scale import ResponseScale
from ..variants.repairs import precedence
from .conclusions import Conclusions
from .findings import ScreenResult


class Matter(Enum):
    """From the gravest down, each with its status."""

    FAMILY = "flag", 1
    GROSS = "flag", 2
    SCALE = "flag", 3
    FINDING = "flag", 4
    OVERTURNED = "flag", 5
    RULE_PENDING = "flag", 6
    RULE_STOPPED = "none", 7
    RULE = "flag", 8
    NOTHING_RAN = "none", 9
    FRAGILE = "small", 10
    MOVES = "small", 11
    SMALL = "small", 12
    CLEAR = "clear", 13

    @property
    def status(self) -> str:
        return self.value[0]


def _scale_comes_first(scale: ResponseScale, screen: ScreenResult) -> bool:
    rivals = screen.material[:1]
    return scale.material and all(precedence(scale.repair) < precedence(f.repair) for f in rivals)


def gravest(
    rule: RuleResult | None,
    screen: ScreenResult | None,
    scale: ResponseScale | None,
    conclusions: Conclusions | None,
) -> Matter:
    statuses = {conclusion.status for conclusion in conclusions.every} if conclusions else set()
    applies = {
        Matter.FAMILY: scale and scale.unsuited,
        Matter.GROSS: screen and screen.unusual and screen.unusual.is_gross,
        Matter.SCALE: scale and screen and _scale_comes_first(scale, screen),
        Matter.FINDING: screen and screen.material,
        Matter.OVERTURNED: "changes" in statuses,
        Matter.RULE_PENDING: rule and rule.undecided and rule.pending,
        Matter.RULE_STOPPED: rule and rule.undecided,
        Matter.RULE: rule and rule.flagged,
        Matter.NOTHING_RAN: screen and screen.pvalue is None,
        Matter.FRAGILE: "fragile" in statuses,
        Matter.MOVES: "moves" in statuses,
        Matter.SMALL: (screen and screen.findings) or (scale and (scale.kind or scale.repair)),
    }
    return next((matter for matter in Matter if applies.get(matter)), Matter.CLEAR)
