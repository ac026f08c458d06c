"""Rivals: the larger models that could explain an effect away, chosen from the design alone.

An estimate is a weighted sum of the responses. A missing term can bias it only as far as those
weights follow the term, and that is just how far adding the term would raise its variance. So every
term that the layout suggests is measured by that *exposure*, and those that matter join one model.
In a randomised, balanced design none does.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from .. import cutoffs
from ..arrays import Floats, Groups, orthonormalise
from ..effects.grid import sources
from ..effects.questions import Question, coefficients
from ..errors import InputError
from ..fit.base import Fit
from ..formula import INTERCEPT, Call, Frame, Name, Node, Term, Terms
from ..formula.matrix import build_matrix
from ..layout.layout import Layout
from ..layout.periods import lagged_responses, periods
from ..layout.predictors import Predictor
from ..model.design import Design
from ..model.spec import Correlation, Model
from ..study.columns import values_of
from ..table.table import ROW
from . import edits
from .alternatives import repeated_alternatives
from .omissions import Lack, free_in, lacks, restating
from .slopes import with_slopes


@dataclass(frozen=True, eq=False)
class Rival:
    """`pull` is how the coefficients move for a chance amount of each of its new `columns`."""

    lack: Lack
    columns: Floats
    pull: Floats

    def exposure(self, question: Question, fit: Fit) -> float:
        """The share that it would add to the variance of the effect."""
        asked, lack = sources(*question.variables), self.lack
        if (lack.own and asked <= lack.own) or not lack.only_for <= asked:
            return 0.0
        values = (values_of(fit.design.frame, variable) for variable in question.variables)
        if lack.grouping and all(map(lack.grouping.groups.holds_constant, values)):
            return 0.0  # A comparison of whole clusters keeps the adjustments that the user chose.
        if (weights := question.weights_on(fit)) is None:
            return 0.0
        variances = (weights @ fit.vcov * weights).sum(axis=1) / fit.view.sigma**2
        return float((((self.pull @ weights.T) ** 2).sum(axis=0) / variances).max())


def _beyond(basis: Floats, columns: Floats) -> Floats:
    """An orthonormal basis for what these columns add to another."""
    q, _, kept = orthonormalise(np.concatenate([basis, columns]))
    return q[np.array(kept, dtype=np.intp) >= len(basis)]


def _measured(lack: Lack, fit: Fit) -> Rival | None:
    """None if the model has these terms, or if they would swallow another of its effects."""
    design, view = fit.design, fit.view
    frame, fixed = Frame(design.frame.table, design.frame.rows), design.fixed
    try:
        columns = build_matrix(Terms(True, lack.terms), frame).values[1:]
    except InputError:  # Too large, or not defined on these rows.
        return None
    new = _beyond(fixed.basis, columns)
    own = [not term or sources(*term) <= lack.own for term in fixed.terms]
    if lack.kind == "times":
        alone = _beyond(orthonormalise((fixed.triangle.T @ fixed.basis)[own])[0], columns)
        new = new if len(new) == len(alone) else new[:0]
    if not len(new):
        return None
    whitened = view.whiten(orthonormalise(columns - columns.mean(axis=1, keepdims=True))[0])
    information, axes = np.linalg.eigh(whitened @ view.project(whitened).T)
    information, axes = information[-len(new) :], axes[:, -len(new) :]
    pull = (axes / np.sqrt(information.clip(1e-300))).T @ view.coefficients(whitened)
    return Rival(lack, new, pull)


def _affordable(design: Design, columns: Floats, clusters_a_term: float) -> bool:
    """Whether these fixed effects leave enough rows, and enough clusters, to judge them by."""
    for groups in (grouping.groups for grouping in design.groupings if not grouping.by_row):
        within = np.linalg.svd(groups.centre(columns), compute_uv=False)
        own = np.linalg.svd(groups.centre(design.fixed.basis), compute_uv=False)
        between = (within < 1e-7).sum()
        if between > (own < 1e-7).sum() and between * clusters_a_term > groups.count - 1:
            return False
    return len(columns) * cutoffs.ROWS_A_TERM <= len(design.y)


def _covariance_over(layout: Layout, time: Predictor) -> Model:
    """The freest that the data can support."""
    fit = layout.fit
    if fit.model.generalised or (fit.model.correlation and fit.model.correlation.kind == "us"):
        return fit.model
    models = [model for model, _ in repeated_alternatives(fit, layout.cluster, time.node)]
    by_kind = {model.correlation.kind: model for model in models if model.correlation}
    free = by_kind.get("us") or by_kind.get("ar1h") or fit.model
    # Beside other variances it has no exact derivatives, so a slope over time stands in if it can.
    alone = "us" in by_kind and not (free.formula.random or free.variance)
    if alone or time.visits or fit.design.visits:
        return free
    return with_slopes(fit, [(time.node,)], [layout.cluster])


def _under_dropout(layout: Layout, time: Predictor) -> Model:
    """Dropout makes the covariance matter, and a new one weighs the rows anew.

    So each arm gets a free course over time, which no weights can bend.
    """
    design, free, own = layout.fit.design, free_in(time), restating(time, layout.fit.design)
    clusters, terms = layout.cluster.groups, list[Term]([(free,)])
    for term in design.model.formula.fixed.terms:
        rest = tuple(variable for variable in term if not sources(variable) & own)
        values = [values_of(design.frame, variable) for variable in rest]
        arms = all(
            clusters.holds_constant(v) and Groups.of(*v).count <= cutoffs.RIVAL_LEVELS
            for v in values
        )
        if rest and (arms or rest != term):
            terms.append((free, *rest))
    basis, added = design.fixed.basis, list[Term]()
    for term in dict.fromkeys(terms):
        new = _beyond(basis, build_matrix(Terms(True, (term,)), design.frame).values)
        if len(new) and (len(basis) + len(new)) * cutoffs.ROWS_A_TERM <= len(design.y):
            basis, added = np.concatenate([basis, new]), [*added, term]
    model = _covariance_over(layout, time)
    if free == Call("factor", (time.node,)):  # It holds any line, curve or shock that it replaces.
        freed = {frozenset(term) - {free} for term in added}
        spent = [
            t
            for t in model.formula.fixed.terms
            if frozenset(v for v in t if not sources(v) <= own) in freed and sources(*t) & own
        ]
        model = edits.without_group(edits.without_terms(model, spent), time.node)
    return edits.add_terms(model, added)


@dataclass(frozen=True, eq=False)
class Rivals:
    """The rivals of one fit's effects. `model` holds those that all the effects share.

    `shocks` are the times that have no means of their own in it. `lags` are earlier responses.
    `mended` are those that a repair has already added.
    """

    fit: Fit
    model: Model
    chosen: tuple[Rival, ...] = ()
    dropout: Lack | None = None
    shocks: tuple[Predictor, ...] = ()
    lags: tuple[Node, ...] = ()
    time: Node | None = None
    mended: tuple[Lack, ...] = ()

    def of(self, question: Question) -> dict[Lack, float]:
        """Those that bear on it, with their exposures, the largest first."""
        every = {rival.lack: rival.exposure(question, self.fit) for rival in self.chosen}
        own = sorted((k for k in every if every[k] >= cutoffs.EXPOSURE), key=lambda k: -every[k])
        return {lack: every[lack] for lack in own} | ({self.dropout: 0.0} if self.dropout else {})

    def extended(self, model: Model, own: Iterable[Lack]) -> Model:
        """With one effect's own rivals. It takes all of a factor's means, so as to share a fit."""
        own = list(own)
        factors = [lack.grouping for lack in own if lack.grouping]
        wanted = (rival.lack for rival in self.chosen if not rival.lack.is_shared)
        lacking = [
            k
            for k in wanted
            if k in own or (not k.only_for and any(k.grouping is g for g in factors))
        ]
        if factors and (
            gappy := self.fit.design.missing
        ):  # Each mean must be over the rows fitted.
            model = replace(model, complete=tuple(dict.fromkeys([*model.complete, *gappy])))
        return edits.add_terms(model, [term for lack in lacking for term in lack.terms])

    def shocks_of(self, question: Question) -> list[Name]:
        """The times whose shared shocks could pass for this effect."""
        design, found = self.fit.design, list[Name]()
        if (weights := question.weights_on(self.fit)) is None:
            return found
        for time in self.shocks:
            pulls, times = self.fit.view.pulls(weights), Groups.of(time.values)
            cells = Groups.of(times.codes, design.grouping(None).groups.codes)
            clumping = (times.sum(pulls) ** 2).sum(axis=1) / (cells.sum(pulls) ** 2).sum(axis=1)
            about_time = sources(*question.variables) <= restating(time, design)
            if isinstance(time.node, Name) and clumping.max() >= cutoffs.CLUMPED and not about_time:
                found.append(time.node)
        return found

    def without_lags(self) -> Model:
        """Correlated errors in their place, which need no first visit to be given up."""
        model, cluster = self.fit.model, self.fit.design.grouping(None)
        serial = Correlation("order", self.time or Name(ROW), cluster.columns)
        return replace(edits.without_variables(model, self.lags), correlation=serial, complete=())


def _exposed(layout: Layout, original: Fit, candidates: Iterable[Lack]) -> list[Rival]:
    """Those that bear on some effect: free means first, as they hold any curve."""
    fit, found = layout.fit, {}
    questions = [question for question in coefficients(original) if question.name != INTERCEPT]
    repaired = set(fit.model.formula.fixed.variables) - set(original.model.formula.fixed.variables)
    for rival in filter(None, (_measured(lack, fit) for lack in candidates)):
        exposure = max((rival.exposure(question, fit) for question in questions), default=0)
        free = rival.lack.kind == "times"
        # A curve that was chosen from the data is no safer than the line that it bent.
        bent = free and sources(*repaired) & rival.lack.own
        if (bent or exposure >= cutoffs.EXPOSURE) and not (
            free and exposure > cutoffs.DEAR_RIVAL - 1
        ):
            found[rival] = not free, -round(exposure, 7)
    return sorted(found, key=found.__getitem__)


def _afforded(
    design: Design, rivals: list[Rival], freed: frozenset[Node]
) -> tuple[list[Rival], Floats]:
    """As many as the data can afford, and the basis of the fixed effects with the shared ones.

    A variable that is `freed` to take any course needs no curve as well.
    """
    shared, chosen = design.fixed.basis, list[Rival]()
    for rival in (rival for rival in rivals if rival.lack.is_shared):
        wider = np.concatenate([shared, new := _beyond(shared, rival.columns)])
        if len(new) < len(rival.columns) or (
            rival.lack.kind == "curve" and rival.lack.own <= freed
        ):
            continue
        if _affordable(design, wider, cutoffs.CLUSTERS_A_TERM):
            shared, chosen = wider, [*chosen, rival]
            freed |= rival.lack.own if rival.lack.kind == "times" else frozenset()
    basis = shared
    for rival in (rival for rival in rivals if not rival.lack.is_shared):
        wider = np.concatenate([basis, new := _beyond(basis, rival.columns)])
        # These serve effects within clusters, which can spare nearly all that lies between them.
        if len(new) == len(rival.columns) and _affordable(design, wider, 1):
            basis, chosen = wider, [*chosen, rival]
    return chosen, shared


def rivals_of(layout: Layout, original: Fit, plain: bool = False) -> Rivals:
    """Of the `original` model's effects, on the layout's fit. `plain` ones have no free means."""
    fit, design, follow_up, times = layout.fit, layout.fit.design, layout.follow_up, periods(layout)
    first = times[0].node if times else None
    lags = lagged_responses(layout, first)
    times = [
        t for t in times if not any(Groups.of(t.values).same_as(g.groups) for g in design.groupings)
    ]
    model, dropout = fit.model, None
    leaving = follow_up and (follow_up.related or follow_up.lost >= cutoffs.SUBSTANTIAL_LOSS)
    if leaving and layout.time and not (plain or lags):
        model, dropout = _under_dropout(layout, layout.time), Lack("dropout", (layout.time.node,))
    candidates = list(lacks(layout, original.model.formula.fixed, [] if plain else times, lags))
    added = set(fit.model.formula.fixed.terms) - set(original.model.formula.fixed.terms)
    mended = tuple(lack for lack in candidates if set(lack.terms) <= added)
    exposed = _exposed(layout, original, candidates)
    chosen, basis = _afforded(design, exposed, sources(*dropout.about) if dropout else frozenset())
    model = edits.add_terms(model, [t for r in chosen if r.lack.is_shared for t in r.lack.terms])

    def has_shocks(time: Predictor) -> bool:
        visits = Groups.of(time.values)
        freed = (
            free_in(time),
        ) in model.formula.fixed.terms and visits.count <= cutoffs.MOST_PERIODS
        enough = cutoffs.COMPARABLE_CLUSTERS <= visits.count <= fit.n_obs / cutoffs.ROWS_A_TERM
        any_course = np.cos(visits.codes[None] ** 2.0)
        return enough and not freed and bool(len(_beyond(basis, any_course)))

    shocks = tuple(filter(has_shocks, times))
    return Rivals(fit, model, tuple(chosen), dropout, shocks, tuple(lags), first, mended)
