"""The terms that a model of this layout might lack: each a way to explain an effect away."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal, cast

import numpy as np

from .. import cutoffs
from ..arrays import Floats, Groups, correlation
from ..effects.grid import sources
from ..formula import Call, Frame, Name, Node, Term, Terms, factor_column, spell
from ..formula.expansions import EXPANSIONS
from ..formula.functions import bind
from ..formula.parser import parse_expression
from ..formula.syntax import Number, Text
from ..layout.layout import Layout
from ..layout.predictors import Predictor
from ..model.design import Design
from ..model.grouping import Grouping
from ..study.columns import values_of
from . import edits


@dataclass(frozen=True)
class Lack:
    """`terms` that are `about` some variables. They only restate a question on `own` alone.

    "between" is a term's mean in each level of `grouping`, and "times" a mean for each time. A
    product would change what its parts' own effects mean, so it is `only_for` an interaction.
    """

    kind: Literal["between", "curve", "times", "product", "dropout", "lag"]
    about: tuple[Node, ...]
    terms: tuple[Term, ...] = ()
    own: frozenset[Node] = frozenset()
    only_for: frozenset[Node] = frozenset()
    grouping: Grouping | None = field(default=None, compare=False)

    @property
    def is_bend(self) -> bool:
        """Whether it lets a repair's curve differ by arm. That seems dearer than it proves."""
        return self.kind == "product" and len(self.only_for) == 1

    @property
    def is_shared(self) -> bool:
        """Whether it can join the model of every effect, and leave each one's meaning alone."""
        return not (self.only_for or self.grouping)


def _is_basis(variable: Node) -> bool:
    return isinstance(variable, Call) and variable.function in EXPANSIONS


def _as_numbers(variable: Node, frame: Frame) -> list[str]:
    """Formulas for its columns."""
    if _is_basis(variable):
        return [spell(bind(cast(Call, variable))["x"])]
    if not frame.is_factor(variable):
        return [spell(variable)]
    if (column := factor_column(variable) or variable) != variable or isinstance(variable, Name):
        labels = frame.levels(column).labels
        tests = (f"{spell(column)} == {spell(Text(level))}" for level in labels[1:])
        return list(tests) if len(labels) <= cutoffs.RIVAL_LEVELS else []
    return [spell(variable)]


def _caused_by_responses(layout: Layout, variable: Node, lags: Sequence[Node]) -> bool:
    """Whether its cluster means follow from the responses, so that adjusting for them biases."""
    if sources(variable) & sources(*lags):
        return True
    clusters, values = layout.cluster.groups, values_of(layout.fit.design.frame, variable)
    if layout.time is None:
        return False
    if not layout.follow_up:  # Even one or two who leave early give the time a mean of that kind.
        stay = correlation(clusters.mean(values[0]), clusters.sizes.astype(float))
        return bool(sources(variable) & sources(layout.time.node)) and stay > cutoffs.TRACKS_TIME
    time = clusters.centre(layout.time.values)
    trend = max(abs(correlation(clusters.centre(row), time)) for row in values)
    return bool(sources(variable) & sources(layout.time.node)) or trend > cutoffs.TRENDS_WITH_TIME


def _cluster_means(layout: Layout, terms: Iterable[Term], lags: Sequence[Node]) -> Iterator[Lack]:
    design = layout.fit.design
    for grouping, term in itertools.product(design.groupings, terms):
        outer = [v for v in term if grouping.groups.holds_constant(values_of(design.frame, v))]
        inner = [variable for variable in term if variable not in outer]
        if (
            grouping.by_row
            or not inner
            or any(_caused_by_responses(layout, v, lags) for v in inner)
        ):
            continue
        only_for = sources(*term) if term[1:] else frozenset()
        for first, *rest in itertools.product(*(_as_numbers(v, design.frame) for v in inner)):
            text = (
                " * ".join(f"({part})" if " " in part else part for part in (first, *rest))
                if rest
                else first
            )
            mean = Call("ave", (parse_expression(text), *grouping.columns))
            yield Lack("between", term, ((mean, *outer),), only_for=only_for, grouping=grouping)


def _curve(variable: Node, values: Floats) -> Lack:
    square = parse_expression(edits.raised(spell(variable), values, 2))
    return Lack("curve", (variable,), ((square,),), sources(variable))


def _curves(design: Design) -> Iterator[Lack]:
    variables = design.model.formula.fixed.variables
    for variable in variables:
        alone = sum(sources(other) == sources(variable) for other in variables) == 1
        if alone and not (design.frame.is_factor(variable) or _is_basis(variable)):
            yield _curve(variable, design.frame.numbers(variable))


def _products(design: Design, original: Terms) -> Iterator[Lack]:
    """An interaction may belong to a covariate that goes with one of its parts.

    And a curve that a repair has added may differ between the arms, as the line does.
    """
    frame, fixed = design.frame, design.model.formula.fixed

    def narrow(variable: Node) -> bool:
        return (
            not frame.is_factor(variable)
            or len(frame.levels(variable).labels) <= cutoffs.RIVAL_LEVELS
        )

    present = {frozenset(term) for term in fixed.terms}
    for pair in (term for term in original.terms if len(term) == 2 and all(map(narrow, term))):
        for part, other in itertools.permutations(pair):
            for (third,) in (term for term in fixed.terms if len(term) == 1 and narrow(term[0])):
                bend = sources(third) == sources(other)
                if third in original.variables:
                    wanted = not sources(third) & sources(*pair)
                else:
                    wanted = bend and frame.is_factor(part)
                if wanted and frozenset((part, third)) not in present:
                    only_for = sources(part) if bend else sources(*pair)
                    yield Lack("product", (third, part), ((third, part),), only_for=only_for)


def free_in(time: Predictor) -> Node:
    """A term that lets the mean take any course over this time."""
    count = len(np.unique(time.values))
    if time.visits:
        return time.node
    if count <= min(cutoffs.MOST_PERIODS, len(time.values) / cutoffs.ROWS_A_TERM):
        return Call("factor", (time.node,))
    return Call("ns", (time.node, Number(4)))


def restating(time: Predictor, design: Design) -> frozenset[Node]:
    """The time, and any of the model's columns that is the time under another name."""
    times, frame = Groups.of(time.values), design.frame
    columns = sources(*design.model.formula.fixed.variables)

    def is_twin(column: Node) -> bool:
        (values,) = values_of(frame, column)
        steps = np.diff(values[times.first])
        steady = frame.is_factor(column) or (steps > 0).all() or (steps < 0).all()
        return bool(steady) and Groups.of(values).same_as(times)

    return sources(time.node).union(filter(is_twin, columns))


def lacks(
    layout: Layout, original: Terms, times: Sequence[Predictor], lags: Sequence[Node]
) -> Iterator[Lack]:
    """`original` are the user's own terms. The layout's model may have been repaired since."""
    design = layout.fit.design
    yield from _cluster_means(layout, [t for t in original.terms if t in design.fixed.terms], lags)
    for time in times:
        yield Lack("times", (time.node,), ((free_in(time),),), restating(time, design))
        if not time.visits and not sources(time.node) & sources(
            *design.model.formula.fixed.variables
        ):
            yield Lack("curve", (time.node,), ((time.node,),), restating(time, design))
    yield from _curves(design)
    yield from _products(design, original)
