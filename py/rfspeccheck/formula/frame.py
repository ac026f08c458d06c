"""The values of a formula's variables on the complete rows of a table."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from ..arrays import Flags, Floats, Groups, Ints
from ..errors import InputError, did_you_mean
from ..table import Table
from .bases import natural_splines, orthogonal_polynomials
from .syntax import (
    Call,
    Name,
    Negation,
    Node,
    Number,
    Operation,
    Parenthesis,
    label,
    names_in,
    spell,
)

MAX_BASIS_SIZE = 20

_ELEMENTWISE: dict[str, Callable[..., Floats]] = {
    "log": np.log,
    "log2": np.log2,
    "log10": np.log10,
    "log1p": np.log1p,
    "sqrt": np.sqrt,
    "exp": np.exp,
    "sin": np.sin,
    "cos": np.cos,
    "abs": np.abs,
    "pmax": np.maximum,
    "pmin": np.minimum,
}
_ARITHMETIC: dict[str, Callable[..., Floats]] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "^": np.power,
}
_COMPARISONS: dict[str, Callable[..., Flags]] = {
    "<": np.less,
    "<=": np.less_equal,
    ">": np.greater,
    ">=": np.greater_equal,
    "==": np.equal,
    "!=": np.not_equal,
}
_BASES = {"poly": orthogonal_polynomials, "ns": natural_splines}
_ARGUMENT_COUNTS = (
    dict.fromkeys([*_ELEMENTWISE, "I", "factor", "scale"], (1,))
    | dict.fromkeys([*_BASES, "pmax", "pmin"], (2,))
    | {"ave": (2, 3, 4, 5)}
)


@dataclass(frozen=True)
class Levels:
    """A factor on the rows in use, with no empty level."""

    groups: Groups
    labels: tuple[str, ...]


def columns_of(table: Table, *nodes: Node) -> tuple[str, ...]:
    """The columns that these variables read. An unknown name is an error that points at it."""
    names = [name for name in names_in(*nodes) if name.name in table or name.name != "pi"]
    for name in names:
        if name.name not in table:
            hint = did_you_mean(name.name, table) or f" It has {', '.join(list(table)[:12])}."
            raise name.place.error(f"The data has no column '{name.name}'.{hint}")
    return tuple(name.name for name in names)


class Frame:
    """Evaluates variables on `rows`.

    As in R, `poly`, `ns`, `scale` and `ave` also see rows that the model drops for lack of some
    other variable. `population` says which rows they may see.
    """

    def __init__(self, table: Table, rows: Ints, population: Ints | None = None) -> None:
        self.table = table
        self.rows = rows
        self._population = rows if population is None else population

    @classmethod
    def complete(cls, table: Table, columns: Iterable[str], among: Ints | None = None) -> "Frame":
        """The frame of those rows `among` that have all these columns."""
        rows = population = np.arange(table.n_rows) if among is None else among
        for name in columns:
            rows = rows[~table.column(name).missing[rows]]
        return cls(table, rows, population)

    def is_factor(self, node: Node) -> bool:
        match node:
            case Name():
                return node.name in self.table and not self.table.column(node.name).is_numeric
            case Call(function="I", arguments=(inner,)) | Parenthesis(inner=inner):
                return self.is_factor(inner)
            case Operation():
                return node.operators[0] in _COMPARISONS
        return isinstance(node, Call) and node.function == "factor"

    def levels(self, node: Node) -> Levels:
        """Any variable as a factor."""
        match node:
            case Call(function="factor" | "I", arguments=(inner,)) | Parenthesis(inner=inner):
                return self.levels(inner)
            case Name() if node.name in self.table:
                factor = self.table.column(node.name).factor()
                codes = factor.codes[self.rows].astype(np.intp)
                present = np.bincount(codes) > 0
                labels = [factor.levels[code] for code in np.flatnonzero(present).tolist()]
                return Levels(Groups((np.cumsum(present) - 1)[codes]), tuple(labels))
        values, codes = np.unique(self.numbers(node), return_inverse=True)
        logical = self.is_factor(node)
        labels = [str(bool(v)).upper() if logical else f"{v:.15g}" for v in values]
        return Levels(Groups(codes), tuple(labels))

    def crossed(self, nodes: Iterable[Node]) -> Groups:
        """The combinations of these variables that occur."""
        parts = [self.levels(node).groups for node in nodes]
        return parts[0] if len(parts) == 1 else Groups.of(*(part.codes for part in parts))

    def numbers(self, node: Node) -> Floats:
        """A variable that gives one finite number a row."""
        with np.errstate(all="ignore"):
            values = self._compute(node)
        bad = np.flatnonzero(~np.isfinite(values))
        if bad.size:
            row = int(self.rows[bad[0]])
            inputs = ", ".join(
                f"{name} is {self.table[name][row]}" for name in columns_of(self.table, node)
            )
            fault = "infinite" if np.isinf(values[bad[0]]) else "undefined"
            raise InputError(
                f"{label(node)} is {fault} in {bad.size:,} of the rows, first in data row "
                f"{row + 1}{f', where {inputs}' if inputs else ''}. "
                "Change the formula or correct those values."
            )
        return values

    def basis(self, node: Node) -> tuple[Floats, list[str]]:
        """A numeric variable's columns, as rows, with the suffix of each one's name."""
        if not (isinstance(node, Call) and node.function in _BASES):
            return self.numbers(node)[None], [""]
        self._check_call(node)
        size = node.arguments[1]
        if not (isinstance(size, Number) and size.value in range(1, MAX_BASIS_SIZE + 1)):
            raise size.place.error(f"This must be a whole number from 1 to {MAX_BASIS_SIZE}.")
        wider, ours = self._widen(node)
        x, count = wider.numbers(node.arguments[0]), int(size.value)
        if len(np.unique(x)) <= count:
            raise node.place.error(f"{spell(node)} needs more than {count} distinct values.")
        suffixes = [str(k + 1) for k in range(count)] if count > 1 else [""]
        return _BASES[node.function](x, count)[:, ours], suffixes

    def _widen(self, node: Node) -> tuple["Frame", Ints]:
        """The frame of every row on which `node` can be computed, and our rows' places in it."""
        wider = Frame.complete(self.table, columns_of(self.table, node), self._population)
        return wider, np.searchsorted(wider.rows, self.rows)

    def _check_call(self, call: Call) -> None:
        counts = _ARGUMENT_COUNTS.get(call.function)
        if counts is None:
            known = sorted(_ARGUMENT_COUNTS)
            hint = did_you_mean(call.function, known) or f" Formulas can use {', '.join(known)}."
            raise call.place.error(f"There is no function '{call.function}'.{hint}")
        if len(call.arguments) not in counts:
            expected = "one argument" if counts[0] == 1 else "two arguments"
            raise call.place.error(f"{call.function}() takes {expected}.")

    def _compute(self, node: Node) -> Floats:
        match node:
            case Name(name="pi") if "pi" not in self.table:
                return np.full(len(self.rows), np.pi)
            case Name():
                return self.table.column(node.name).numbers()[self.rows]
            case Number():
                return np.full(len(self.rows), node.value)
            case Parenthesis():
                return self._compute(node.inner)
            case Negation():
                return -self._compute(node.inner)
            case Call():
                return self._call(node)
        total = self._compute(node.operands[0])
        for operator, operand in zip(node.operators, node.operands[1:], strict=True):
            if operator in _COMPARISONS:
                other = self._compute(operand)
                holds = _COMPARISONS[operator](total, other)
                total = np.where(np.isnan(total) | np.isnan(other), np.nan, holds)
            elif operator in _ARITHMETIC:
                total = _ARITHMETIC[operator](total, self._compute(operand))
            else:
                raise operand.place.error(f"'{operator}' has no meaning in arithmetic.")
        return total

    def _call(self, call: Call) -> Floats:
        self._check_call(call)
        if call.function in _ELEMENTWISE:
            return _ELEMENTWISE[call.function](*map(self._compute, call.arguments))
        if call.function == "I":
            return self._compute(call.arguments[0])
        if call.function not in ("scale", "ave"):
            raise call.place.error(f"{spell(call)} is not a single number, which is needed here.")
        wider, ours = self._widen(call)
        x = wider.numbers(call.arguments[0])
        if call.function == "scale":
            return (x[ours] - float(x.mean())) / float(x.std(ddof=1))
        groups = wider.crossed(call.arguments[1:])
        return groups.expand(groups.mean(x))[ours]
