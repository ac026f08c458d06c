"""The faults that power can plant: each check's own, a gross value, and the wrong scale."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Floats
from ..diagnose.scale import assess_scale
from ..diagnose.screening.check import Fault
from ..diagnose.screening.checks import CHECKS, checks_for
from ..diagnose.screening.procedure import detects
from ..diagnose.unusual.rows import gross_responses
from ..fit.base import Fit
from ..fit.fitting import fit_design, fit_model
from ..formula import Name, columns_of
from ..layout.layout import Sample
from ..model.spec import Model
from ..steps import Steps
from ..text import percent
from ..variants.repairs import Refitter
from .rates import Detector

NO_FAULT = Fault(lambda _: "no fault", lambda errors, size, rng: (errors, 0.0))


def with_response(fit: Fit, y: Floats) -> Fit:
    return fit_design(replace(fit.design, y=y), fit)


@dataclass(frozen=True)
class Plantable:
    """`refit` fits the model to a simulated response, and `detector` says if the fault is found."""

    label: str
    axis: str
    tick: Callable[[float], str]
    sizes: tuple[float, ...]
    planted: Callable[[Sample], Fault | str]
    detector: Detector = detects
    refit: Callable[[Fit, Floats], Fit] = with_response


def _gross_value(sample: Sample) -> Fault | str:
    def plant(errors: Floats, size: float, rng: "np.random.Generator") -> tuple[Floats, Floats]:
        shift = np.zeros(len(errors))
        shift[sample.order[rng.integers(len(errors))]] = size
        return errors, shift

    return Fault(lambda size: f"one value that is {size:g} residual SDs out", plant)


def _names_a_row(sample: Sample) -> Steps[bool]:
    yield from ()
    return bool(gross_responses(sample.fit))


class _OnLogScale(Fault):
    def simulate(self, sample: Sample, size: float, rng: "np.random.Generator") -> Floats:
        logs = super().simulate(sample, size, rng)
        response: Floats = np.exp(size * (logs - logs.mean()) / logs.std())
        return response


def _wrong_scale(sample: Sample) -> Fault | str:
    model = sample.fit.model
    if not isinstance(model.formula.response, Name) or model.formula.offsets:
        return "The response is already transformed, or has an offset."
    return _OnLogScale(
        lambda size: f"a response that needs its log, and varies by about {percent(size)}",
        NO_FAULT.plant,
    )


def _through_the_table(fit: Fit, y: Floats) -> Fit:
    """Transforms are refitted from the table, so that must hold the simulated response."""
    table = fit.design.frame.table
    values = np.full(table.n_rows, np.nan)
    values[fit.rows] = y
    (name,) = columns_of(table, fit.model.formula.response)
    return fit_model(fit.model, table.with_numbers(name, values), fit)


def _proposes_a_transform(sample: Sample) -> Steps[bool]:
    yield from ()
    return assess_scale(Refitter(sample.fit), sample.targets).repair is not None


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
