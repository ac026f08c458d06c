"""From a fit, its screen and its unusual data to its conclusions."""

from dataclasses import replace
from typing import Any

import numpy as np

from ..arrays import Floats
from ..diagnose.unusual.clusters import OddCluster, cluster_at
from ..diagnose.unusual.search import Unusual, without
from ..distributions import t_quantile
from ..effects.change import changes_between, verdict
from ..effects.questions import Target, Targets
from ..effects.results import Effect
from ..fit.base import Fit
from ..layout.layout import Sample
from ..model.grouping import Grouping
from ..steps import Progress, Steps
from ..text import counted, listing
from .checking import Checker, test
from .conclusions import Conclusion, Conclusions, Omission
from .working_model import WorkingModel

_MAX_SINGLE_REFITS = 3
_MARGIN = 0.05  # An update that comes this near to overturning a conclusion earns a refit.

Found = dict[str, Conclusion[Any]]


def _checked(targets: Targets, checker: Checker) -> Steps[Found]:
    found: Found = {}
    ratio = targets.fit.model.law.ratio
    for target in targets:
        yield Progress("conclude")
        checked = checker.check(target)
        fitted: Any = test(targets.fit, target)
        found[target.name] = Conclusion(
            target.name, fitted, checked.result, checked.basis, checked.real, ratio=ratio
        )
    return found


def _add(found: Found, what: str, checker: Checker, targets: list[Target], grave: bool) -> None:
    """Notes on each target's conclusion what it is on the checker's rows."""
    for target in targets:
        conclusion = found[target.name]
        result = checker.check(target).result if conclusion.checked else checker.as_fitted(target)
        if result is not None:
            omission: Omission[Any] = Omission(what, result, grave)
            found[target.name] = replace(conclusion, omissions=(*conclusion.omissions, omission))


def _shifts(fit: Fit, grouping: Grouping, weights: Floats) -> Floats:
    """(clusters, effects): how far each estimate moves without each cluster, variances held."""
    if fit.can_be_robust and fit.design.nests_in(grouping.groups):
        others = fit.without_each_cluster(weights, grouping.groups)
        return np.nan_to_num(others - weights @ list(fit.fixed.values()))
    # Crossed factors have no exact update, but least squares ranks the clusters well enough.
    fixed = fit.design.fixed
    return -grouping.groups.sum(weights @ fixed.unscale @ fixed.basis * fit.view.deviations).T


def _pivot(checked: Effect, shifts: Floats) -> int | None:
    """The cluster whose absence comes nearest to overturning the conclusion, if it comes near."""
    remaining = np.sqrt(np.maximum(1 - shifts**2 / max((shifts**2).sum(), 1e-300), 0.01))
    t = np.abs(checked.estimate + shifts) / (checked.se * remaining)
    side = 1 if verdict(checked) else -1
    room = side * (t / t_quantile(0.975, max(1, checked.df - 1)) - 1)
    return int(room.argmin()) if room.min() < _MARGIN else None


def _pivots(found: Found, checker: Checker) -> list[tuple[OddCluster, list[Target]]]:
    fit, carried = checker.working.fit, checker.carried
    at_stake = [t for t in carried.effects if found[t.name].status in ("holds", "moves")]
    if not at_stake:
        return []
    grouping = fit.design.outermost or fit.design.grouping(None)
    by_level: dict[int, list[Target]] = {}
    shifts = _shifts(fit, grouping, np.concatenate([target.weights for target in at_stake]))
    for target, own in zip(at_stake, shifts.T, strict=True):
        checked, original = found[target.name].checked, checker.targets.named(target.name)
        if checked and original and (level := _pivot(checked, own)) is not None:
            by_level.setdefault(level, []).append(original)
    pivots = list(by_level.items())[:_MAX_SINGLE_REFITS]
    return [(cluster_at(fit, grouping, level), targets) for level, targets in pivots]


def _omit(found: Found, checker: Checker, unusual: Unusual) -> Steps[None]:
    """The conclusions without the clusters that stand apart, the tails, or any one cluster."""
    fit, apart, tails = checker.working.fit, unusual.apart, unusual.tails.tolist()
    far = f"the {counted(len(tails), 'row') if len(tails) > 1 else 'one row'} in the tails"
    for what, rows, clusters in (
        (listing((c.name for c in apart), 3), [], apart),
        (far, tails, []),
    ):
        yield Progress("conclude")
        if (rows or clusters) and (refit := without(fit, rows, clusters)):
            # Trimming tails always narrows an interval, so there only the estimate counts.
            changes = changes_between(checker.carried, refit)
            moved = {c.name for c in changes if (c.shifts if rows else c.notable)}
            targets = [target for target in checker.targets if target.name in moved]
            _add(found, what, checker.on(refit), targets, True)
    for cluster, targets in _pivots(found, checker):
        yield Progress("conclude")
        if refit := without(fit, [], [cluster]):
            _add(found, cluster.name, checker.on(refit), targets, False)


def conclude(
    targets: Targets, sample: Sample, working: WorkingModel, unusual: Unusual | None
) -> Steps[Conclusions]:
    """`sample` and `working` may lack some of the fit's rows: gross ones, or ones with gaps."""
    fit = targets.fit
    if unusual and unusual.clean is not fit:
        found = yield from _checked(targets, Checker(targets, sample, WorkingModel(fit)))
        clean = Checker(targets, sample, working)
        _add(found, unusual.set_aside, clean, list(targets), True)
    else:
        checker = Checker(
            targets, sample, working if working.repairs else replace(working, fit=fit)
        )
        found = yield from _checked(targets, checker)
        if unusual:
            yield from _omit(found, checker, unusual)
    effects = {target.name: found.pop(target.name) for target in targets.effects}
    return Conclusions(fit, effects, found)
