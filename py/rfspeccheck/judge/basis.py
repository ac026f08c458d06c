"""What a checked result rests on, or why there is none."""

from dataclasses import dataclass
from typing import Literal

from ..arrays import Groups
from ..effects.results import Effect, FTest
from ..fit.base import Fit
from ..formula.terms import RandomTerm
from ..model.grouping import Grouping
from ..variants.omissions import Lack
from ..variants.refits import NoFit
from ..variants.repairs import Repair


@dataclass(frozen=True)
class Recast:
    """A linear model was checked in another family. The change of scale alone `turns` the verdict.

    Its effects were `converted` into the response's units.
    """

    turns: bool
    converted: bool


@dataclass(frozen=True, eq=False)
class Basis:
    """The `fit` behind a checked result: the model with `repairs`, `rivals` and terms `added`.

    The data has `contradicted` the user's model on some of those rivals. Robust errors were taken
    over `clusters`, if there are any, which the model may lack (`borrowed`). The interval is the
    `widest` one: by those errors, by this fit's own, or by those of the model as fitted.
    """

    fit: Fit
    repairs: tuple[Repair, ...] = ()
    rivals: tuple[Lack, ...] = ()
    contradicted: tuple[Lack, ...] = ()
    added: tuple[RandomTerm, ...] = ()
    clusters: tuple[str, Groups] | None = None
    borrowed: bool = False
    widest: Literal["robust", "own", "fitted"] = "own"
    causes: tuple[
        Lack, ...
    ] = ()  # The rivals to which the difference from the fitted result is due.
    recast: Recast | None = None
    integrated: bool = False  # By quadrature, in place of the approximation that was asked for.
    crossed: tuple[Grouping, Grouping] | None = None  # Those of two-way errors, if they were used.
    uneven: bool = False  # A Poisson model stood in, as the dispersion differs with a predictor.
    robust_fit: Fit | None = None  # The one before any terms were added, which gave those errors.


@dataclass(frozen=True)
class Obstacle:
    """Why an effect cannot be checked. `about` is the column, the model or the fault concerned."""

    cause: Literal[
        "response", "unmended", "lag", "doubt", "unanswered", "unfitted", "gaps", "few", "separated"
    ]
    about: str = ""
    failure: NoFit | None = None
    family: str | None = None  # In which a linear model was recast, if the obstacle arose there.


@dataclass(frozen=True)
class Split:
    """An effect that is not the same `between` the levels of a factor as it is within them."""

    grouping: str
    between: Effect


@dataclass(frozen=True)
class Checked:
    """`real` says that it differs from the fitted result by more than chance would make it.

    A slope that stands for a curve has the place where that `turns` back.
    """

    result: Effect | FTest
    basis: Basis
    real: bool
    split: Split | None = None
    turns: float | None = None
