"""Refits candidate repairs by ML on the same rows, and scores them by BIC."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from ..distributions import chi2_tail
from ..errors import InputError
from ..fit.base import Fit
from ..fit.fitting import fit_design
from ..formula import columns_of
from ..model.design import build_design
from ..model.spec import Model
from ..text import listing
from .edits import Candidate, simplifications
from .elsewhere import Elsewhere

_SAME_BIC = 1e-3  # The same model under another name, as car1 can be of ar1.
# A plainer repair wins unless the best beats it by this much BIC and this share of its gain.
_CLOSE_BIC, _CLOSE_SHARE = 4, 0.1


@dataclass(frozen=True)
class Repair:
    """`delta_bic` is negative where the repair helps. `fit` is by ML, and `model` as the user's.

    `own_delta_bic` leaves out what a repair of another kind, which this one includes, would gain.
    `pvalue` is of the likelihood-ratio test. `singular` says that the repair made the fit so.
    """

    candidate: Candidate
    delta_bic: float
    own_delta_bic: float
    pvalue: float
    singular: bool
    fit: Fit

    @property
    def action(self) -> str:
        return self.candidate.action

    @property
    def model(self) -> Model:
        return self.candidate.model

    @property
    def helps(self) -> bool:
        return self.delta_bic < 0 and not self.singular

    @property
    def advice(self) -> str:
        singular = " That fit is singular, so the data barely supports it." * self.singular
        if self.delta_bic < 0:
            return f"{self.action} (BIC falls by {-self.delta_bic:,.1f}).{singular}"
        rise = f"it rises by {self.delta_bic:,.1f}"
        return f"{self.action}, though BIC does not favour that ({rise}).{singular}"

    def to_dict(self) -> dict[str, Any]:
        return {**self.model.to_dict(), "action": self.action, "delta_bic": self.delta_bic}


@dataclass(frozen=True)
class Unfitted:
    """A repair that this data cannot support, or that can only be fitted `elsewhere`."""

    action: str
    reason: str
    elsewhere: Elsewhere | None = None

    def __str__(self) -> str:
        if self.elsewhere:
            how = listing(self.elsewhere.how)
            return f"{self.action}. {self.reason}, but glmmTMB in R can, with {how}."
        return f"The repair “{self.action}” could not be fitted. {self.reason.rstrip('.')}."


def gain(repair: Repair | None) -> float:
    return -math.inf if repair is None else -repair.own_delta_bic


def precedence(repair: Repair | None) -> tuple[bool, bool, float]:
    """Sorts the repairs of different faults, with the one to make first at the front."""
    helps = repair is not None and repair.helps
    return not helps, repair is not None and repair.candidate.last_resort, -gain(repair)


def preferred(repairs: Iterable[Repair]) -> Repair | None:
    """The plainest of those close to the best BIC. A singular fit is the last resort."""
    every = list(repairs)
    sound = [repair for repair in every if repair.helps] or every
    if not sound:
        return None
    best = max(map(gain, sound))
    least = max(best - max(_CLOSE_BIC, _CLOSE_SHARE * best), min(best, 0))
    close = (repair for repair in sound if gain(repair) >= least)
    return min(close, key=lambda repair: (repair.candidate.roughness, -gain(repair)))


class Refitter:
    """Compares models with one fit, fitting each of them once."""

    def __init__(self, fit: Fit) -> None:
        self.fit, self._table = fit, fit.design.frame.table
        self._fits: dict[Model, Fit | str] = {}

    @cached_property
    def baseline(self) -> Fit:
        """The fit by ML, which is what repairs are compared with."""
        design = self.fit.design
        if not design.model.reml:
            return self.fit
        return fit_design(replace(design, model=replace(design.model, reml=False)), self.fit)

    def _on_same_rows(self, model: Model) -> Model:
        """Pin the rows, if the new model would take back some that the old one dropped."""
        kept = (*columns_of(self._table, *model.variables), *model.complete)
        lost = [name for name in self.fit.design.missing if name not in kept]
        return replace(model, complete=(*model.complete, *lost))

    def _fitted(self, model: Model) -> Fit | str | None:
        """The fit, or why there is none. None if what it adds is already in the model."""
        if model not in self._fits:
            old = self.fit.design
            try:
                design = build_design(model, self._table)
                if len(design.fixed.aliased) > len(old.fixed.aliased):
                    return None
                if not np.array_equal(design.frame.rows, old.frame.rows):
                    return "It would drop rows that lack a value"
                fit = fit_design(design, self.baseline)
                self._fits[model] = fit if fit.converged else "The fit did not converge"
            except InputError as error:
                self._fits[model] = str(error).splitlines()[0]
        return self._fits[model]

    def _refit(self, candidate: Candidate) -> Repair | Unfitted | None:
        model, baseline = self._on_same_rows(candidate.model), self.baseline
        if not isinstance(fit := self._fitted(replace(model, reml=False)), Fit):
            return Unfitted(candidate.action, fit) if fit else None
        added = fit.n_parameters - baseline.n_parameters + candidate.knots
        deviance = 2 * (fit.loglik + candidate.log_jacobian - baseline.loglik)
        if abs(change := added * math.log(fit.n_obs) - deviance) < _SAME_BIC:
            return None
        rival = self.attempt(Candidate(candidate.rival, "")) if candidate.rival else None
        borrowed = min(0, rival.delta_bic) if isinstance(rival, Repair) else 0
        return Repair(
            replace(candidate, model=model),
            change,
            change - borrowed,
            chi2_tail(deviance, max(1, added)),
            fit.singular
            and not (candidate.adds_noise or (baseline.singular and self.fit.singular)),
            fit,
        )

    def attempt(self, candidate: Candidate) -> Repair | Unfitted | None:
        """None if the candidate changes nothing."""
        if candidate.elsewhere:
            return Unfitted(candidate.action, "This program cannot fit that", candidate.elsewhere)
        if candidate.obstacle:
            return Unfitted(candidate.action, candidate.obstacle)
        if replace(candidate.model, text="") == replace(self.fit.model, text=""):
            return None
        return self._refit(candidate)

    def with_sound_forms(self, repairs: list[Repair]) -> list[Repair]:
        """If the best repair is singular, also its simpler forms that are not."""
        best = max(repairs, key=gain, default=None)
        if best is None or not best.singular:
            return repairs
        attempts = map(self.attempt, simplifications(best.candidate, best.fit))
        return repairs + [r for r in attempts if isinstance(r, Repair) and not r.singular]
