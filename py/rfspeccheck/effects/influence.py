"""How far each cluster moves an estimate."""

import numpy as np

from ..arrays import Floats, Groups
from .inference import Inference


def shifts_without(fit: Inference, clusters: Groups, weights: Floats, parts: Floats) -> Floats:
    """(clusters, effects), with the variances held. NaN where a cluster alone gives the effect.

    Crossed factors have no exact update, so there a cluster takes its rows' `parts` away.
    """
    if fit.can_be_robust and fit.design.nests_in(clusters):
        return fit.without_each_cluster(weights, clusters) - weights @ fit.coefficients
    return np.asarray(-clusters.sum(parts).T)
