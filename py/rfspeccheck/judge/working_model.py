"""The model on which intervals are checked: the user's, with the repairs that CR2 cannot replace.

Robust errors allow for any covariance inside a cluster. They do not allow for a wrong mean, for
clusters that are not independent, or for the bias that a wrong covariance causes under dropout.
"""

from dataclasses import dataclass

from ..diagnose.screening.findings import Finding, ScreenResult
from ..fit.base import Fit
from ..fit.fitting import fit_model
from ..variants import edits
from ..variants.edits import Candidate
from ..variants.repairs import Refitter, Repair

_FEW = 10  # Clusters.


@dataclass(frozen=True)
class WorkingModel:
    """It is `faulty` if the screen found something material, whether or not that was repaired."""

    fit: Fit
    repairs: tuple[str, ...] = ()
    faulty: bool = False
    covariance_mended: bool = False

    @property
    def robust(self) -> bool:
        return _suits_robust_errors(self.fit, self.covariance_mended)


def _suits_robust_errors(fit: Fit, mended: bool) -> bool:
    """With few clusters they say little, so a model whose fault is known and mended says more."""
    outermost = fit.design.outermost
    return fit.can_be_robust and not (mended and outermost and outermost.groups.count < _FEW)


def _is_needed(finding: Finding, screen: ScreenResult, keep_mean: bool) -> bool:
    repair, outermost = finding.repair, screen.fit.design.outermost
    if repair is None or not repair.helps:
        return False
    if edits.changes_mean(screen.fit.model, repair.model):
        return finding.material and not keep_mean
    if outermost and not repair.fit.design.nests_in(outermost.groups):
        return True
    # Through a curved link, a wrong random part moves the estimates too.
    biased = screen.fit.model.generalised or bool(screen.follow_up and screen.follow_up.can_bias)
    weighs_rows = repair.model.variance != screen.fit.model.variance
    return finding.material and (
        biased or not (_suits_robust_errors(screen.fit, True) or weighs_rows)
    )


def working_model(screen: ScreenResult, refitter: Refitter, keep_mean: bool) -> WorkingModel:
    """The screen's fit with the needed repairs together. Each must lower the BIC further."""
    needed = [f.repair for f in screen.findings if f.repair and _is_needed(f, screen, keep_mean)]
    if not needed:
        return WorkingModel(screen.fit, faulty=bool(screen.material))
    best, actions = needed[0], [needed[0].action]
    for repair in needed[1:]:
        model = edits.merged(screen.fit.model, best.model, repair.model)
        both = refitter.attempt(Candidate(model, "", best.candidate.knots + repair.candidate.knots))
        if isinstance(both, Repair) and both.helps and both.delta_bic < best.delta_bic:
            best, actions = both, [*actions, repair.action]
    fit = fit_model(best.model, screen.fit.design.frame.table, best.fit)
    mended = any(not edits.changes_mean(screen.fit.model, r.model) for r in needed)
    return WorkingModel(
        fit if fit.converged else best.fit, tuple(actions), bool(screen.material), mended
    )
