"""The checked interval. It allows for bias and wrong errors, whether or not they are found."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np

from .. import cutoffs
from ..arrays import Floats, Groups
from ..diagnose.unusual.search import Omitted
from ..distributions import chi2_tail
from ..effects.change import Change
from ..effects.grid import sources
from ..effects.questions import Question, changes_between
from ..effects.results import Effect, FTest
from ..effects.two_way import two_way_test, two_ways
from ..fit.base import Fit
from ..formula import Frame, Name, Node, Terms, spell
from ..formula.matrix import build_matrix
from ..layout.layout import Layout
from ..model.spec import Model
from ..study.columns import Values as Label
from ..study.columns import values_of
from ..text import listing
from ..variants import edits
from ..variants.omissions import Lack
from ..variants.refits import NoFit, Variants
from ..variants.repairs import Repair
from ..variants.rivals import Rivals
from ..variants.slopes import with_slopes
from .basis import Basis, Checked, Obstacle, Split
from .uneven import UNEVEN, evenness, is_kept, poisson_for

Results = dict[Literal["robust", "own", "fitted"], Any]


def _df(result: Effect | FTest) -> float:
    return result.df if isinstance(result, Effect) else result.df2


def _is_given_to(label: Label, frame: Frame, variable: Node) -> bool:
    """Whether whole levels of the label share the variable, as sites share a treatment."""
    return label.holds_constant(values_of(frame, variable))


def _errors_differ(fitted: Effect | FTest, robust: Effect | FTest, faulty: bool) -> bool:
    """If the model is right, the ratio of the two variances is about χ² over its df."""
    if isinstance(fitted, Effect) and isinstance(robust, Effect):
        ratio, df = (robust.se / fitted.se) ** 2, robust.df
    else:
        assert isinstance(fitted, FTest) and isinstance(robust, FTest)
        df = robust.df2 + robust.df1 - 1
        ratio = fitted.f * robust.df2 / max(robust.f * df, 1e-300)
    tail = chi2_tail(ratio * df, df)
    return min(tail, 1 - tail) < (cutoffs.SUSPECTED_CHANCE if faulty else cutoffs.REAL_CHANCE)


def _widest(centre: Effect | FTest, results: Results) -> tuple[Effect | FTest, Any]:
    """Checking never adds confidence: the estimate gets the widest of the intervals."""
    results = {name: result for name, result in results.items() if result and _df(result)}
    if isinstance(centre, FTest):
        name = max(results, key=lambda name: round(results[name].pvalue, 12))
        return results[name], name
    name = max(results, key=lambda name: results[name].upper - results[name].lower)
    return Effect.of(centre.estimate, results[name].se, results[name].df), name


def _with_fitted_errors(question: Question, fit: Fit) -> Effect | FTest | None:
    """The new estimates, with the uncertainty that the user's model gave the old ones."""
    fitted, weights = question.ask(question.fit), question.weights_on(fit)
    if not isinstance(fitted, FTest) or weights is None:
        return fitted
    values = weights @ fit.coefficients
    covariance = question.weights @ question.fit.vcov @ question.weights.T
    wald = float(values @ np.linalg.lstsq(covariance, values)[0])
    return FTest.of(wald / fitted.df1, fitted.df1, fitted.df2)


def _both_ways(question: Question, fit: Fit) -> Effect | FTest | None:
    """Robust errors for crossed factors, if those have levels enough."""
    weights, factors = question.weights_on(fit), two_ways(fit.design)
    if weights is None or factors is None or fit.model.generalised:
        return None
    parts = fit.view.pulls(weights) * fit.view.deviations
    found = two_way_test(weights @ fit.coefficients, parts, factors[0].groups, factors[1].groups)
    return found if _df(found) >= cutoffs.TWO_WAY_DF else None


def _columns_of(lack: Lack, fit: Fit) -> Floats:
    terms = {frozenset(term) for term in lack.terms}
    rows: Floats = np.eye(len(fit.fixed))[[frozenset(t) in terms for t in fit.design.fixed.terms]]
    return rows


def _gains(before: Fit, after: Fit) -> bool:
    """Whether the further random terms raise the likelihood by more than chance would."""
    count = max(1, after.n_parameters - before.n_parameters)
    return chi2_tail(2 * (after.loglik - before.loglik), count) < 2 * cutoffs.REAL_CHANCE


def _causes(
    change: Change[Any], plain: Effect | FTest, rivals: dict[Lack, float], contradicted: list[Lack]
) -> tuple[Lack, ...]:
    """The rivals that moved the estimate, or that gave the interval most of its new width.

    `plain` is the result with the rivals alone, and so without robust errors or new slopes.
    """
    if isinstance(plain, FTest):
        return tuple(k for k in rivals if rivals[k] >= 1 or (k in contradicted and k.terms))
    if change.by_shift:
        return tuple(contradicted or rivals)
    own, whole = ((result.se / change.before.se) ** 2 - 1 for result in (plain, change.after))
    costs = {lack: cost for lack, cost in rivals.items() if not lack.is_bend}
    least = max(max(costs.values(), default=0) / 2, whole / 10)
    return tuple(lack for lack in costs if costs[lack] > least) if own > whole / 2 else ()


def _split(question: Question, fit: Fit, contradicted: list[Lack]) -> Split | None:
    """For a slope, or a contrast of two levels, whose cluster means have an effect of their own."""
    own = [lack for lack in contradicted if lack.grouping and [lack.about] == question.terms]
    weights, terms = question.weights_on(fit), question.fit.design.fixed.terms
    names = [lack.grouping.name for lack in own if lack.grouping]
    grouping = next((g for g in fit.design.groupings if [g.name] == names), None)  # On these rows.
    if weights is None or grouping is None:
        return None
    if terms.count(own[0].about) != 1 or len(mean := _columns_of(own[0], fit)) != 1:
        return None
    frame, (term,) = fit.design.frame, own[0].terms
    column = (
        question.fit.design.fixed.triangle[:, terms.index(own[0].about)]
        @ question.fit.design.fixed.basis
    )
    column = grouping.groups.mean(column[np.isin(question.fit.design.frame.rows, fit.rows)])
    # The factor's coding, or its reference level, may differ from that of the mean.
    means = grouping.groups.mean(build_matrix(Terms(True, (term,)), frame).values[-1])
    scale = question.weights.sum() * np.polyfit(column, means, 1)[0]
    return Split(grouping.name, fit.cautious.contrast(weights[0] + scale * mean[0]))


@dataclass(frozen=True, eq=False)
class Checker:
    """Checks questions on one `model`: the working one with its rivals, on one set of rows.

    It is `faulty` if the screen's repairs show some fault, whether or not that was mended.
    """

    layout: Layout
    variants: Variants
    model: Model
    rivals: Rivals
    repairs: tuple[Repair, ...] = ()
    faulty: bool = False

    def without(self, omitted: Omitted) -> "Checker":
        return replace(self, model=omitted.out_of(self.model))

    @cached_property
    def fit(self) -> Fit | NoFit:
        return self.variants.fit(self.model)

    @cached_property
    def _labels(self) -> list[Label]:
        names = [x.name for x in self.layout.labels if x.name in self.layout.study.groups]
        assert isinstance(self.fit, Fit)
        return [
            Label.of(self.fit.design.frame, n) for n in names if Name(n) not in self.model.groups
        ]

    def _contradicted(self, rivals: list[Lack], fit: Fit) -> list[Lack]:
        """Those on which the data speaks against the user's model."""
        follow_up, bar = self.layout.follow_up, cutoffs.REAL_CHANCE / max(1, len(rivals))

        def pvalue(lack: Lack) -> float:
            if lack.kind == "dropout":
                return follow_up.pvalue if follow_up else 1
            return fit.joint(own).pvalue if len(own := _columns_of(lack, fit)) else 1

        return [lack for lack in rivals if pvalue(lack) < bar]

    def _sound_fit(self, model: Model) -> Fit | Obstacle:
        if isinstance(fit := self.variants.fit(model), NoFit):
            return Obstacle("unfitted", str(model), fit)
        return Obstacle("doubt", fit.doubt) if fit.doubt else fit

    def check(self, question: Question) -> Checked | Obstacle:
        if self.variants.root.is_profiled(question.weights):
            return Obstacle("separated")
        if lagged := self._against_lags(question):
            return lagged
        rivals = self.rivals.of(question)
        if isinstance(fit := self._sound_fit(self.rivals.extended(self.model, rivals)), Obstacle):
            return fit
        if (plain := question.ask(fit)) is None:
            return Obstacle("unanswered")

        # Robust errors serve where there are enough independent clusters. Elsewhere the effect is
        # let vary over each factor.
        clusters, shared = self._clusters(question, fit)
        robust = question.ask(fit, clusters[1]) if clusters else None
        few = clusters is None or clusters[1].count < cutoffs.FEW_CLUSTERS
        if robust is None or _df(robust) < cutoffs.ROBUST_DF or (few and question.whole):
            robust, clusters = None if shared else _both_ways(question, fit), None
            few = robust is None
        if robust is None and (gappy := [x.name for x in shared if x.gaps]):
            return Obstacle("gaps", gappy[0])
        model = with_slopes(fit, question.terms, fit.design.groupings) if few else fit.model
        lacking = [Name(x.name) for x in shared if few and not x.gaps]
        for group in lacking:
            model = edits.add_random(model, (group,))
        shocked = model
        for group in () if fit.needs_quadrature else self.rivals.shocks_of(question):
            shocked = edits.add_random(shocked, (group,))
        final = self._sound_fit(shocked)
        if isinstance(final, Obstacle) and final.cause == "doubt":
            final = self._sound_fit(model)  # A second factor costs the fit its quadrature.
        if isinstance(final, Obstacle):
            return final
        own = question.ask(final.cautious)
        if own is None or not _df(own) >= 1:
            own = question.ask(final)
        if own is None or not _df(own) >= 1:
            return Obstacle("few")

        fitted = _with_fitted_errors(question, final)
        result, widest = _widest(own, {"robust": robust, "own": own, "fitted": fitted})
        denied = self._contradicted(list(rivals), fit)
        real = bool(self.repairs or denied) or _gains(self.variants.comparable(fit, final), final)
        real = real or self._approximation_matters(question)
        real = real or bool(robust and _errors_differ(plain, robust, self.faulty))
        added = tuple(t for t in final.model.formula.random if t not in fit.model.formula.random)
        borrowed = bool(robust and shared)
        basis = Basis(
            final,
            self.repairs,
            tuple(rivals),
            tuple(denied),
            added,
            clusters,
            borrowed,
            widest,
            crossed=two_ways(fit.design) if robust and not clusters else None,
            robust_fit=fit,
        )
        change = Change[Any](question.name, question.ask(question.fit), result)
        basis = replace(basis, causes=_causes(change, plain, rivals, denied))
        if self.variants.root.model.quadrature and final.can_integrate:
            basis = replace(basis, integrated=True)
        turns = question.turning_point(self.rivals.fit)
        split = _split(question, final, [*denied, *self.rivals.mended])
        return self._evened(question, Checked(result, basis, real, split, turns))

    @cached_property
    def _evenness(self) -> float:
        """One for all the questions, so that their answers agree with each other."""
        return evenness(self.fit, self.variants.root) if isinstance(self.fit, Fit) else 1

    def _evened(self, question: Question, checked: Checked) -> Checked | Obstacle:
        """By the Poisson model instead, where one θ would bias the effect."""
        basis, users, pvalue = checked.basis, self.variants.root.model, self._evenness
        real, model = pvalue < cutoffs.REAL_CHANCE, poisson_for(basis.fit.model, users)
        otherwise = Obstacle("unmended", UNEVEN) if real else checked
        if pvalue > cutoffs.ALPHA or not (model and basis.clusters) or basis.added:
            return otherwise
        if (clusters := basis.clusters[1]).count < cutoffs.FEW_CLUSTERS:
            return otherwise
        if isinstance(fit := self._sound_fit(model), Obstacle):
            return otherwise
        if (robust := question.ask(fit, clusters)) is None or _df(robust) < cutoffs.ROBUST_DF:
            return otherwise
        fitted = _with_fitted_errors(question, fit)
        result, widest = _widest(robust, {"robust": robust, "fitted": fitted})
        kept = tuple(r for r in basis.repairs if is_kept(r, model, users))
        basis = replace(basis, fit=fit, robust_fit=fit, repairs=kept, widest=widest, uneven=True)
        return replace(checked, result=result, basis=basis, real=real or checked.real)

    def _approximation_matters(self, question: Question) -> bool:
        """Whether the user's own number of quadrature points moved the result."""
        root = self.variants.root
        if not (root.model.quadrature and root.can_integrate):
            return False
        exact = self.variants.fit(replace(root.model, quadrature=None))
        changes = changes_between([question], root, exact) if isinstance(exact, Fit) else []
        return any(change.notable for change in changes)

    def _clusters(
        self, question: Question, fit: Fit
    ) -> tuple[tuple[str, Groups] | None, list[Label]]:
        """The independent clusters, if any; and the unused labels whose levels it compares."""
        frame, outer = fit.design.frame, fit.design.outermost
        shared = [
            x for x in self._labels if any(_is_given_to(x, frame, v) for v in question.variables)
        ]
        if outer is None:
            return None, shared
        # Robust errors already allow for whatever lies inside their clusters.
        shared = [x for x in shared if not x.holds_constant(outer.groups.codes)]
        if not all(fit.design.nests_in(x.filled_by(outer.groups)) for x in shared):
            return None, shared
        label = min(shared, key=lambda x: x.levels, default=None)
        return (label.name, label.filled_by(outer.groups)) if label else (
            outer.name,
            outer.groups,
        ), shared

    def _against_lags(self, question: Question) -> Checked | Obstacle | None:
        """A cluster's effect is in its earlier responses, which biases a lag and its like."""
        fit, lags = self.variants.root, sources(*self.rivals.lags)
        lagged = [bool(sources(*term) & lags) for term in fit.design.fixed.terms]
        if not any(lagged):
            return None
        name = listing(map(spell, self.rivals.lags))
        vcov, weights = fit.vcov, question.weights
        sizes = np.sqrt(np.outer((weights @ vcov * weights).sum(axis=1), vcov.diagonal()[lagged]))
        if np.abs((weights @ vcov)[:, lagged] / sizes).max() < cutoffs.SHARES_BIAS:
            return None
        alone = sum(lagged) == 1 and not weights[:, np.logical_not(lagged)].any()
        if not alone or fit.model.generalised:
            return Obstacle("lag", name)
        refit = self.variants.fit(edits.on_rows_of(self.rivals.without_lags(), self.model))
        if isinstance(refit, NoFit) or not ((own := refit.serial_effect) and own.df):
            return Obstacle("lag", name)
        result, widest = _widest(own, {"own": own, "fitted": question.ask(fit)})
        lack = (Lack("lag", self.rivals.lags),)
        return Checked(
            result, Basis(refit, self.repairs, lack, lack, widest=widest, causes=lack), True
        )
