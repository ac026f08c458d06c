"""A negative binomial model with one θ biases the effect of a predictor that moves the dispersion.

Robust errors do not help. The Poisson model's estimate needs only the mean to be right.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from .. import cutoffs
from ..distributions import chi2_tail
from ..effects.questions import Question
from ..fit.generalised.fit import GeneralisedFit
from .rival import Alternative, Rival
from .scene import Scene


def _evenness(fit: GeneralisedFit) -> float:
    """The p-value of the scores for a dispersion that follows any term."""
    family, fixed, pvalues = fit.mode.family, fit.design.fixed, []
    scores = family.dispersion_scores(fit.design.y, fit.mode.eta)
    weights = family.information(fit.mode.fixed) ** 2
    weights, columns = weights / weights.sum(), fixed.columns
    for term in filter(None, dict.fromkeys(fixed.terms)):
        own = columns[[other == term for other in fixed.terms]]
        parts = (own - (own @ weights)[:, None]) * scores
        ones, _, rank, _ = np.linalg.lstsq(parts.T, np.ones(fit.n_obs))
        pvalues.append(chi2_tail(float(parts.sum(axis=1) @ ones), max(1, int(rank))))
    return min(pvalues, default=1.0) * max(1, len(pvalues))


def propose(scene: Scene, question: Question) -> Iterator[Alternative]:
    fit, model = scene.fit, scene.fit.model
    if not isinstance(fit, GeneralisedFit) or model.family != "negative_binomial" or model.zeros:
        return
    if _evenness(fit) <= cutoffs.ALPHA:
        outer = fit.design.outermost
        robust = outer is not None and outer.groups.count >= cutoffs.FEW_CLUSTERS
        yield Alternative(
            "By a Poisson model, for uneven dispersion",
            "the counts are equally dispersed at every value of the predictors",
            "bias",
            replace(model, family="poisson"),
            None if robust else "its interval needs more independent clusters",
        )


RIVAL = Rival("dispersion", propose, despite_randomising=True)
