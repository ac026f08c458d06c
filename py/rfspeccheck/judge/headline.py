"""The one matter that an analysis leads with: the gravest that applies."""

from enum import Enum

from ..diagnose.rule.result import RuleResult
from ..diagnose.scale import ResponseScale
from ..variants.repairs import precedence
from .basis import Basis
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
    HARMLESS_GROSS = "small", 10
    FRAGILE = "small", 11
    AGREES = "small", 12
    MOVES = "small", 13
    SMALL = "small", 14
    CLEAR = "clear", 15

    @property
    def status(self) -> str:
        return self.value[0]


def _scale_comes_first(scale: ResponseScale, screen: ScreenResult) -> bool:
    """Skew alone leaves the mean and the covariance right, so it is no fault by itself."""
    rivals = screen.material[:1]
    faulty = rivals or scale.spread_grows or any(change.overturns for change in scale.changes)
    return (
        bool(faulty)
        and scale.material
        and all(precedence(scale.repair) < precedence(f.repair) for f in rivals)
    )


def gravest(
    rule: RuleResult | None,
    screen: ScreenResult | None,
    scale: ResponseScale | None,
    conclusions: Conclusions | None,
    suited: ScreenResult | None = None,
) -> Matter:
    """`suited` is the screen of the model on which a rating or a pile was checked."""
    statuses = {conclusion.status for conclusion in conclusions.every} if conclusions else set()
    every = conclusions.having("changes") if conclusions else []
    bent = any(isinstance(c.how, Basis) and c.how.recast and c.how.recast.turns for c in every)
    # A pile trips the linear model's checks by nature, so the other model's speak for it.
    excused = (
        scale
        and scale.unsuited
        and suited
        and not suited.material
        and statuses <= {"holds", "fragile"}
    )
    gross = screen and screen.unusual and screen.unusual.is_gross
    harmless = statuses and statuses <= {"holds", "fragile"} and not (screen and screen.material)
    applies = {
        Matter.FAMILY: bent or (scale and scale.unsuited and not excused),
        Matter.GROSS: gross and not harmless,
        Matter.SCALE: scale and screen and _scale_comes_first(scale, screen),
        Matter.FINDING: screen and screen.material and not excused,
        Matter.OVERTURNED: "changes" in statuses,
        Matter.RULE_PENDING: rule and rule.undecided and rule.pending,
        Matter.RULE_STOPPED: rule and rule.undecided,
        Matter.RULE: rule and rule.flagged,
        Matter.NOTHING_RAN: screen and screen.pvalue is None,
        Matter.HARMLESS_GROSS: gross,
        Matter.FRAGILE: "fragile" in statuses,
        Matter.AGREES: suited and "moves" not in statuses,
        Matter.MOVES: "moves" in statuses,
        Matter.SMALL: (screen and screen.findings) or (scale and (scale.kind or scale.repair)),
    }
    return next((matter for matter in Matter if applies.get(matter)), Matter.CLEAR)
