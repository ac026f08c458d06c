"""Every option of an analysis, declared once: its default, its validation and its help.

The command's flags, the page's defaults and the TypeScript type are all made from `OPTIONS`.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, fields
from numbers import Integral, Real
from typing import Any, Literal, TypeAlias

from .errors import InputError, did_you_mean
from .forest import Grower
from .forest.grower import ENGINES
from .formula.coding import CONTRASTS, Coding
from .model.spec import FAMILIES, Model, as_list, labels, row_numbers

MIN_PERMUTATIONS = 40  # With fewer, no draw lies beyond the 97.5th percentile.
MAX_PERMUTATIONS = 100_000
MAX_TREES = 100_000

PredictorList: TypeAlias = str | Iterable[str] | None  # A formula, column names, or the default.
Kind: TypeAlias = Literal[
    "text", "flag", "integer", "number", "names", "predictors", "rows", "pairs"
]
Part: TypeAlias = Literal["model", "analysis", "residuals", "run"]
Validator: TypeAlias = Callable[[str, Any], Any]


def whole_number(name: str, value: Any, low: int, high: int) -> int:
    whole = isinstance(value, Integral) or (isinstance(value, float) and value.is_integer())
    if isinstance(value, bool) or not whole or not low <= int(value) <= high:
        raise InputError(f"{name} must be a whole number from {low:,} to {high:,}, not {value!r}.")
    return int(value)


def checked_seed(seed: object) -> int:
    return whole_number("seed", seed, 0, 2**64 - 1)


def _text(name: str, value: object) -> str:
    if not isinstance(value, str):
        raise InputError(f"{name} must be text, not {value!r}.")
    return value


def _flag(name: str, value: object) -> bool:
    if value not in (True, False):
        raise InputError(f"{name} must be True or False, not {value!r}.")
    return bool(value)


def list_of_names(name: str, value: object) -> tuple[str, ...]:
    return tuple(_text(f"Each of {name}", item) for item in as_list(name, value))


def _predictors(name: str, value: object) -> PredictorList:
    return (value.strip() if isinstance(value, str) else list_of_names(name, value)) or None


def _pairs(name: str, value: Any) -> tuple[tuple[str, str], ...]:
    """From a mapping, from pairs, or from texts such as "arm=placebo"."""
    items = value.items() if isinstance(value, Mapping) else as_list(name, value)
    pairs = [item.split("=", 1) if isinstance(item, str) else item for item in items]
    if not all(isinstance(pair, list | tuple) and len(pair) == 2 for pair in pairs):
        raise InputError(f"{name} must pair columns with levels, as in arm=placebo, not {value!r}.")
    return Coding.of({pair[0]: pair[1] for pair in pairs}).references


def _threshold(name: str, value: object) -> float:
    if not isinstance(value, Real) or not 0 <= float(value) < 1:
        raise InputError(f"{name} must be at least 0 and below 1, not {value!r}.")
    return float(value)


def _permutations(name: str, value: object) -> int:
    if isinstance(value, Real) and value < MIN_PERMUTATIONS:
        raise InputError(
            f"B = {value} permutations are too few for a 97.5th percentile. "
            f"Use at least {MIN_PERMUTATIONS}; the method's default is {Settings.B}."
        )
    return whole_number(name, value, MIN_PERMUTATIONS, MAX_PERMUTATIONS)


_BY_KIND: dict[Kind, Validator] = {
    "text": _text,
    "flag": _flag,
    "names": list_of_names,
    "predictors": _predictors,
    "rows": row_numbers,
    "pairs": _pairs,
}


@dataclass(frozen=True)
class Option:
    """The options of the "model" part are also the keywords of `Model.parse`."""

    default: Any
    kind: Kind
    part: Part
    help: str
    validate: Validator | None = None
    choices: tuple[str, ...] = ()

    def checked(self, name: str, value: object) -> Any:
        """None and empty text ask for the default."""
        if value is None or (isinstance(value, str) and not value):
            return self.default
        value = (self.validate or _BY_KIND[self.kind])(name, value)
        if self.choices and value not in self.choices:
            raise InputError(
                f"{name} must be {' or '.join(map(repr, self.choices))}, not {value!r}."
            )
        return value


def _option(default: Any, kind: Kind, part: Part, help: str, **more: Any) -> Any:
    return field(default=default, metadata={"option": Option(default, kind, part, help, **more)})


@dataclass(frozen=True)
class Settings:
    """A model, and how to check it."""

    formula: str = _option("", "text", "model", "in lme4's syntax: y ~ time + (1 | id)")
    predictors: PredictorList = _option(
        None, "predictors", "analysis", "what the forest sees, if not the model's own columns"
    )
    correlation: str | None = _option(
        None,
        "text",
        "model",
        "ar1(t), ar1(order(t)), car1(t), or us, cs, csh, toep or ar1h(visit | id)",
    )
    variance: str | None = _option(
        None, "text", "model", "exp(x), power(x), power(fitted) or ident(group)"
    )
    weights: str | None = _option(None, "text", "model", "a column that divides a row's variance")
    family: str = _option("gaussian", "text", "model", "the kind of response", choices=FAMILIES)
    reference: tuple[tuple[str, str], ...] = _option((), "pairs", "model", "a factor's first level")
    contrasts: str = _option("treatment", "text", "model", "the factors' coding", choices=CONTRASTS)
    leave_out_rows: tuple[int, ...] = _option((), "rows", "model", "rows to leave out, from 0")
    leave_out_clusters: tuple[str, ...] = _option(
        (), "names", "model", "clusters to leave out: a label, or column=label", validate=labels
    )
    reml: bool = _option(True, "flag", "model", "fit by REML, not by maximum likelihood")
    complete: tuple[str, ...] = _option(
        (), "names", "model", "further columns that a row must have to be used"
    )
    cluster: str | None = _option(
        None, "text", "analysis", "the grouping factor within which residuals are shuffled"
    )
    time: str | None = _option(None, "text", "analysis", "the column that orders a cluster's rows")
    effects: tuple[str, ...] = _option(
        (),
        "names",
        "analysis",
        "the coefficients, terms or comparisons (treatment | visit) that you care about",
    )
    keep_mean: bool = _option(
        False, "flag", "analysis", "keep the response and the fixed effects, and mend only the rest"
    )
    screen: bool = _option(True, "flag", "analysis", "run the screen beside the published rule")
    engine: str = _option("builtin", "text", "analysis", "the forest", choices=ENGINES)
    residual: str | None = _option(
        None, "text", "residuals", "a column of residuals, to check in place of a model"
    )
    errors: str | None = _option(
        None,
        "text",
        "residuals",
        "independent, if their model had no correlation or variance function; normalized, if it "
        "had one and these are its normalized residuals",
    )
    B: int = _option(500, "integer", "run", "permutations", validate=_permutations)
    threshold: float = _option(0.05, "number", "run", "τ, which R² must pass", validate=_threshold)
    trees: int = _option(
        500,
        "integer",
        "run",
        "trees in a forest",
        validate=lambda name, value: whole_number(name, value, 1, MAX_TREES),
    )
    seed: int = _option(
        1, "integer", "run", "the random seed", validate=lambda _, value: checked_seed(value)
    )

    def __post_init__(self) -> None:
        for name, option in OPTIONS.items():
            object.__setattr__(self, name, option.checked(name, getattr(self, name)))

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> "Settings":
        """Settings from keywords or JSON, with a plain message for an unknown name."""
        for name in given.keys() - OPTIONS.keys():
            raise InputError(f"There is no setting named '{name}'.{did_you_mean(name, OPTIONS)}")
        return cls(**given)

    def part(self, part: Part) -> dict[str, Any]:
        return {name: getattr(self, name) for name, o in OPTIONS.items() if o.part == part}

    @property
    def model(self) -> Model:
        return Model.parse(**self.part("model"))

    @property
    def grower(self) -> Grower:
        return Grower(self.trees, self.engine)


OPTIONS: dict[str, Option] = {f.name: f.metadata["option"] for f in fields(Settings)}
