"""The linear model that a generalised fit resembles, through which it answers linear questions."""

from dataclasses import replace

import numpy as np

from ...arrays import Floats
from ...solver.state import State
from ...solver.system import ColumnPlaces
from ...solver.view import LinearView
from .laplace import Mode, factorise

_NODES, _MASSES = np.array(  # Gauss and Hermite's rule for the standard normal, at seven points.
    [
        [0, 1.1544053947, 2.3667594107, 3.7504397177],
        [16 / 35, 0.2401231786, 0.0307571240, 0.0005482689],
    ]
)


def working_state(mode: Mode) -> State:
    """At the mode. Its response is the linear predictor plus the score over the weight."""
    laplace, design = mode.laplace, mode.laplace.design
    weights = laplace.firm(mode.family.information(mode.eta))
    system = factorise(ColumnPlaces(design), weights, list(mode.loadings.roots))
    score = mode.family.score_and_weight(design.y, mode.eta)[0]
    return State(
        system,
        {key: mode.point[span] for key, span in laplace.parts.items()},
        1.0,
        system.products.whitener.colour(score),
        mode.fixed,
        mode.point,
        laplace.on_basis(mode.point),
    )


def expected_weights(mode: Mode) -> Floats:
    """Each row's weight, averaged over the random effects that it might have had."""
    sd, total = np.linalg.norm(mode.loadings.values, axis=0), np.zeros(len(mode.eta))
    for node, mass in zip(_NODES, _MASSES, strict=True):
        for side in {node, -node}:
            total += mass * mode.family.information(mode.fixed + side * sd)
    return mode.laplace.firm(total)


def marginal_view(mode: Mode) -> LinearView:
    """On the link's scale. Its weights ignore each cluster's own responses, so that they suit
    simulated responses as well as the observed ones.
    """
    design, weights = mode.laplace.design, expected_weights(mode)
    sigma = float(weights.mean() ** -0.5)
    roots = [root / sigma for root in mode.loadings.roots]
    system = factorise(ColumnPlaces(design), weights * sigma**2, roots)
    score = mode.family.score_and_weight(design.y, mode.eta)[0]
    return LinearView(replace(design, y=mode.eta + score / weights), system, sigma, mode.fixed)
