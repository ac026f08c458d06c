"""The faults that power can plant: each check's own, a gross value, and the wrong scale."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..diagnose.scale import assess_scale
from ..diagnose.screening.check import Fault
from ..diagnose.screening.checks import CHECKS, checks_for
from ..diagnose.screening.procedure import detects
from ..diagnose.unusual.rows import gross_responses
from ..fit.base import Fit
from ..formula import Name, columns_of
from ..layout.layout import Layout
from ..model.spec import Model
from ..steps import Steps
from ..text import percent
from ..variants.refits import NoFit, afresh, with_response
from ..variants.repairs import Repairer
from .rates import Detector

NO_FAULT = Fault(lambda _: "no fault", lambda errors, size, rng: (errors, 0.0))


@dataclass(frozen=True)
class Plantable:
    """`refit` fits the model to a simulated response, and `detector` says if the fault is found."""

    label: str
    axis: str
    tick: Callable[[float], str]
    sizes: tuple[float, ...]
    planted: Callable[[Layout], Fault | str]
    detector: Detector = detects
    refit: Callable[[Fit, Floats], Fit | NoFit] = with_response


def _gross_value(layout: Layout) -> Fault | str:
    def plant(errors: Floats, size: float, rng: "np.random.Generator") -> tuple[Floats, Floats]:
        shift = np.zeros(len(errors))
        shift[layout.order[rng.integers(len(errors))]] = size
        return errors, shift

    return Fault(lambda size: f"one value that is {size:g} residual SDs out", plant)


def _names_a_row(layout: Layout) -> Steps[bool]:
    yield from ()
    return bool(gross_responses(layout.fit))


class _OnLogScale(Fault):
    def simulate(self, layout: Layout, size: float, rng: "np.random.Generator") -> Floats:
        logs = super().simulate(layout, size, rng)
        response: Floats = np.exp(size * (logs - logs.mean()) / logs.std())
        return response


def _wrong_scale(layout: Layout) -> Fault | str:
    model = layout.fit.model
    if not isinstance(model.formula.response, Name) or model.formula.offsets:
        return "The response is already transformed, or has an offset."
    return _OnLogScale(
        lambda size: f"a response that needs its log, and varies by about {percent(size)}",
        NO_FAULT.plant,
    )


def _through_the_table(fit: Fit, y: Floats) -> Fit | NoFit:
    """Transforms are refitted from the table, so that must hold the simulated response."""
    table = fit.design.frame.table
    values = np.full(table.n_rows, np.nan)
    values[fit.rows] = y
    (name,) = columns_of(table, fit.model.formula.response)
    return afresh(fit.model, table.with_numbers(name, values))


def _proposes_a_transform(layout: Layout) -> Steps[bool]:
    return (yield from assess_scale(Repairer(layout.fit), ())).repair is not None


PLANTABLE = {
    **{
        kind: Plantable(check.label, check.units.axis, check.units.tick, check.sizes, check.planted)
        for kind, check in CHECKS.items()
    },
    "gross": Plantable(
        "Gross value", "Residual SDs", "{:g}".format, (6, 9, 15), _gross_value, _names_a_row
    ),
    "scale": Plantable(
        "Wrong scale",
        "SD of the log",
        "{:g}".format,
        (0.2, 0.4, 0.8),
        _wrong_scale,
        _proposes_a_transform,
        _through_the_table,
    ),
}


def kinds_for(model: Model) -> list[str]:
    """Those that a model of its family can have."""
    linear = () if model.generalised else (kind for kind in PLANTABLE if kind not in CHECKS)
    return [*checks_for(model), *linear]
