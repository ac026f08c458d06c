"""From a design to a generalised fit."""

import numpy as np

from ...errors import InputError
from ...model.design import Design
from ..base import Convergence, Fit
from ..variances import components_of
from .fit import GeneralisedFit
from .laplace import Laplace
from .search import covariance_at, find_optimum
from .separation import refuse_separation
from .working import working_state


def fit_generalised(design: Design, start: Fit | None) -> GeneralisedFit:
    laplace, known, eta = Laplace(design), {}, None
    if isinstance(start, GeneralisedFit):
        known = dict(start.state.parameters)
        if np.array_equal(start.design.y, design.y):
            eta = start.mode.eta
    try:
        with np.errstate(all="ignore"):
            refuse_separation(design, laplace.family(np.ones(laplace.n_variances)))
            covariance, best = covariance_at(laplace, find_optimum(laplace, known, eta))
            mode = laplace.at(best.point)
            state = working_state(mode)
    except np.linalg.LinAlgError:
        raise InputError(
            "The likelihood could not be computed, so the model has no fit. Look for extreme "
            "values, and for an offset that lacks its log()."
        ) from None
    names, count = design.fixed.names, laplace.n_variances
    to_user = design.fixed.unscale @ laplace.frame
    se = np.sqrt(np.abs((to_user @ covariance[count:, count:] * to_user).sum(axis=1)))
    return GeneralisedFit(
        loglik=-(mode.deviance + laplace.constant) / 2,
        sigma=1.0,
        fixed=dict(zip(names, (design.fixed.unscale @ state.on_basis).tolist(), strict=True)),
        se=dict(zip(names, se.tolist(), strict=True)),
        random=components_of(design, mode.system.roots, 1.0),
        n_parameters=len(best.point),
        singular=bool(np.abs(best.point[laplace.layout.diagonal]).min() < 1e-4),
        convergence=Convergence(bool(best.converged), laplace.evaluations, best.reason),
        design=design,
        state=state,
        mode=mode,
        covariance=covariance,
    )
