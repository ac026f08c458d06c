"""The checked interval, which stays honest whether or not the screen detects a fault."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..arrays import Floats, Groups
from ..distributions import chi2_tail
from ..effects.questions import Target, Targets
from ..effects.results import Effect, FTest
from ..errors import InputError
from ..fit.base import Fit
from ..fit.fitting import fit_model
from ..formula import Name, Node, Term, factor_column, spell
from ..layout.labels import Label, named_as_label, unused_labels
from ..layout.layout import Sample
from ..model.grouping import Grouping
from ..model.spec import Model
from ..text import listing
from ..variants import edits
from .working_model import WorkingModel

MIN_DF = 3.5  # Below this, robust tests are erratic and their intervals say almost nothing.
MAX_REFITS = 10
_CHANCE = 0.01
_MIN_LEVELS = 4
_MIN_UNNAMED_LEVELS = 6  # With fewer, a column may well be a finer coding of the treatment.
_MAX_SLOPE_LEVELS = 4


@dataclass(frozen=True)
class Checked:
    """`real` says that it differs from the fitted result by more than chance would make it."""

    result: Effect | FTest | None
    basis: str
    real: bool = False


def test(fit: Fit, target: Target, robust: Groups | bool = False) -> Effect | FTest:
    if target.whole:
        return fit.joint(target.weights, robust)
    return fit.contrast(target.weights[0], robust)


def _df(result: Effect | FTest) -> float:
    return result.df if isinstance(result, Effect) else result.df2


def _values(fit: Fit, variable: Node) -> Floats:
    frame = fit.design.frame
    if frame.is_factor(variable):
        return frame.levels(variable).groups.codes.astype(float)[None]
    return frame.basis(variable)[0]


def _is_given_to(label: Label, fit: Fit, variable: Node) -> bool:
    """Whether whole levels of the label share the variable, as sites share a treatment."""
    values = _values(fit, variable)
    least = _MIN_LEVELS if named_as_label(label.name) else _MIN_UNNAMED_LEVELS
    return label.levels >= least and label.holds_constant(values)


def _errors_differ(fitted: Effect | FTest, robust: Effect | FTest, faulty: bool) -> bool:
    """If the model is right, the ratio of the two variances is about χ² over its df."""
    if isinstance(fitted, Effect) and isinstance(robust, Effect):
        ratio, df = (robust.se / fitted.se) ** 2, robust.df
    else:
        assert isinstance(fitted, FTest) and isinstance(robust, FTest)
        df = robust.df2 + robust.df1 - 1
        ratio = fitted.f * robust.df2 / max(robust.f * df, 1e-300)
    tail = chi2_tail(ratio * df, df)
    return min(tail, 1 - tail) < _CHANCE * (10 if faulty else 1)


def _varying(fit: Fit, grouping: Grouping, term: Term) -> Term:
    """The part of a term that varies inside enough of the factor's levels to have a slope."""
    groups = grouping.groups

    def varies(variable: Node) -> bool:
        values = _values(fit, variable)
        unlike_first = (values != groups.expand(values[:, groups.first])).any(axis=0)
        return len(np.unique(groups.codes[unlike_first])) >= 2

    return tuple(filter(varies, term))


def _with_slope(model: Model, fit: Fit, grouping: Grouping, slope: Term) -> Model:
    """Unchanged if the slope could not be told from the errors, which then stand for it."""
    frame = fit.design.frame
    factors = [v for v in slope if frame.is_factor(v)]
    counts = [frame.levels(v).groups.count for v in factors]
    names = [v if isinstance(v, Name) else factor_column(v) for v in factors]
    width = np.prod(counts) * 2 ** (len(slope) - len(factors))
    if len(factors) == len(slope) and all(names):
        group = (*grouping.columns, *filter(None, names))
        cells = frame.crossed(group)
        if cells.sizes.max() == 1 or any(cells.same_as(g.groups) for g in fit.design.groupings):
            return model
        # One variance for the cells stands in for a covariance matrix that is too large to fit.
        if width > _MAX_SLOPE_LEVELS or (width > 2 and width**2 > grouping.groups.count):
            return edits.add_random(model, group)
    if width * grouping.groups.count >= fit.n_obs:
        return model
    return edits.add_slope(model, grouping, " * ".join(map(spell, slope)))


class Checker:
    """Checks `targets` on a working model, which may have other terms or fewer rows."""

    def __init__(self, targets: Targets, sample: Sample, working: WorkingModel) -> None:
        self.targets, self._sample, self.working = targets, sample, working
        # Rows change first and terms after, since only like rows show what a new term does.
        same_rows = np.array_equal(sample.fit.rows, working.fit.rows)
        self.carried = (targets.on(sample.fit) if same_rows else targets).on(working.fit)
        self._refits: dict[Model, Fit | str] = {working.fit.model: working.fit}

    def on(self, fewer_rows: Fit) -> "Checker":
        checker = Checker(self.targets, self._sample, replace(self.working, fit=fewer_rows))
        checker.carried = self.carried.on(fewer_rows)
        return checker

    @cached_property
    def _labels(self) -> list[Label]:
        sample, fit = self._sample, self.working.fit
        if fit is sample.fit:
            return sample.grouping_labels
        names = {label.name for label in sample.grouping_labels}
        return [label for label in unused_labels(fit) if label.name in names] if names else []

    def as_fitted(self, original: Target) -> Effect | FTest | None:
        target = self.carried.named(original.name)
        return test(self.working.fit, target) if target else None

    def check(self, original: Target) -> Checked:
        fit, target = self.working.fit, self.carried.named(original.name)
        if target is None:
            return Checked(None, "The repaired model has no such effect.")
        if fit.doubt:
            return Checked(None, fit.doubt)
        terms = original.terms(self.targets.fit)
        variables = {variable for term in terms for variable in term}
        shared = [x for x in self._labels if any(_is_given_to(x, fit, v) for v in variables)]
        outer = fit.design.outermost if self.working.robust else None
        if outer:  # Robust errors already allow for whatever lies inside their clusters.
            shared = [x for x in shared if not x.holds_constant(outer.groups.codes)]
        if outer and all(fit.design.nests_in(x.filled_by(outer.groups)) for x in shared):
            checked = self._by_clusters(target, outer, shared)
        else:
            checked = self._by_slopes(target, terms, shared)
        if not self.working.repairs:
            return checked
        repairs = "; ".join(action[0].lower() + action[1:] for action in self.working.repairs)
        basis = f"{checked.basis} The check rests on the repaired model ({repairs})."
        return replace(checked, basis=basis, real=True)

    def _by_clusters(self, target: Target, outer: Grouping, shared: list[Label]) -> Checked:
        fit, name, clusters, why = self.working.fit, outer.name, outer.groups, ""
        if shared:
            label = min(shared, key=lambda x: x.levels)
            name, clusters = label.name, label.filled_by(outer.groups)
            why = f" The model lacks {name}, but the effect compares whole levels of it."
        robust = test(fit, target, clusters)
        if _df(robust) < MIN_DF:
            few = f"Too few of the {clusters.count:,} levels of {name} inform it for robust errors."
            return Checked(None, few + why)
        basis = f"Cluster-robust (CR2) errors over the {clusters.count:,} levels of {name}.{why}"
        return Checked(
            robust, basis, _errors_differ(test(fit, target), robust, self.working.faulty)
        )

    def _refit(self, model: Model) -> Fit | str:
        """The fit, or why there is none."""
        if model not in self._refits:
            if len(self._refits) > MAX_REFITS:
                return (
                    "It needs a refit, and there are too many effects. Name the ones that matter."
                )
            start = self.working.fit
            try:
                fit = fit_model(model, start.design.frame.table, start)
                self._refits[model] = fit if fit.converged else f"{model} did not converge."
            except InputError as error:
                self._refits[model] = f"{model} could not be fitted. {str(error).splitlines()[0]}"
        return self._refits[model]

    def _by_slopes(self, target: Target, terms: list[Term], shared: list[Label]) -> Checked:
        """Crossed factors leave no independent clusters, so the effect gets its random slopes."""
        start = self.working.fit
        model = start.model
        for label in shared:
            if label.gaps:
                gaps = f"{label.name} is missing in {label.gaps:,} of the rows"
                return Checked(None, f"It compares whole levels of {label.name}, but {gaps}.")
            model = edits.add_random(model, (Name(label.name),))
        for grouping in start.design.groupings:
            for slope in dict.fromkeys(_varying(start, grouping, term) for term in terms):
                if slope and grouping.groups.count < _MIN_LEVELS:
                    return Checked(None, f"{grouping.name} has too few levels for its slope.")
                model = _with_slope(model, start, grouping, slope) if slope else model
        if model.formula == start.model.formula:
            model = start.model
        if isinstance(fit := self._refit(model), str):
            return Checked(None, fit)
        result = test(fit.cautious, target)
        if _df(result) < MIN_DF:
            return Checked(None, "Too few levels of the grouping factors inform it.")
        if fit is start:
            return Checked(
                result, "The model's own errors, as it lets the effect vary wherever it can."
            )
        added = [t.spell() for t in model.formula.random if t not in start.model.formula.random]
        gain, count = 2 * (fit.loglik - start.loglik), fit.n_parameters - start.n_parameters
        basis = f"A refit with {listing(added)}, so that the effect may vary over each factor."
        return Checked(result, basis, chi2_tail(gain, max(1, count)) < 2 * _CHANCE)
