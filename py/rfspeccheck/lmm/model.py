"""What to fit: a formula, the errors' structure and the criterion. No data yet."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from ..errors import InputError
from ..formula import (
    Call,
    Formula,
    Name,
    Node,
    Operation,
    names_in,
    parse_expression,
    parse_formula,
    quote,
    spell,
)


@dataclass(frozen=True)
class Correlation:
    """`kind` is "ar1", "order" or "car1". An empty `group` means the model's cluster."""

    kind: str
    time: Node
    group: tuple[Name, ...] = ()

    @classmethod
    def parse(cls, source: str) -> "Correlation":
        node = parse_expression(source)
        if isinstance(node, Call) and node.function in ("ar1", "car1") and len(node.arguments) == 1:
            time, group = node.arguments[0], tuple[Name, ...]()
            if isinstance(time, Operation) and time.operators == ("|",):
                group, time = names_in(time.operands[1]), time.operands[0]
            match node.function, time:
                case "ar1", Call(function="order", arguments=(inner,)):
                    return cls("order", inner, group)
            return cls(node.function, time, group)
        raise node.place.error("The correlation must be ar1(time), ar1(order(time)) or car1(time).")

    def spell(self, name: Callable[[str], str] = quote) -> str:
        time = spell(self.time, name)
        within = " | " + ":".join(name(g.name) for g in self.group) if self.group else ""
        if self.kind == "order":
            return f"ar1(order({time}){within})"
        return f"{self.kind}({time}{within})"


@dataclass(frozen=True)
class Variance:
    """`kind` is "exp", "power" or "ident"."""

    kind: str
    by: Node

    @classmethod
    def parse(cls, source: str) -> "Variance":
        match node := parse_expression(source):
            case Call(function="exp" | "power" | "ident" as kind, arguments=(by,)):
                return cls(kind, by)
        raise node.place.error("The variance function must be exp(x), power(x) or ident(group).")

    def spell(self, name: Callable[[str], str] = quote) -> str:
        return f"{self.kind}({spell(self.by, name)})"


@dataclass(frozen=True)
class Model:
    """Rows that lack any column in `complete` are removed before anything is computed."""

    formula: Formula
    text: str
    correlation: Correlation | None = None
    variance: Variance | None = None
    reml: bool = True
    complete: tuple[str, ...] = ()

    @classmethod
    def parse(
        cls,
        formula: str,
        correlation: str | None = None,
        variance: str | None = None,
        reml: bool = True,
        complete: Iterable[str] = (),
    ) -> "Model":
        if reml not in (True, False):
            raise InputError(f"reml must be True or False, not {reml!r}.")
        return cls(
            parse_formula(formula),
            formula.strip(),
            Correlation.parse(correlation) if correlation else None,
            Variance.parse(variance) if variance else None,
            bool(reml),
            (complete,) if isinstance(complete, str) else tuple(complete),
        )

    @property
    def independent_errors(self) -> bool:
        return self.correlation is None and self.variance is None

    @property
    def residual_kind(self) -> str:
        """The residuals that are independent and alike if this model is right."""
        return "conditional" if self.independent_errors else "normalized"

    @property
    def predictors(self) -> tuple[Node, ...]:
        """Every variable but the response and the grouping factors."""
        time = (self.correlation.time,) if self.correlation else ()
        by = (self.variance.by,) if self.variance else ()
        return (*self.formula.predictors, *time, *by)

    @property
    def variables(self) -> tuple[Node, ...]:
        return (self.formula.response, *self.predictors, *self.formula.groups)

    def to_dict(self) -> dict[str, Any]:
        """The arguments with which `fit_lmm` fits this model."""
        return {
            "formula": self.text,
            "correlation": self.correlation and self.correlation.spell(),
            "variance": self.variance and self.variance.spell(),
            "reml": self.reml,
            "complete": list(self.complete),
        }

    def __str__(self) -> str:
        parts = [self.text]
        parts += [f"correlation {self.correlation.spell()}"] if self.correlation else []
        parts += [f"variance {self.variance.spell()}"] if self.variance else []
        return ", ".join(parts)
