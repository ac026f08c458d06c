"""With three or four clusters the claim is made for those, and this row speaks for others."""

from collections.abc import Iterator

from .. import cutoffs
from ..effects.questions import Question
from ..variants.slopes import with_slopes
from .rival import Alternative, Rival
from .scene import Scene


def propose(scene: Scene, question: Question) -> Iterator[Alternative]:
    for grouping in scene.fit.design.groupings:
        if (count := grouping.groups.count) <= cutoffs.OWN_CLUSTERS:
            yield Alternative(
                f"For levels of {grouping.name} at large",
                f"the claim is about these {count} levels of {grouping.name}, and not about others",
                "scope",
                with_slopes(scene.fit, question.terms, [grouping]),
            )


RIVAL = Rival("other clusters", propose, despite_randomising=True)
