"""If one cluster alone is treated, nothing can tell the treatment from that cluster's own luck."""

from collections.abc import Iterator

import numpy as np

from ..diagnose.unusual.clusters import cluster_at
from ..effects.questions import Question
from ..variants.refits import NoFit
from .rival import Alternative, Rival
from .scene import Scene


def propose(scene: Scene, question: Question) -> Iterator[Alternative]:
    fit, weights = scene.fit, question.weights_on(scene.fit)
    if (outer := fit.design.outermost) is None or weights is None or question.whole:
        return
    if len(alone := np.flatnonzero(np.isnan(fit.without_each_cluster(weights)[:, 0]))):
        name = cluster_at(fit, outer, int(alone[0])).name
        yield Alternative(
            f"With a course of its own for {name}",
            f"nothing else set {name} apart",
            "bias",
            NoFit("refused", f"It rests on {name} alone, so no data of this design can test that."),
        )


RIVAL = Rival("lone cluster", propose, despite_randomising=True)
