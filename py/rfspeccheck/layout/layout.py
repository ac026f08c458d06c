"""The study as a fit's rows show it: its clusters, its predictors, its time and their order."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from .. import cutoffs
from ..arrays import Floats, Groups, Ints, correlation
from ..fit.base import Fit
from ..formula import Frame, Name, Node, columns_of, factor_column, names_in
from ..model.design import Design
from ..model.grouping import Grouping
from ..model.spec import Model
from ..model.visits import tells_order
from ..model.whitening import Series
from ..settings import Settings
from ..solver.view import LinearView
from ..table.timeline import speaks_of_time
from .follow_up import FollowUp, cohorts, follow_up
from .labels import Label, unused_labels, words_of
from .predictors import Predictor, predictors_of, varies

_MAX_ARMS = 6
_TIME_WORDS = re.compile(
    r"(time|timepoint|day|date|week|wk|month|year|yr|hour|minute|visit|wave|session|occasion"
    r"|trial|period|age|t)s?"
)


@dataclass(frozen=True)
class Layout:
    """`order` lists the rows cluster by cluster, in a way that ignores file order and labels."""

    fit: Fit
    settings: Settings
    cluster: Grouping
    predictors: tuple[Predictor, ...]
    time: Predictor | None
    order: Ints

    @property
    def view(self) -> LinearView:
        return self.fit.view

    @property
    def within(self) -> list[Predictor]:
        """The predictors that vary inside some cluster."""
        return [p for p in self.predictors if not self.cluster.groups.holds_constant(p.values)]

    @cached_property
    def labels(self) -> list[Label]:
        return unused_labels(self.fit)

    @property
    def grouping_labels(self) -> list[Label]:
        """The unused labels that are not just the time under another name."""
        return [label for label in self.labels if not is_time_like(label, self.time, self.cluster)]

    @cached_property
    def follow_up(self) -> FollowUp | None:
        frame, groups = self.fit.design.frame, self.cluster.groups
        if self.time is None or not tells_order(frame, self.time.node):
            return None
        arms = [x for x in self.predictors if groups.holds_constant(x.values)]
        arms = [x for x in arms if len(np.unique(x.values)) <= _MAX_ARMS]
        in_interactions = names_in(*(v for t in self.fit.design.fixed.terms if t[1:] for v in t))
        arm = min(arms, key=lambda x: x.node not in in_interactions, default=None)
        return follow_up(
            self.cluster.name,
            groups,
            self.time,
            arm,
            self.fit.own_deviations,
            cohorts(frame, groups),
        )

    @property
    def planned(self) -> Node | None:
        """The time, if people leave a schedule of visits before its end."""
        follow_up = self.follow_up
        return self.time.node if self.time and follow_up and follow_up.scheduled else None

    def on(self, fit: Fit) -> "Layout":
        """The same cluster and time, for another model or fewer rows."""
        known = any(g.name == self.cluster.name for g in fit.design.groupings)
        settings = replace(self.settings, cluster=self.cluster.name if known else None)
        return lay_out(fit, settings, self.time.node if self.time else None)

    def is_time(self, x: Predictor) -> bool:
        return self.time is not None and x.node == self.time.node

    def time_first(self, predictors: Iterable[Predictor]) -> list[Predictor]:
        return sorted(predictors, key=lambda x: not self.is_time(x))

    def simulate(self, count: int, rng: "np.random.Generator") -> tuple[Floats, Floats]:
        """Draws of the whitened errors and of Zb from the fitted model, both over sigma."""
        return self.view.simulate(count, rng, self.order, self.level_order)

    @cached_property
    def _level_orders(self) -> dict[Groups, Ints]:
        return {}

    def level_order(self, groups: Groups) -> Ints:
        """A factor's levels, in the order in which `order` first meets them."""
        if groups not in self._level_orders:
            self._level_orders[groups] = np.argsort(Groups(groups.codes[self.order]).first)
        return self._level_orders[groups]


def timed_clusters(groups: Groups, time: Floats) -> Ints:
    """The clusters that `time` puts in order: those with several rows and no tied times."""
    usable = groups.sizes > 1
    usable[groups.codes[Series.of(groups, time).ties(time)]] = False
    return np.flatnonzero(usable)


def names_a_time(name: str) -> bool:
    return any(_TIME_WORDS.fullmatch(word) for word in words_of(name))


def is_time_like(label: Label, time: Predictor | None, cluster: Grouping) -> bool:
    """Whether it numbers the visits, by its name or by moving with the time inside clusters."""
    groups = cluster.groups
    if groups.holds_constant(label.groups.codes):
        return False
    if names_a_time(label.name) or (time and label.holds_constant(time.values)):
        return True
    codes = groups.centre(label.groups.codes.astype(float))
    return (
        time is not None
        and abs(correlation(codes, groups.centre(time.values))) > cutoffs.FOLLOWS_TIME
    )


def _schedule_likeness(predictor: Predictor, groups: Groups) -> float:
    """Above 0 if a predictor could be the time: few ties, and a telling name or shared values."""
    if predictor.levels or groups.sizes.max() == 1:
        return 0
    untied = len(timed_clusters(groups, predictor.values)) / (groups.sizes > 1).sum()
    named = names_a_time(predictor.name)
    distinct = len(np.unique(predictor.values))
    shared = distinct <= min(3 * groups.sizes.max(), len(predictor.values) / 2)
    return (2 * named + shared) * untied if untied >= cutoffs.UNTIED_CLUSTERS else 0


def _as_possible_time(node: Node, frame: Frame) -> Predictor:
    """Text counts if it speaks of time and its order is plain: Week 2, but not a stool T2."""
    x = Predictor.read(node, frame)
    speaks = x.levels and (names_a_time(x.name) or speaks_of_time(x.name, x.levels))
    return Predictor.as_time(node, frame) if speaks and tells_order(frame, node) else x


def guess_time(predictors: list[Predictor], groups: Groups) -> Predictor | None:
    likeness = [_schedule_likeness(predictor, groups) for predictor in predictors]
    return predictors[int(np.argmax(likeness))] if any(likeness) else None


def _canonical_order(y: Floats, predictors: list[Predictor], groups: Groups) -> Ints:
    """Sort by a scramble of the rows' contents, so that seeded draws follow the data alone."""
    columns = [y, *(predictor.values for predictor in predictors)]
    mixed = sum((k + 2) ** 0.5 * (v - v.min()) / np.ptp(v) for k, v in enumerate(columns))
    row_key = np.round(np.cos(997 * np.asarray(mixed)) * 2**30)  # Whole, so that sums are exact.
    return np.lexsort((row_key, groups.codes, groups.expand(groups.sum(row_key))))


def _read(nodes: tuple[Node, ...], fit: Fit, cluster: Grouping) -> list[Predictor]:
    """Grouping columns are left out, since their numbering must carry no signal."""
    formula, frame = fit.model.formula, fit.design.frame
    labels = set(fit.model.groups) - set(map(Name, columns_of(frame.table, *formula.predictors)))
    factors = set(map(factor_column, formula.predictors))
    predictors = (
        Predictor.read(node, frame, node in factors) for node in nodes if node not in labels
    )
    return [
        p
        for p in predictors
        if varies(p.values) and not (p.levels and Groups.of(p.values).same_as(cluster.groups))
    ]


def _widened(fit: Fit, nodes: tuple[Node, ...], settings: Settings) -> Grouping:
    """The user's cluster, or else the first inside which some predictor varies."""
    first = fit.design.grouping(settings.cluster)
    if settings.cluster is not None:
        return first
    values = [x.values for x in _read(nodes, fit, first)]
    groupings = (first, *(g for g in fit.design.groupings if not g.by_row))
    return next((g for g in groupings if not all(map(g.groups.holds_constant, values))), first)


def _clock(design: Design, settings: Settings) -> Node | None:
    """The time, if the user or the model names it."""
    if settings.time:
        return predictors_of(design, [settings.time], None)[0]
    return design.model.correlation.time if design.model.correlation else None


def with_every_predictor(fit: Fit, settings: Settings) -> Model:
    """Repairs must be compared on the same rows, so the model drops any that lack a predictor."""
    frame, clock = fit.design.frame, _clock(fit.design, settings)
    nodes = predictors_of(fit.design, settings.predictors, settings.time)
    names = columns_of(frame.table, *nodes, *filter(None, [clock]))
    gappy = [name for name in names if frame.table.column(name).missing[frame.rows].any()]
    return replace(fit.model, complete=tuple(dict.fromkeys([*fit.model.complete, *gappy])))


def lay_out(fit: Fit, settings: Settings, time: Node | None = None) -> Layout:
    """Each of the fit's rows must have every predictor."""
    nodes = predictors_of(fit.design, settings.predictors, settings.time)
    grouping, frame = _widened(fit, nodes, settings), fit.design.frame
    predictors = _read(nodes, fit, grouping)
    if clock := time or _clock(fit.design, settings):
        timer: Predictor | None = Predictor.as_time(clock, frame)
    else:
        # A time that the model takes as a factor still orders the visits.
        timer = guess_time([_as_possible_time(p.node, frame) for p in predictors], grouping.groups)
    order = _canonical_order(fit.design.y, predictors, grouping.groups)
    return Layout(fit, settings, grouping, tuple(predictors), timer, order)
