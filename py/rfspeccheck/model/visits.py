"""The visits of a study in their natural order: M2 before M10, and Baseline before both."""

import re

import numpy as np

from ..arrays import Floats
from ..errors import InputError
from ..formula import Frame, Levels, Name, Node, factor_column, label, spell
from ..formula.functions import bind
from ..formula.syntax import Call

_DAYS_IN = {
    "min|mins|minutes?": 1 / 1440,
    "h|hrs?|hours?": 1 / 24,
    "d|days?": 1,
    "w|wks?|weeks?": 7,
    "m|mos?|mths?|months?": 30.4375,
    "y|yrs?|years?": 365.25,
}
_DURING = 4
_STAGES = {
    "screen(ing)?": 0,
    "runin": 1,
    "pre(test|op|treatment|dose)?|before": 2,
    "base(line)?|bl|bsl|start|randomi[sz]ation": 3,
    "mid(point|test)?|during": _DURING + 1,
    "post(test|op|treatment|dose)?|after": 6,
    "end(point)?|endof(treatment|study)|eo[ts]|final|last|exit": 7,
    "followup|fu": 8,
}
# A hyphen is a minus sign only where it follows no letter or digit: Day -7, but Visit-2.
_NUMBER = re.compile(r"(?:(?<!\w)-)?\d+(?:\.\d+)?")


def _lookup(table: dict[str, float] | dict[str, int], word: str) -> float | None:
    return next((v for pattern, v in table.items() if re.fullmatch(pattern, word)), None)


def _natural_order(labels: tuple[str, ...]) -> list[int] | None:
    """The labels' positions from first to last, or None if their words do not settle it."""
    keys, counted = list[tuple[float, ...]](), set[str]()
    for text in (text.casefold().replace("\N{MINUS SIGN}", "-") for text in labels):
        numbers = [float(number) for number in _NUMBER.findall(text)]
        word = "".join(re.findall(r"[^\W\d_]+", text))
        stage, days = _lookup(_STAGES, word), _lookup(_DAYS_IN, word)
        if stage is not None:
            keys.append((stage, *numbers))
        elif numbers:
            counted.add("a duration" if days else word)
            keys.append((_DURING, numbers[0] * (days or 1), *numbers[1:]))
        else:
            return None
    if len(counted) > 1 or len(set(keys)) < len(keys):
        return None
    # Baseline is time 0, so Day -7 comes before it.
    keys = [(2, *key[1:]) if key[0] == _DURING and key[1] < 0 else key for key in keys]
    return sorted(range(len(keys)), key=keys.__getitem__)


def _has_own_order(frame: Frame, node: Node) -> bool:
    """Numbers have one, and so has a factor whose levels the user listed."""
    if isinstance(node, Call) and "levels" in bind(node):
        return True
    name = node if isinstance(node, Name) else factor_column(node)
    if name is None:
        return True
    column = frame.table.column(name.name)
    return column.is_numeric or column.ranked


def tells_order(frame: Frame, node: Node) -> bool:
    """Whether the variable's values say which visit comes first."""
    if _has_own_order(frame, node) or _natural_order(frame.levels(node).labels) is not None:
        return True
    name = node if isinstance(node, Name) else factor_column(node)
    return name is not None and frame.table.column(name.name).ordered


def visit_levels(frame: Frame, node: Node, need_order: bool = False) -> Levels:
    """The variable's values from the first visit to the last.

    Text that does not tell its order keeps that of its column, unless the order is needed.
    """
    levels = frame.levels(node)
    if _has_own_order(frame, node):
        return levels
    if (order := _natural_order(levels.labels)) is not None:
        return levels.starting_with(order)
    name = node if isinstance(node, Name) else factor_column(node)
    if need_order and len(levels.labels) > 2 and name and not tells_order(frame, node):
        listed = ", ".join(f'"{text}"' for text in levels.labels[:12])
        raise InputError(
            f"The order of the visits cannot be told from the labels of {label(node)}. In place of "
            f"{spell(node)} write factor({spell(name)}, levels = c({listed})), with the visits "
            "from first to last."
        )
    return levels


def visit_times(frame: Frame, node: Node, need_order: bool = False) -> Floats:
    """A number as it is; for text or a factor, each row's visit counted from 1."""
    if not frame.is_factor(node):
        return frame.numbers(node)
    return visit_levels(frame, node, need_order).groups.codes.astype(np.float64) + 1
