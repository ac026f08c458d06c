"""The clusters that take up an exposure, or take it up sooner, may have had their own trend."""

from collections.abc import Iterator

import numpy as np

from ..effects.questions import Question
from ..formula import parse_expression
from ..variants import edits
from .rival import Alternative, Rival
from .scene import Scene
from .switches import switch_of


def propose(scene: Scene, question: Question) -> Iterator[Alternative]:
    if (switch := switch_of(scene, question)) is None or scene.time is None:
        return
    share, clusters = f"ave({switch.test}, {switch.cluster})", scene.cluster.groups
    shares = clusters.mean(switch.on.astype(float))
    kinds = [] if shares.all() else [f"ifelse({share} > 0, 1, 0)"]
    kinds += [share] if np.ptp(shares[shares > 0]) > 0 else []
    clock = parse_expression(switch.clock)
    trends = [((own,), (own, clock)) for own in map(parse_expression, kinds)]
    if chosen := scene.additions.telling(question, trends):
        whose = "early adopters" if shares.all() else "adopters"
        yield Alternative(
            f"With the {whose}’ own trend",
            f"the {whose} would otherwise have kept pace with the rest",
            "bias",
            edits.on_its_rows(edits.add_terms(scene.fit.model, sum(chosen, ())), scene.fit),
        )


RIVAL = Rival("pre-trend", propose)
