"""From a fit, its screen and its unusual data to its conclusions.

A conclusion is a small grid. Along one side the model changes, from fitted to checked. Along the
other the checked model loses rows. So two results that are compared differ in one way only.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from .. import cutoffs
from ..arrays import Floats
from ..diagnose.scale import ResponseScale
from ..diagnose.unusual.clusters import cluster_at
from ..diagnose.unusual.search import Omitted, Unusual
from ..distributions import t_quantile
from ..effects.change import verdict
from ..effects.choosing import are_alike, questions_of
from ..effects.influence import shifts_without
from ..effects.questions import Question, changes_between
from ..effects.results import Effect
from ..errors import InputError
from ..fit.base import Fit
from ..layout.layout import Layout
from ..model.grouping import Grouping
from ..steps import Progress, Steps, finish, reported_as
from ..variants import edits
from ..variants.refits import NoFit, Variants
from ..variants.rivals import rivals_of
from .basis import Basis, Checked, Obstacle
from .checking import Checker
from .conclusions import Conclusion, Conclusions, Omission, OnDemand
from .findings import ScreenResult
from .uneven import has_one_theta
from .working_model import WorkingModel, has_few_clusters, is_decisive, working_model

Found = dict[Question, Conclusion[Any]]


def _concluded(question: Question, checked: Checked | Obstacle) -> Conclusion[Any]:
    fitted: Any = question.ask(question.fit)
    if isinstance(checked, Obstacle):
        return Conclusion(question, fitted, None, checked)
    return Conclusion(
        question, fitted, checked.result, checked.basis, checked.real, checked.split, checked.turns
    )


def _omit(
    found: Found, checker: Checker, omitted: Omitted, questions: Iterable[Question]
) -> Steps[None]:
    """Notes on each question's conclusion what it is without those rows."""
    fewer, variants = checker.without(omitted), checker.variants
    for question in questions:
        yield Progress("conclude")
        if (conclusion := found[question]).turns is not None:
            continue  # It has no figure to give, with or without them.
        if conclusion.checked:
            checked = fewer.check(question)
            result = checked.result if isinstance(checked, Checked) else None
        else:
            refit = variants.fit(omitted.out_of(variants.root.model))
            result = question.ask(refit) if isinstance(refit, Fit) else None
        if result is None:
            continue
        omission = Omission(omitted, conclusion.between(conclusion.reported, result))
        # Only a value that is wrong in itself may be left out on the way to a claim.
        if omitted.why == "gross" or omission.change.turn != "gained":
            found[question] = replace(conclusion, omissions=(*conclusion.omissions, omission))


def _shifts(fit: Fit, grouping: Grouping, weights: Floats) -> Floats:
    """(clusters, effects): how far each estimate moves without each cluster, variances held."""
    scores = fit.row_scores / fit.view.sigma
    return np.nan_to_num(shifts_without(fit, grouping.groups, weights, scores))


def _pivot(checked: Effect, shifts: Floats) -> int | None:
    """The cluster whose absence comes nearest to undoing the claim, if it comes near."""
    remaining = np.sqrt(np.maximum(1 - shifts**2 / max((shifts**2).sum(), 1e-300), 0.01))
    t = np.abs(checked.estimate + shifts) / (checked.se * remaining)
    room = t / t_quantile(1 - cutoffs.ALPHA / 2, max(1, checked.df - 1)) - 1
    return int(room.argmin()) if room.min() < cutoffs.PIVOT_MARGIN else None


def _pivots(found: Found) -> list[tuple[Omitted, list[Question]]]:
    """The single clusters on which a claim may hang. None is sought that would make one."""
    by_cluster: dict[str, tuple[Omitted, list[Question]]] = {}
    for question, conclusion in found.items():
        claimed = conclusion.status in ("holds", "moves") and verdict(conclusion.reported)
        if question.whole or not claimed or not isinstance(conclusion.how, Basis):
            continue
        fit = conclusion.how.fit
        if (weights := question.weights_on(fit)) is None:
            continue
        grouping = fit.design.outermost or fit.design.grouping(None)
        if (
            level := _pivot(conclusion.reported, _shifts(fit, grouping, weights)[:, 0])
        ) is not None:
            cluster = cluster_at(fit, grouping, level)
            omitted = Omitted("pivot", clusters=[cluster])
            by_cluster.setdefault(cluster.name, (omitted, []))[1].append(question)
    return list(by_cluster.values())[: cutoffs.MOST_PIVOTS]


def _sensitivity(found: Found, checker: Checker, unusual: Unusual) -> Steps[None]:
    """Without the gross values; or else without odd clusters, the tails, or any one cluster."""
    if unusual.set_aside:
        return (yield from _omit(found, checker, unusual.gross, list(found)))
    if isinstance(fit := checker.fit, NoFit):
        return
    for omitted in (
        Omitted("apart", clusters=unusual.apart),
        Omitted("tails", unusual.tails.tolist()),
    ):
        yield Progress("conclude")
        if omitted and isinstance(refit := checker.without(omitted).fit, Fit):
            # Trimming tails always narrows an interval, so there only the estimate counts.
            changes = changes_between(found, fit, refit)
            moved = {c.name for c in changes if (c.shifts if omitted.rows else c.notable)}
            yield from _omit(
                found, checker, omitted, [q for q in found if q.name in moved and not q.whole]
            )
    for omitted, questions in _pivots(found):
        yield from _omit(found, checker, omitted, questions)


def _has_stand_in(fit: Fit) -> bool:
    return has_one_theta(fit.model, fit.model) and not has_few_clusters(fit.design)


def _known_wrong(screen: ScreenResult | None, scale: ResponseScale | None) -> Obstacle | None:
    """No interval is vouched for on a model that we know to be wrong, and cannot mend."""
    if scale and scale.unsuited:
        return Obstacle("response")
    for place, finding in enumerate(screen.material if screen else ()):
        # One fault trips other checks, so of those on the covariance only the first is believed.
        biases = finding.check.of_mean or (screen and screen.fit.model.generalised and not place)
        if screen and finding.check.mimics_noise and not has_few_clusters(screen.fit.design):
            continue  # It lies inside the clusters, so robust errors allow for it.
        if screen and finding.kind == "dispersion" and _has_stand_in(screen.fit):
            continue  # A Poisson model stands in.
        if biases and finding.unfitted and not (finding.repair and finding.repair.helps):
            return Obstacle("unmended", finding.description)
    return None


def _checker(layout: Layout, variants: Variants, screen: ScreenResult | None) -> Steps[Checker]:
    root, working = variants.root, WorkingModel(variants.root.model)
    if screen:
        working = yield from reported_as(Progress("conclude"), working_model(screen, variants))
    faulty = bool(screen and any(map(is_decisive, screen.suspicions)))
    repaired = layout.on(working.fit) if working.fit else layout
    for plain in (False, True):  # Free means can outrun sparse data, where curves do not.
        yield Progress("conclude")
        rivals = rivals_of(repaired, root, plain)
        model = working.model
        if rivals.model != repaired.fit.model:
            model = edits.on_rows_of(rivals.model, root.model)
        if model.quadrature and root.can_integrate:  # However few points the user's fit took.
            model = replace(model, quadrature=None)
        checker = Checker(layout, variants, model, rivals, working.repairs, faulty)
        if isinstance(checker.fit, Fit) and not checker.fit.doubt:
            break
    return checker


def conclude(
    questions: Sequence[Question],
    layout: Layout,
    variants: Variants,
    screen: ScreenResult | None,
    scale: ResponseScale | None,
) -> Steps[Conclusions]:
    found: Found = {}
    if obstacle := _known_wrong(screen, scale):
        found = {question: _concluded(question, obstacle) for question in questions}
    else:
        checker = yield from _checker(layout, variants, screen)
        for question in questions:
            yield Progress("conclude")
            found[question] = _concluded(question, checker.check(question))
        if screen and screen.unusual:
            yield from _sensitivity(found, checker, screen.unusual)
    effects, terms = (
        OnDemand(
            {q.name: c for q, c in found.items() if q.whole == whole},
            partial(_on_demand, found, whole, layout, variants, screen, scale),
        )
        for whole in (False, True)
    )
    return Conclusions(variants.root, effects, terms)


def _on_demand(
    found: Found,
    whole: bool,
    layout: Layout,
    variants: Variants,
    screen: ScreenResult | None,
    scale: ResponseScale | None,
    name: str,
) -> Conclusion[Any]:
    fit, time = variants.root, layout.time.node if layout.time else None
    try:
        (question,) = (
            q for q in questions_of(fit, [name], layout.planned, time) if q.whole == whole
        )
    except (InputError, ValueError):
        raise KeyError(name) from None
    for other, conclusion in found.items():
        if are_alike(fit, other.weights, question.weights):
            return replace(conclusion, question=question)
    return finish(conclude([question], layout, variants, screen, scale)).every[0]
