"""A conclusion in a few words: first what the evidence is, and then what checking did to it."""

from typing import TYPE_CHECKING, Any

from ..effects.change import verdict
from ..judge.basis import Obstacle
from ..judge.conclusions import Conclusion
from ..text import p_digits

if TYPE_CHECKING:
    from ..analysis import Analysis


def is_withheld(conclusion: Conclusion[Any], analysis: "Analysis") -> bool:
    """An unchecked figure from a model with a known fault is no result."""
    how = conclusion.how
    if not isinstance(how, Obstacle):
        return conclusion.turns is not None
    return analysis.matter.status == "flag" or how.cause in ("lag", "doubt")


def evidence(conclusion: Conclusion[Any]) -> str:
    topic = conclusion.question.topic
    if conclusion.turns is not None:
        return "A curve, not a slope"
    if topic and not topic.moves:
        return "An estimate"
    return "Effect found" if verdict(conclusion.reported) else "No clear effect"


def checking(conclusion: Conclusion[Any]) -> str:
    """It goes by what happened to the result, so that like changes get like words."""
    change = conclusion.change
    if conclusion.checked is None:
        return "Not possible"
    if conclusion.turns is not None:
        return "Changed it"
    if change.turn == "reversed":
        return "Reversed it"
    if change.turn:
        before = p_digits(change.before.pvalue)
        return f"{'Changed it' if change.overturns else 'Tipped it'}: p was {before}"
    if turned := [omission for omission in conclusion.omissions if omission.change.turn]:
        ordinary = all(omission.omitted.why == "pivot" for omission in turned)
        return "Hinges on one cluster" if ordinary else "Hinges on unusual data"
    return "Agrees, with new figures" if conclusion.status == "moves" else "Agrees"
