"""What the pickers offer for a model: its factors' levels, and the effects that can be named."""

from itertools import permutations
from typing import Any

from ...effects.asking import Asker
from ...effects.cells import Cells
from ...formula import INTERCEPT, Frame, Name, Node, label, spell
from ...formula.functions import factor_column
from ...model.design import Design

MOST_LEVELS, MOST_COEFFICIENTS = 50, 60


def _column(variable: Node) -> str | None:
    column = variable if isinstance(variable, Name) else factor_column(variable)
    return column.name if column else None


def factor_columns(variables: tuple[Node, ...], frame: Frame) -> dict[str, Node]:
    return {name: v for v in variables if frame.is_factor(v) and (name := _column(v))}


def factors(design: Design) -> list[dict[str, Any]]:
    """Each factor's levels, in the order that they have when no reference is chosen."""
    found = factor_columns(design.model.formula.fixed.variables, design.frame)
    levels = {column: design.frame.levels(variable).labels for column, variable in found.items()}
    return [{"column": c, "levels": own} for c, own in levels.items() if len(own) <= MOST_LEVELS]


def effects(design: Design) -> list[tuple[str, str]]:
    """Each name that the option `effects` could take, with its label."""
    terms, frame = design.model.formula.fixed.terms, design.frame
    offered = {":".join(map(spell, term)): " × ".join(map(label, term)) for term in terms}
    for term in terms:
        for factor, by in permutations(factor_columns(term, frame), 2):
            offered[f"{factor} | {by}"] = f"{factor} at each {by}"
    singles = [name for name in design.fixed.names if name != INTERCEPT and name not in offered]
    return [*offered.items(), *((name, name) for name in singles[:MOST_COEFFICIENTS])]


def can_ask(design: Design, name: str) -> bool:
    """Whether the model still has this question, which was marked on an earlier one."""
    asker = Asker(Cells(design))
    known = [*design.fixed.names, *dict(effects(design)), *(a.topic.text for a in asker.defaults())]
    return name in known or asker.named(name) is not None
