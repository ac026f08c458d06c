"""From a formula and data to a fit."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np

from ..model.design import Design, build_design
from ..model.spec import Model, Variance
from ..model.structure import VarianceStructure
from ..solver.likelihood import Likelihood, Parameters
from ..solver.search import find_optimum
from ..table import Table, as_table
from .base import Convergence, Fit
from .linear import fit_at

_MAX_REWEIGHTINGS = 50
_SETTLED = 1e-4  # The largest move of a fitted value, in units of its own row's error SD.


def _fit(design: Design, known: Parameters) -> Fit:
    likelihood = Likelihood(design)
    return fit_at(likelihood, find_optimum(likelihood, known))


def _reweighted(design: Design, variance: Variance, known: Parameters) -> Fit:
    """As nlme does: fit with the fitted values held, then update them, until they settle."""
    fit = _fit(replace(design, variance=None), known)
    for _ in range(_MAX_REWEIGHTINGS):
        held = fit.fitted()
        structure = VarianceStructure(variance, design.frame, held)
        fit = _fit(replace(design, variance=structure), fit.state.parameters)
        if np.abs(fit.view.whiten(fit.fitted() - held)).max() < _SETTLED * fit.state.sigma:
            return fit
    reason = "the fitted values and the spread that follows them did not settle"
    return replace(fit, convergence=Convergence(False, fit.convergence.evaluations, reason))


def fit_design(design: Design, start: Fit | None = None) -> Fit:
    """Fit a design. A related fit on the same rows, as `start`, shortens the search."""
    if design.model.generalised:
        from .generalised.fitting import fit_generalised  # It builds on this package.

        return fit_generalised(design, start)
    variance, known = design.model.variance, start.state.parameters if start else {}
    if variance and variance.on_fitted:
        return _reweighted(design, variance, known)
    return _fit(design, known)


def fit_model(model: Model, table: Table, start: Fit | None = None) -> Fit:
    return fit_design(build_design(model, table), start)


def fit_lmm(
    formula: str,
    data: object,
    reml: bool = True,
    correlation: str | None = None,
    variance: str | None = None,
    *,
    complete: Iterable[str] = (),
    weights: str | None = None,
    family: str = "gaussian",
    reference: Mapping[str, object] | None = None,
    contrasts: str = "treatment",
    leave_out_rows: Iterable[int] = (),
    leave_out_clusters: Iterable[object] = (),
) -> Fit:
    """Fit a mixed model written in lme4's syntax, or a pasted call of lmer or mmrm.

    `correlation` is "ar1(t)", "ar1(order(t))" or "car1(t)", or one of us, cs, csh, toep and ar1h,
    as in "us(visit | subject)". `variance` is "exp(x)", "power(x)", "power(fitted)" or "ident(g)".
    A row's error variance is divided by its value in the column `weights`. `reference` maps factors
    to their first levels, and `contrasts` is "treatment" or "sum".

    Incomplete rows are dropped. `complete` names further columns that a row must have, so that
    models with different columns can be compared on the same rows. `leave_out_rows` counts from 0.
    `leave_out_clusters` has labels of the model's cluster, or texts such as "site=Leeds".
    """
    model = Model.parse(
        formula,
        correlation,
        variance,
        reml,
        complete,
        weights=weights,
        family=family,
        reference=reference,
        contrasts=contrasts,
        leave_out_rows=leave_out_rows,
        leave_out_clusters=leave_out_clusters,
    )
    return fit_model(model, as_table(data))
