"""`poly`, `ns` and `bs`: from a call's arguments to the columns that it stands for."""

from collections.abc import Callable

import numpy as np

from ..arrays import Floats
from .bases import b_splines, natural_splines, orthogonal_polynomials, quantile_knots
from .functions import bind, constants, flag
from .syntax import Call, Node, Number, spell

MAX_BASIS_SIZE = 20


def _size(node: Node, least: int = 1) -> int:
    if not (isinstance(node, Number) and node.value in range(least, MAX_BASIS_SIZE + 1)):
        raise node.place.error(f"This must be a whole number from {least} to {MAX_BASIS_SIZE}.")
    return int(node.value)


def _require_distinct(call: Call, x: Floats, count: int) -> None:
    if len(np.unique(x)) <= count:
        raise call.place.error(f"{spell(call)} needs more than {count} distinct values.")


def _poly(call: Call, x: Floats, at: Floats) -> Floats:
    given = bind(call)
    degree = _size(given["degree"])
    _require_distinct(call, x, degree)
    if flag(given.get("raw")):
        return at ** np.arange(1, degree + 1)[:, None]
    return orthogonal_polynomials(x, degree, at)


def _breaks(call: Call, x: Floats, knotless_df: int) -> Floats:
    """A spline's knots in order, between its two boundaries."""
    given = bind(call)
    ends = sorted(constants(given["Boundary.knots"])) if "Boundary.knots" in given else None
    low, high = (ends[0], ends[-1]) if ends else (x.min(), x.max())
    if ends is not None and (len(ends) != 2 or not ((x > low) & (x < high)).any()):
        raise given["Boundary.knots"].place.error("Give two numbers with data between them.")
    if "knots" in given:
        knots = np.sort(constants(given["knots"]))
        if len(knots) > MAX_BASIS_SIZE or not ((knots > low) & (knots < high)).all():
            raise given["knots"].place.error(
                f"Give at most {MAX_BASIS_SIZE} knots, each above {low:g} and below {high:g}."
            )
    else:
        df = _size(given["df"], knotless_df) if "df" in given else knotless_df
        knots = quantile_knots(x, df - knotless_df, low, high)
    _require_distinct(call, x, len(knots) + knotless_df)
    if ((knots == low) | (knots == high)).any():
        raise call.place.error(
            f"So many values are {knots[0]:g} that every knot of {spell(call)} falls there. "
            "Place the knots yourself, as in knots = c(5, 20)."
        )
    return np.array([low, *np.sort(knots), high])


def moved_breaks(call: Call, x: Floats) -> list[float]:
    """The inner knots of `ns` or `bs`, if some were moved off a boundary. Otherwise none."""
    given = bind(call)
    degree = 1 if call.function == "ns" else _size(given.get("degree", Number(3.0)))
    low, *knots, high = _breaks(call, x, degree).tolist()
    inside = x[(x >= low) & (x <= high)]
    quantiles = np.quantile(inside, np.linspace(0, 1, len(knots) + 2)[1:-1])
    return knots if "knots" not in given and np.isin(quantiles, [low, high]).any() else []


def _ns(call: Call, x: Floats, at: Floats) -> Floats:
    return natural_splines(at, _breaks(call, x, 1))


def _bs(call: Call, x: Floats, at: Floats) -> Floats:
    degree = _size(bind(call).get("degree", Number(3.0)))
    return b_splines(at, _breaks(call, x, degree), degree)


# Each gives the basis that the first array defines, at the values of the second.
EXPANSIONS: dict[str, Callable[[Call, Floats, Floats], Floats]] = {
    "poly": _poly,
    "ns": _ns,
    "bs": _bs,
}


def is_basis(node: Node) -> bool:
    """Whether it may stand for several columns."""
    return isinstance(node, Call) and node.function in (*EXPANSIONS, "onset")
