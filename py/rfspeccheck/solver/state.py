"""The solved system that a fit keeps, for its diagnostics and tests."""

from dataclasses import dataclass

from ..arrays import Floats
from .likelihood import Parameters
from .system import Cholesky


@dataclass(frozen=True)
class State:
    """`sigma` and `whitened` are on the whitener's scale. `fixed_mean` includes any offset."""

    system: Cholesky
    parameters: Parameters
    sigma: float
    whitened: Floats
    fixed_mean: Floats
    point: Floats
    on_basis: Floats
