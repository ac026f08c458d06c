"""From a formula and data to a generalised fit."""

from collections.abc import Iterable, Mapping

import numpy as np

from ...errors import InputError
from ...formula import read_typed
from ...model.design import Design, build_design
from ...model.spec import Model
from ...table import as_table
from ..base import Convergence, Fit
from ..linear import components_of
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
            refuse_separation(design)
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
        random=components_of(design, mode.system, 1.0),
        phi=None,
        visit_covariance=None,
        variance_parameters=None,
        n_parameters=len(best.point),
        singular=bool(np.abs(best.point[laplace.layout.diagonal]).min() < 1e-4),
        convergence=Convergence(bool(best.converged), laplace.evaluations, best.reason),
        design=design,
        state=state,
        mode=mode,
        covariance=covariance,
    )


def fit_glmm(
    formula: str,
    data: object,
    family: str | None = None,
    *,
    complete: Iterable[str] = (),
    weights: str | None = None,
    reference: Mapping[str, object] | None = None,
    contrasts: str = "treatment",
    leave_out_rows: Iterable[int] = (),
    leave_out_clusters: Iterable[object] = (),
) -> GeneralisedFit:
    """Fit a mixed model for a yes/no response or a count, by the Laplace approximation.

    `family` is "binomial" (the default), "poisson" or "negative_binomial"; a pasted call of glmer
    names its own. A binomial response is 0 and 1, two labels of which the later is the event,
    cbind(successes, failures), or a proportion with its totals in the column `weights`.
    `(1 | .row)` gives each row a random effect. The other options are those of `fit_lmm`.
    """
    model = Model.parse(
        formula,
        complete=complete,
        weights=weights,
        family=family or read_typed(formula).options.get("family", "binomial"),
        reference=reference,
        contrasts=contrasts,
        leave_out_rows=leave_out_rows,
        leave_out_clusters=leave_out_clusters,
    )
    if not model.generalised:
        raise InputError("For a response with normal errors, use fit_lmm.")
    return fit_generalised(build_design(model, as_table(data)), None)
