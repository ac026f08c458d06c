"""Faults of known size, planted in data simulated from a fitted model.

Sizes are in the screen's own units, and the smallest of each kind is just material.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..diagnose.predictors import Predictor
from ..diagnose.screening import Sample, features
from ..diagnose.screening.null import simulate_deviations
from ..diagnose.screening.sample import timed_clusters
from ..diagnose.screening.slope import unmodelled_slope
from ..formula import names_in
from ..lmm.structure import Series, Whitener
from ..text import percent

# Takes standard errors, a size and a generator. Gives the errors, and what to add to the mean.
Plant = Callable[[Floats, float, "np.random.Generator"], tuple[Floats, Floats | float]]

SIZES = {
    "shape": (0.05, 0.1, 0.2),
    "slope": (0.05, 0.1, 0.2),
    "serial": (0.25, 0.4, 0.6),
    "spread": (1.25, 1.5, 2),
    "between": (0.05, 0.25, 0.5),
}


@dataclass(frozen=True)
class Fault:
    """`wording` names a fault of a given size, as the subject of a sentence."""

    kind: str
    wording: Callable[[float], str]
    plant: Plant

    def simulate(self, sample: Sample, size: float, rng: "np.random.Generator") -> Floats:
        """A new response on the same rows."""
        errors, effects = simulate_deviations(sample, 1, rng)
        planted, shift = self.plant(errors[0], size, rng)
        state = sample.fit.state
        deviations: Floats = effects[0] + sample.whitener.colour(planted) + shift
        return state.fixed_mean + state.sigma * deviations


NO_FAULT = Fault("none", lambda _: "no fault", lambda errors, size, rng: (errors, 0.0))


def _time_first(sample: Sample, predictors: list[Predictor]) -> list[Predictor]:
    return sorted(predictors, key=lambda x: sample.time is None or x.node != sample.time.node)


def _beyond_the_model(sample: Sample, values: Floats, degrees: range) -> tuple[int, Floats] | None:
    """The lowest power that the fixed effects lack, and its new part with unit mean square."""
    basis = sample.fit.design.fixed.basis
    for degree in degrees:
        for column in features.power(values, degree):
            if (rest := column - basis @ column @ basis).std() > 1e-3:
                return degree, rest / rest.std()
    return None


def _odds(share: float) -> float:
    """The SD, relative to what is there, of an addition that makes up `share` of the total."""
    return float(np.sqrt(share / (1 - share)))


def _shape(sample: Sample) -> Fault | str:
    for x in _time_first(sample, [x for x in sample.within if x.levels is None]):
        if found := _beyond_the_model(sample, x.values, range(2, 6)):
            break
    else:
        return "No numeric predictor with room for a curve varies within clusters."
    return Fault(
        "shape",
        lambda size: f"a curve in {x.name} that holds {percent(size)} of the residual variance",
        lambda errors, size, rng: (errors, _odds(size) * found[1]),
    )


def _slope(sample: Sample) -> Fault | str:
    groups = sample.cluster.groups
    for x in _time_first(sample, sample.within):
        if len(columns := unmodelled_slope(sample.cluster, x)):
            break
    else:
        return "No predictor is left that could have a random slope."

    def plant(errors: Floats, size: float, rng: "np.random.Generator") -> tuple[Floats, Floats]:
        slopes = np.empty(groups.count)
        slopes[sample.level_order(groups)] = rng.normal(size=groups.count)
        return errors, _odds(size) * groups.expand(slopes) * columns[0] / float(columns[0].std())

    return Fault(
        "slope",
        lambda size: (
            f"a random slope for {x.name} that holds {percent(size)} of the residual variance"
        ),
        plant,
    )


def _serial(sample: Sample) -> Fault | str:
    groups, time = sample.cluster.groups, sample.time
    if sample.fit.model.correlation:
        return "The model already has a correlation structure."
    if time is None or not len(timed_clusters(groups, time.values)):
        return "No time variable orders the rows of a cluster."
    series = Series.of(groups, time.values)

    def plant(errors: Floats, size: float, rng: "np.random.Generator") -> tuple[Floats, float]:
        return Whitener(None, np.where(series.position > 0, size, 0), series).colour(errors), 0.0

    return Fault(
        "serial", lambda size: f"a correlation of {size:g} between neighbouring errors", plant
    )


def _spread(sample: Sample) -> Fault | str:
    variance = sample.fit.model.variance
    modelled = set(names_in(variance.by)) if variance else set()
    for x in _time_first(sample, list(sample.predictors)):
        low, high = np.quantile(x.values, [0.1, 0.9])
        if high > low and not modelled & set(names_in(x.node)):
            break
    else:
        return "No predictor is left for the variance to depend on."
    # Held beyond the outer tenths, so that a far outlier in x gets no absurd variance.
    position = np.clip((x.values - low) / (high - low), -0.25, 1.25)

    def plant(errors: Floats, size: float, rng: "np.random.Generator") -> tuple[Floats, float]:
        scale = size**position
        return errors * scale / np.sqrt(np.mean(scale**2)), 0.0

    return Fault("spread", lambda size: f"an SD that grows {size:g}-fold along {x.name}", plant)


def _between(sample: Sample) -> Fault | str:
    groups, fit = sample.cluster.groups, sample.fit
    root = fit.state.system.roots[[g is sample.cluster for g in fit.design.groupings].index(True)]
    if not (sd := float(np.linalg.norm(root[0]))):
        return "The fitted variance between clusters is zero."
    numeric = [x for x in sample.predictors if x.levels is None]
    for x in sorted(numeric, key=lambda x: not groups.holds_constant(x.values)):
        means = np.round(groups.expand(groups.mean(features.power(x.values, 1)[0])), 9)
        if found := _beyond_the_model(sample, means, range(1, 3)):
            break
    else:
        return "No numeric predictor differs between clusters in a way that the model leaves open."
    effect = groups.expand(groups.mean(found[1]))
    cause = x.name if groups.holds_constant(x.values) else f"the cluster's mean {x.name}"
    return Fault(
        "between",
        lambda size: (
            f"{'an effect of' if found[0] == 1 else 'a curve in'} {cause} that holds "
            f"{percent(size)} of the variance between clusters"
        ),
        lambda errors, size, rng: (errors, sd * _odds(size) * effect / float(effect.std())),
    )


def faults_for(sample: Sample) -> dict[str, Fault | str]:
    """Each kind's fault on this design, or the reason why it cannot have one."""
    return dict(
        zip(SIZES, (f(sample) for f in (_shape, _slope, _serial, _spread, _between)), strict=True)
    )
