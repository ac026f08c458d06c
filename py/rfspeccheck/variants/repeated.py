"""Repeated-measures models that could stand in for a cluster's random effects."""

from dataclasses import replace

import numpy as np

from .. import cutoffs
from ..errors import InputError
from ..fit.base import Fit
from ..formula import Node, label
from ..model.covariances import FORMS
from ..model.grouping import Grouping
from ..model.repeated import VisitStructure
from ..model.spec import Correlation, Model

_FEW_BESIDE_OTHERS = 6  # With other variance parameters, the fit has no exact derivatives.

_WORDS = {
    "csh": "Give each {visit} its own variance, with one correlation (csh)",
    "ar1h": "Give each {visit} its own variance, with a correlation that fades (ar1h)",
    "toep": "Give each gap in {visit} its own correlation (toep)",
    "us": "Give each {visit} its own variance and each pair its own correlation (us)",
}


def _visits(fit: Fit, cluster: Grouping, visit: Node, kind: str) -> VisitStructure | None:
    by = fit.model.correlation.by if fit.model.correlation else ()
    try:
        spec = Correlation(kind, visit, cluster.columns, by)
        return VisitStructure(spec, fit.design.frame, cluster)
    except InputError:  # Too many visits, tied ones, or none in a known order.
        return None


def repeated_alternatives(fit: Fit, cluster: Grouping, visit: Node) -> list[tuple[Model, str]]:
    """If visits are few and shared: each model, simplest first, with the words for the change.

    The cluster's random effects and the errors' correlation give way to a covariance over the
    visits, and so does a variance function of the visit. Everything else is kept.
    """
    design, model, visits = fit.design, fit.model, _visits(fit, cluster, visit, "us")
    if visits is None or model.generalised:
        return []
    k, attendance = visits.visits.count, visits.cells.sizes
    shared = visits.visits.sizes.mean() >= cutoffs.SHARED_VISITS * cluster.groups.count
    if k > cutoffs.FEW_VISITS or not shared:
        return []
    if len(visits.by_visit(cluster.z)) < len(cluster.z):
        return []  # A slope on something other than the visit would be lost.
    kept = tuple(term for term in model.formula.random if not cluster.is_made_of(term.group))
    spread = design.variance.features if design.variance else np.empty((0, fit.n_obs))
    variance = None if len(visits.by_visit(spread)) == len(spread) else model.variance
    formula = replace(model.formula, random=kept)
    text = model.text if formula == model.formula else formula.spell()
    found = []
    for kind, words in _WORDS.items():
        form = FORMS[kind]
        too_rich = attendance.min() < cutoffs.SPARE_CLUSTERS + form.saturated * k
        too_slow = form.saturated and bool(kept or variance) and k > _FEW_BESIDE_OTHERS
        repeats_us = k == 2 and not form.saturated
        own = None if too_rich or too_slow or repeats_us else _visits(fit, cluster, visit, kind)
        if own and not (model.correlation and model.correlation.kind == kind):
            new = replace(
                model, formula=formula, text=text, correlation=own.spec, variance=variance
            )
            found.append((new, words.format(visit=label(visit))))
    return found
