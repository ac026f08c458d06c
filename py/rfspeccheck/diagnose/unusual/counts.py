"""Gross counts, far counts and clusters that stand apart, in a generalised model."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ...arrays import Floats, Groups
from ...errors import InputError
from ...fit.generalised.fit import GeneralisedFit, normal_scores
from ...fit.generalised.fitting import fit_generalised
from ...formula import label
from ...layout.predictors import Predictor
from ...model.families.family import Counts
from .rows import GrossValue

_LEAST_GROSS = 20
_TIMES_EXPECTED = 5
_MAX_SHARE = 0.05
_LEAST_INFORMATION = 2
_CHANCE = 1e-4  # That any row of a correct negative binomial model is as far out.


def least_scores(fit: GeneralisedFit) -> Floats:
    """How far out each response is, in normal units, at the nearer end of its quantiles."""
    below, own, above = fit.tails
    tail = np.minimum(np.minimum(below, above) + own, 0.5)
    return normal_scores(1 - tail, tail)


def _from_the_others(fit: GeneralisedFit) -> Floats:
    """Each count as the rest of its cluster predicts it, with one typical row thrown in."""
    groups, y, typical = fit.design.grouping(None).groups, fit.design.y, np.exp(fit.mode.fixed)
    ratios = y / typical
    others = groups.expand(groups.sum(ratios)) - ratios
    expected: Floats = typical * (others + 1) / groups.expand(groups.sizes.astype(float))
    return expected


def gross_counts(fit: GeneralisedFit) -> list[GrossValue]:
    """Suspects are replaced by what is expected, and judged by a fit with a free dispersion."""
    design, y = fit.design, fit.design.y
    if design.trials is not None:  # The trials bound the events, so none is gross.
        return []
    expected = _from_the_others(fit)
    whole = isinstance(fit.mode.family, Counts)
    suspects = np.flatnonzero((y >= _LEAST_GROSS * whole) & (y > _TIMES_EXPECTED * expected))
    if not 0 < len(suspects) <= max(2, _MAX_SHARE * len(y)):
        return []
    model = replace(fit.model, family=getattr(fit.mode.family, "wider", None) or fit.model.family)
    imputed = y.copy()
    imputed[suspects] = expected[suspects].round() if whole else expected[suspects]
    try:
        clean = fit_generalised(replace(design, model=model, y=imputed), fit)
    except InputError:
        return []
    # The mean is doubled, since it is uncertain and the real tail may be heavier.
    _, own, above = clean.mode.family.tails(y[suspects], clean.mode.eta[suspects] + np.log(2))
    name, mean = label(fit.model.formula.response), clean.fitted()
    reach = 2 * np.sqrt(clean.mode.family.variance(clean.mode.eta))
    low, high = np.maximum(mean - reach, 0), mean + reach
    low, high = (low.round(), np.ceil(high)) if whole else (low, high)
    return [
        GrossValue(int(fit.rows[i]), name, float(y[i]), (float(low[i]), float(high[i])))
        for i in suspects[own + above < _CHANCE / len(y)]
    ]


def summaries(
    fit: GeneralisedFit, groups: Groups, time: Predictor | None
) -> Iterator[tuple[str, Floats, Floats]]:
    """Each cluster's level and slope on the link's scale, with standard errors."""
    mode = fit.mode
    weights = mode.family.information(mode.eta)
    score = mode.family.score_and_weight(fit.design.y, mode.eta)[0]
    pulls, total = weights * (mode.eta - mode.fixed) + score, groups.sum(weights)
    yield "level", groups.sum(pulls) / total, _errors(total)
    if time is not None:
        centred = time.values - groups.expand(groups.sum(weights * time.values) / total)
        squares = groups.sum(weights * centred**2)
        errors = _errors(total) * np.sqrt(
            total / np.where(squares > 1e-9 * squares.max(), squares, np.nan)
        )
        yield f"slope over {time.name}", groups.sum(pulls * centred) / (squares + 1e-300), errors


def _errors(information: Floats) -> Floats:
    """NaN for a cluster with too few events for its estimates to be near normal."""
    errors: Floats = np.where(information >= _LEAST_INFORMATION, information, np.nan) ** -0.5
    return errors
