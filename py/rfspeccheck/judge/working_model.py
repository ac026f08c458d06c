"""The user's model with the repairs that robust errors cannot replace.

They allow for any covariance inside a cluster. They do not allow for a wrong mean, or for clusters
that are not independent.
"""

from dataclasses import dataclass

from .. import cutoffs
from ..fit.base import Fit
from ..model.design import Design
from ..model.spec import Model
from ..steps import Steps
from ..variants import edits
from ..variants.edits import Candidate
from ..variants.refits import Variants
from ..variants.repairs import Repair, Repairer
from .findings import Finding, ScreenResult


@dataclass(frozen=True)
class WorkingModel:
    model: Model
    repairs: tuple[Repair, ...] = ()
    fit: Fit | None = None  # On the screen's rows.


def has_few_clusters(design: Design) -> bool:
    """Robust errors then say little, so a model of the covariance says more."""
    return design.outermost is None or design.outermost.groups.count < cutoffs.FEW_CLUSTERS


def is_decisive(finding: Finding) -> bool:
    """By its repair's likelihood, which no random draw can sway."""
    repair = finding.repair
    return bool(repair and repair.helps and repair.pvalue <= cutoffs.DECISIVE)


def _is_needed(finding: Finding, screen: ScreenResult) -> bool:
    repair, fit = finding.repair, screen.fit
    if repair is None or not is_decisive(finding):
        return False
    if edits.changes_mean(fit.model, repair.model):
        return finding.material and not finding.barred
    if fit.design.outermost and not repair.fit.design.nests_in(fit.design.outermost.groups):
        return True
    # Through a curved link, a wrong random part moves the estimates too.
    weighs_rows = repair.model.variance != fit.model.variance
    return finding.material and (
        fit.model.generalised or (has_few_clusters(fit.design) and not weighs_rows)
    )


def working_model(screen: ScreenResult, variants: Variants) -> Steps[WorkingModel]:
    """The needed repairs together. Each must lower the BIC further."""
    needed = [f.repair for f in screen.suspicions if f.repair and _is_needed(f, screen)]
    if not needed:
        return WorkingModel(variants.root.model)
    repairer, best, made = Repairer(screen.fit, variants), needed[0], needed[:1]
    for repair in needed[1:]:
        model = edits.merged(screen.fit.model, best.model, repair.model)
        knots = best.candidate.knots + repair.candidate.knots
        both, _ = repairer.choose((yield from repairer.score([Candidate(model, "", knots)]))[:1])
        if both and both.helps and both.delta_bic < best.delta_bic:
            best, made = both, [*made, repair]
    return WorkingModel(edits.on_rows_of(best.model, variants.root.model), tuple(made), best.fit)
