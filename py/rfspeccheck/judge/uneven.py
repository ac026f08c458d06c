"""Counts whose dispersion differs with a predictor.

A negative binomial model with one θ then biases its effect, and robust errors do not help. The
Poisson model's estimate needs only the mean to be right, so it stands in, with robust errors.
"""

from dataclasses import replace

import numpy as np

from ..distributions import chi2_tail
from ..fit.base import Fit
from ..fit.generalised.fit import GeneralisedFit
from ..model.spec import Model
from ..variants import edits
from ..variants.repairs import Repair

UNEVEN = "The dispersion of the counts differs with a predictor"


def has_one_theta(model: Model, users: Model) -> bool:
    """Where the user's own model has a form for zeros, the screen alone judges its dispersion."""
    return model.family == "negative_binomial" and not users.zeros


def poisson_for(model: Model, users: Model) -> Model | None:
    """Extra zeros leave ratios of means as they are, but a hurdle does not.

    Slopes that were added are left to the robust errors, as they would soak up the noise.
    """
    if model.zeros not in (None, "inflated") or model.zero_formula:
        return None
    if set(model.groups) == set(users.groups):
        model = edits.with_random_of(model, users)
    return replace(model, family="poisson", zeros=None)


def is_kept(repair: Repair, poisson: Model, users: Model) -> bool:
    """Whether the Poisson model still has this repair."""
    if edits.changes_mean(users, repair.model):
        return True
    return not repair.candidate.adds_noise and poisson.formula.random != users.formula.random


def evenness(fit: Fit, users: Fit) -> float:
    """The p-value of the scores for a dispersion that follows any term of the user's model."""
    if not (isinstance(fit, GeneralisedFit) and has_one_theta(fit.model, users.model)):
        return 1.0
    family, fixed, pvalues = fit.mode.family, users.design.fixed, []
    scores = family.dispersion_scores(fit.design.y, fit.mode.eta)
    weights = family.information(fit.mode.fixed) ** 2
    weights, shared = weights / weights.sum(), np.isin(users.rows, fit.rows)
    columns = (fixed.triangle.T @ fixed.basis)[:, shared]
    for term in filter(None, dict.fromkeys(fixed.terms)):
        own = columns[[other == term for other in fixed.terms]]
        parts = (own - (own @ weights)[:, None]) * scores
        ones, _, rank, _ = np.linalg.lstsq(parts.T, np.ones(fit.n_obs))
        pvalues.append(chi2_tail(float(parts.sum(axis=1) @ ones), max(1, int(rank))))
    return min(pvalues, default=1.0) * max(1, len(pvalues))
