"""Too few points of quadrature, as in Laplace's approximation, can bias a generalised model."""

from collections.abc import Iterator
from dataclasses import replace

from ..effects.questions import Question, changes_between
from ..fit.base import Fit
from .rival import Alternative, Purpose, Rival
from .scene import Scene


def propose(scene: Scene, question: Question) -> Iterator[Alternative]:
    fit, model = scene.fit, replace(scene.fit.model, quadrature=None)
    if fit.model.quadrature and fit.can_integrate:
        exact = scene.variants.fit(model)
        moves = isinstance(exact, Fit) and any(
            c.notable for c in changes_between([question], fit, exact)
        )
        assumption = "its approximation to the likelihood is close enough"
        purpose: Purpose = "fact" if moves or fit.doubt else "scope"
        yield Alternative("With adaptive quadrature", assumption, purpose, model)


RIVAL = Rival("integration", propose, despite_randomising=True)
