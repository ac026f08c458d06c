"""The checked interval, which stays honest whether or not the screen detects a fault."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from .. import cutoffs
from ..arrays import Groups
from ..diagnose.unusual.search import Omitted
from ..distributions import chi2_tail
from ..effects.questions import Question
from ..effects.results import Effect, FTest
from ..fit.base import Fit
from ..formula import Frame, Name, Node
from ..formula.terms import RandomTerm
from ..layout.labels import Label, named_as_label, unused_labels
from ..layout.layout import Layout
from ..variants import edits
from ..variants.refits import NoFit, Variants
from ..variants.repairs import Repair
from ..variants.slopes import values_of, with_slopes
from .working_model import WorkingModel, has_few_clusters


@dataclass(frozen=True, eq=False)
class Basis:
    """The `fit` behind a checked result: the user's model, with `repairs` and terms `added`.

    Its errors are robust over `clusters`, if there are any, which the model may lack (`borrowed`).
    """

    fit: Fit
    repairs: tuple[Repair, ...] = ()
    added: tuple[RandomTerm, ...] = ()
    clusters: tuple[str, Groups] | None = None
    borrowed: bool = False


@dataclass(frozen=True)
class Obstacle:
    """Why an effect cannot be checked. `about` is the column, the model or the doubt concerned."""

    cause: Literal["doubt", "unanswered", "unfitted", "gaps", "few"]
    about: str = ""
    failure: NoFit | None = None


@dataclass(frozen=True)
class Checked:
    """`real` says that it differs from the fitted result by more than chance would make it."""

    result: Effect | FTest
    basis: Basis
    real: bool


def _df(result: Effect | FTest) -> float:
    return result.df if isinstance(result, Effect) else result.df2


def _is_given_to(label: Label, frame: Frame, variable: Node) -> bool:
    """Whether whole levels of the label share the variable, as sites share a treatment."""
    least = cutoffs.NAMED_LEVELS if named_as_label(label.name) else cutoffs.UNNAMED_LEVELS
    return label.levels >= least and label.holds_constant(values_of(frame, variable))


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


@dataclass(frozen=True, eq=False)
class Checker:
    """Checks questions on one set of rows. It is `faulty` if the screen found anything material."""

    layout: Layout
    variants: Variants
    working: WorkingModel
    faulty: bool = False

    def without(self, omitted: Omitted) -> "Checker":
        return replace(
            self, working=replace(self.working, model=omitted.out_of(self.working.model))
        )

    @cached_property
    def fit(self) -> Fit | NoFit:
        return self.variants.fit(self.working.model)

    @cached_property
    def _labels(self) -> list[Label]:
        assert isinstance(self.fit, Fit)
        names = {label.name for label in self.layout.grouping_labels}
        if not names or self.fit.model == self.layout.fit.model:
            return self.layout.grouping_labels
        return [label for label in unused_labels(self.fit) if label.name in names]

    def check(self, question: Question) -> Checked | Obstacle:
        if isinstance(fit := self.fit, NoFit):
            return Obstacle("unfitted", str(self.working.model), fit)
        if fit.doubt:
            return Obstacle("doubt", fit.doubt)
        if (own := question.ask(fit)) is None:
            return Obstacle("unanswered")
        frame, outer, repairs = fit.design.frame, fit.design.outermost, self.working.repairs
        shared = [
            x for x in self._labels if any(_is_given_to(x, frame, v) for v in question.variables)
        ]
        mended = any(not edits.changes_mean(self.layout.fit.model, r.model) for r in repairs)
        if mended and has_few_clusters(fit.design):
            outer = None
        if outer:  # Robust errors already allow for whatever lies inside their clusters.
            shared = [x for x in shared if not x.holds_constant(outer.groups.codes)]
        if not (outer and all(fit.design.nests_in(x.filled_by(outer.groups)) for x in shared)):
            return self._by_slopes(question, fit, shared)
        label = min(shared, key=lambda x: x.levels, default=None)
        name, clusters = (
            (label.name, label.filled_by(outer.groups)) if label else (outer.name, outer.groups)
        )
        robust = question.ask(fit, clusters)
        if robust is None or _df(robust) < cutoffs.ROBUST_DF:
            return Obstacle("few", name)
        basis = Basis(fit, repairs, clusters=(name, clusters), borrowed=bool(label))
        return Checked(robust, basis, bool(repairs) or _errors_differ(own, robust, self.faulty))

    def _by_slopes(self, question: Question, start: Fit, shared: list[Label]) -> Checked | Obstacle:
        """Crossed factors leave no independent clusters, so the effect gets its random slopes."""
        model = with_slopes(start, question.terms)
        for label in shared:
            if label.gaps:
                return Obstacle("gaps", label.name)
            model = edits.add_random(model, (Name(label.name),))
        if isinstance(fit := self.variants.fit(model), NoFit):
            return Obstacle("unfitted", str(model), fit)
        result = question.ask(fit.cautious)
        if result is None or _df(result) < cutoffs.ROBUST_DF:
            return Obstacle("few", "the grouping factors")
        added = tuple(t for t in model.formula.random if t not in start.model.formula.random)
        gain, count = 2 * (fit.loglik - start.loglik), fit.n_parameters - start.n_parameters
        real = (
            bool(self.working.repairs) or chi2_tail(gain, max(1, count)) < 2 * cutoffs.REAL_CHANCE
        )
        return Checked(result, Basis(fit, self.working.repairs, added), real)
