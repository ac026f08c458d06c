"""The clusters that take up an exposure, or take it up sooner, may have had a trend of their own."""

from collections.abc import Iterator

from ..effects.questions import Question
from ..formula import parse_expression
from ..variants import edits
from .rival import Alternative, Rival
from .scene import Scene
from .switches import switch_of


def propose(scene: Scene, question: Question) -> Iterator[Alternative]:
    if (switch := switch_of(scene, question)) is None or scene.time is None:
        return
    share = f"ave({switch.test}, {switch.cluster})"
    some_never = not scene.cluster.groups.sum(switch.on.astype(float)).all()
    adopting = parse_expression(f"ifelse({share} > 0, 1, 0)" if some_never else share)
    terms = ((adopting,), (adopting, parse_expression(switch.clock)))
    if scene.additions.telling(question, [terms]):
        whose = "adopters" if some_never else "early adopters"
        yield Alternative(
            f"With the {whose}’ own trend",
            f"the {whose} would otherwise have kept pace with the rest",
            "bias",
            edits.on_its_rows(edits.add_terms(scene.fit.model, terms), scene.fit),
        )


RIVAL = Rival("pre-trend", propose)
