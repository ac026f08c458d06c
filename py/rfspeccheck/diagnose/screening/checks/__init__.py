"""The list of the screen's checks. No other file names them."""

from ....model.spec import Model
from ..check import Check
from . import between, dispersion, grouping, serial, shape, slope, spread, thresholds, zeros

_LISTED = (shape, slope, serial, spread, between, grouping, dispersion, zeros, thresholds)
CHECKS: dict[str, Check] = {module.CHECK.kind: module.CHECK for module in _LISTED}


def checks_for(model: Model) -> dict[str, Check]:
    return {kind: check for kind, check in CHECKS.items() if check.suits(model)}
