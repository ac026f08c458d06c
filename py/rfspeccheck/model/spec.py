"""What to fit: a formula, the errors' structure and the criterion. No data yet."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from numbers import Real
from typing import Any

from ..errors import InputError
from ..formula import (
    Call,
    Coding,
    Formula,
    Name,
    Node,
    Operation,
    names_in,
    parse_expression,
    parse_formula,
    quote,
    read_typed,
    spell,
)
from .covariances import FORMS

FAMILY_NAMES = {
    "gaussian": "linear",
    "binomial": "binomial",
    "poisson": "Poisson",
    "negative_binomial": "negative binomial",
}
FAMILIES = tuple(FAMILY_NAMES)
FITTED = Name("fitted")


@dataclass(frozen=True)
class Correlation:
    """`kind` is "ar1", "order", "car1" or one of `FORMS`. No `group` means the model's cluster."""

    kind: str
    time: Node
    group: tuple[Name, ...] = ()

    @classmethod
    def parse(cls, source: str) -> "Correlation":
        node, kinds = parse_expression(source), ("ar1", "car1", *FORMS)
        if isinstance(node, Call) and node.function in kinds and len(node.arguments) == 1:
            time, group = node.arguments[0], tuple[Name, ...]()
            if isinstance(time, Operation) and time.operators == ("|",):
                within = time.operands[-1]
                time = time.operands[0]
                group = names_in(within)
                if node.function in FORMS and "/" in getattr(within, "operators", ()):
                    raise within.place.error(
                        "A separate covariance for each group is not available. Name the subject "
                        "alone. For a spread that differs by group, add the variance ident(group)."
                    )
            match node.function, time:
                case "ar1", Call(function="order", arguments=(inner,)):
                    return cls("order", inner, group)
            return cls(node.function, time, group)
        raise node.place.error(
            "The correlation must be ar1(time), ar1(order(time)) or car1(time), or a covariance "
            f"over visits such as us(visit | subject): one of {', '.join(FORMS)}."
        )

    @property
    def over_visits(self) -> bool:
        """Whether it is a whole covariance matrix, with a row for each visit."""
        return self.kind in FORMS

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
        raise node.place.error(
            "The variance function must be exp(x), power(x), power(fitted) or ident(group)."
        )

    @property
    def on_fitted(self) -> bool:
        """Whether the spread follows the fitted values. `fitted()` can never mean a column."""
        return self.kind != "ident" and self.by in (FITTED, Call("fitted", ()))

    def spell(self, name: Callable[[str], str] = quote) -> str:
        return f"{self.kind}({spell(self.by, name)})"


def as_list(name: str, given: object) -> list[Any]:
    if isinstance(given, Mapping | bytes):
        raise InputError(f"{name} must be a list, not {given!r}.")
    if isinstance(given, Iterable) and not isinstance(given, str):
        return list(given)
    return [] if given is None else [given]


def row_numbers(name: str, given: object) -> tuple[int, ...]:
    """Distinct 0-based rows, in order."""
    rows = as_list(name, given)
    for row in rows:
        if isinstance(row, bool) or not isinstance(row, Real) or row < 0 or row % 1 != 0:
            raise InputError(f"{name} must list row numbers, counted from 0, not {row!r}.")
    return tuple(sorted({int(row) for row in rows}))


def labels(name: str, given: object) -> tuple[str, ...]:
    """Distinct labels, which may be given as numbers."""
    texts = (f"{v:.15g}" if isinstance(v, float) else str(v) for v in as_list(name, given))
    return tuple(dict.fromkeys(texts))


def _merged(typed: Mapping[str, Any], **given: Any) -> dict[str, Any]:
    """The options, with those that the formula's text holds. The two must not disagree."""
    for name, value in typed.items():
        own = given[name]
        if name in ("correlation", "variance") and own:
            own = spell(parse_expression(own))
        if own not in (value, "", getattr(Model, name)):
            raise InputError(
                f"The formula sets {name} to {value}, but the option says {own}. Keep one of them."
            )
    return given | dict(typed)


@dataclass(frozen=True)
class Model:
    """Rows that are left out, or lack a column in `complete`, go before anything is computed.

    `text` is the formula alone, without the call or the error structure that was typed with it.
    """

    formula: Formula
    text: str
    correlation: Correlation | None = None
    variance: Variance | None = None
    reml: bool = True
    complete: tuple[str, ...] = ()
    weights: str | None = None
    family: str = "gaussian"
    coding: Coding = field(default_factory=Coding)
    leave_out_rows: tuple[int, ...] = ()
    leave_out_clusters: tuple[str, ...] = ()

    @classmethod
    def parse(
        cls,
        formula: str,
        correlation: str | None = None,
        variance: str | None = None,
        reml: bool = True,
        complete: Iterable[str] = (),
        *,
        weights: str | None = None,
        family: str = "gaussian",
        reference: Mapping[str, object] | tuple[tuple[str, str], ...] | None = None,
        contrasts: str = "treatment",
        leave_out_rows: Iterable[int] = (),
        leave_out_clusters: Iterable[object] = (),
    ) -> "Model":
        if reml not in (True, False):
            raise InputError(f"reml must be True or False, not {reml!r}.")
        if not isinstance(weights, str | None):
            raise InputError("weights must be a column's name. Add the weights to the data first.")
        if family not in FAMILIES:
            raise InputError(f"family must be one of {', '.join(FAMILIES)}, not {family!r}.")
        typed = read_typed(formula)
        options = _merged(
            typed.options,
            correlation=correlation,
            variance=variance,
            reml=reml,
            weights=weights,
            family=family,
        )
        if options["family"] != "gaussian" and (options["correlation"] or options["variance"]):
            raise InputError(
                "A model for counts or yes/no responses has no separate errors, so it takes no "
                "correlation and no variance function. Use random slopes, or (1 | .row)."
            )
        return cls(
            parse_formula(typed.formula),
            typed.formula,
            Correlation.parse(options["correlation"]) if options["correlation"] else None,
            Variance.parse(options["variance"]) if options["variance"] else None,
            bool(options["reml"]) and options["family"] == "gaussian",
            tuple(as_list("complete", complete)),
            options["weights"] or None,
            options["family"],
            Coding.of(dict(reference) if isinstance(reference, tuple) else reference, contrasts),
            row_numbers("leave_out_rows", leave_out_rows),
            labels("leave_out_clusters", leave_out_clusters),
        )

    @property
    def generalised(self) -> bool:
        return self.family != "gaussian"

    @property
    def ratio(self) -> str | None:
        """What a generalised model's effects are the logarithms of."""
        if not self.generalised:
            return None
        return "odds ratio" if self.family == "binomial" else "rate ratio"

    @property
    def independent_errors(self) -> bool:
        """Whether the errors are independent and of one variance."""
        return self.correlation is None and self.variance is None and self.weights is None

    @property
    def residual_kind(self) -> str:
        """The residuals that are independent and alike if this model is right."""
        if self.generalised:
            return "quantile"
        return "conditional" if self.independent_errors else "normalized"

    @property
    def predictors(self) -> tuple[Node, ...]:
        """Every variable but the response, the grouping factors, the offsets and the weights."""
        time = (self.correlation.time,) if self.correlation else ()
        by = (self.variance.by,) if self.variance and not self.variance.on_fitted else ()
        return (*self.formula.predictors, *time, *by)

    @property
    def groups(self) -> tuple[Name, ...]:
        """The columns that group the rows, for random effects or for the errors' correlation."""
        within = self.correlation.group if self.correlation else ()
        return tuple(dict.fromkeys([*self.formula.groups, *within]))

    @property
    def variables(self) -> tuple[Node, ...]:
        formula, weights = self.formula, (Name(self.weights),) if self.weights else ()
        return (formula.response, *self.predictors, *self.groups, *formula.offsets, *weights)

    def to_dict(self) -> dict[str, Any]:
        """The keywords with which `parse` or `fit_lmm` gives this model."""
        return {
            "formula": self.text,
            "correlation": self.correlation and self.correlation.spell(),
            "variance": self.variance and self.variance.spell(),
            "reml": self.reml,
            "complete": list(self.complete),
            "weights": self.weights,
            "family": self.family,
            "reference": dict(self.coding.references),
            "contrasts": self.coding.contrasts,
            "leave_out_rows": list(self.leave_out_rows),
            "leave_out_clusters": list(self.leave_out_clusters),
        }

    def __str__(self) -> str:
        parts = [self.text]
        parts += [FAMILY_NAMES[self.family]] if self.generalised else []
        parts += [f"correlation {self.correlation.spell()}"] if self.correlation else []
        parts += [f"variance {self.variance.spell()}"] if self.variance else []
        parts += [f"weights {self.weights}"] if self.weights else []
        parts += [f"reference {column}={level}" for column, level in self.coding.references]
        parts += ["sum contrasts"] if self.coding.contrasts == "sum" else []
        left_out = {"row": self.leave_out_rows, "cluster": self.leave_out_clusters}
        parts += [f"without {len(v):,} {k}{'s' * (len(v) > 1)}" for k, v in left_out.items() if v]
        return ", ".join(parts)
