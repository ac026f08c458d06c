"""The variables that residuals are checked against."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..errors import InputError
from ..formula import Call, Frame, Name, Node, columns_of, label, parse_predictors, quote, spell
from ..model.design import Design, response_columns
from ..model.visits import visit_levels, visit_times
from ..options import PredictorList
from ..study.options import Stated

MAX_PREDICTORS = 100


@dataclass(frozen=True, eq=False)
class Predictor:
    """A factor has `levels`, and its `values` are its codes counted from 1.

    Visits written as text are counted from 1 in their natural order, and have `visits` instead.
    """

    node: Node
    values: Floats
    levels: tuple[str, ...] | None = None
    visits: tuple[str, ...] | None = None

    @classmethod
    def read(cls, node: Node, frame: Frame, as_factor: bool = False) -> "Predictor":
        if as_factor or frame.is_factor(node):
            levels = frame.levels(node)
            return cls(node, levels.groups.codes.astype(float) + 1, levels.labels)
        return cls(node, frame.numbers(node))

    @classmethod
    def as_time(cls, node: Node, frame: Frame) -> "Predictor":
        visits = visit_levels(frame, node).labels if frame.is_factor(node) else None
        return cls(node, visit_times(frame, node), visits=visits)

    @property
    def name(self) -> str:
        return label(self.node)

    def as_term(self, frame: Frame) -> Node:
        """Inside factor(), if it holds numbers that stand for levels."""
        numbered = self.levels and not frame.is_factor(self.node)
        return Call("factor", (self.node,)) if numbered else self.node

    def label_of(self, value: float) -> str:
        labels = self.levels or self.visits
        return labels[int(value) - 1] if labels else f"{value:g}"

    @property
    def text(self) -> str:
        """How a formula names it."""
        return spell(self.node)


def _named(formula_rf: str | Iterable[str]) -> tuple[Node, ...]:
    text = formula_rf if isinstance(formula_rf, str) else " + ".join(map(quote, formula_rf))
    nodes = parse_predictors(text)
    if len(nodes) > MAX_PREDICTORS:
        raise InputError(f"There are {len(nodes)} predictors; the limit is {MAX_PREDICTORS}.")
    return nodes


def listed_predictors(
    formula_rf: str | Iterable[str], frame: Frame, forbidden: Iterable[str], role: str
) -> tuple[Node, ...]:
    """The predictors that the user named, none of which may use a `forbidden` column."""
    nodes = _named(formula_rf)
    for name in set(forbidden).intersection(columns_of(frame.table, *nodes)):
        raise InputError(
            f"{name} is the {role}, so it cannot be among the predictors: "
            "it would predict the residuals of any model."
        )
    return nodes


def predictors_of(design: Design, formula_rf: PredictorList, time: Stated) -> tuple[Node, ...]:
    """The user's predictors, or else the model's own columns and `time`."""
    frame, model = design.frame, design.model
    response = response_columns(model, frame.table)
    if formula_rf:
        return listed_predictors(formula_rf, frame, response, "response")
    times = listed_predictors([time], frame, response, "response") if time else ()
    rows = {
        column for g in design.groupings if g.by_row and not g.columns[1:] for column in g.columns
    }
    groups = (group for group in model.groups if group not in rows)
    columns = columns_of(frame.table, *model.predictors, *times, *groups)
    return tuple(map(Name, columns))


def varies(values: Floats) -> bool:
    return bool(np.ptp(values) > 0)
