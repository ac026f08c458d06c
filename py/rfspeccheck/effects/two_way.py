"""Errors that are robust over two crossed factors at once (Cameron, Gelbach and Miller, 2011).

Rows may covary in any way if they share a level of either factor. So these errors allow for every
random slope with no refit, but they are sound only where both factors have many levels.
"""

import numpy as np

from ..arrays import Floats, Groups
from ..model.design import Design
from ..model.grouping import Grouping
from .results import Effect, FTest


def two_ways(design: Design) -> tuple[Grouping, Grouping] | None:
    """The two factors in which all others nest, if there are just two."""
    outer: list[Grouping] = []
    for grouping in sorted(design.groupings, key=lambda grouping: grouping.groups.count):
        if not any(grouping.groups.holds_constant(other.groups.codes) for other in outer):
            outer.append(grouping)
    return (outer[1], outer[0]) if len(outer) == 2 else None


def _variance(parts: Floats, first: Groups, second: Groups) -> tuple[Floats, Floats]:
    """The covariance of the sums of `parts`, and the variance of each entry of its diagonal."""
    cells = Groups.of(first.codes, second.codes)
    own = cells.sum(parts)
    covariance, noise = -own @ own.T, (own**4).sum(axis=1)
    for factor in (first, second):
        levels = Groups(factor.codes[cells.first])
        totals = levels.sum(own)
        covariance += totals @ totals.T
        noise += ((totals**2 - levels.sum(own**2)) ** 2).sum(axis=1)
    return covariance, noise


def two_way_test(values: Floats, parts: Floats, first: Groups, second: Groups) -> Effect | FTest:
    """`parts` is (estimates, rows): what each row's residual adds to each of `values`.

    The df are Satterthwaite's, from the levels' own shares. They are 0 if the errors are unusable.
    """
    q = len(values)
    variances, axes = np.linalg.eigh(_variance(parts, first, second)[0])
    if variances[0] <= 1e-12 * abs(variances[-1]):
        return FTest.of(np.nan, q, 0)
    standardise = (axes / np.sqrt(variances)).T
    df = float(2 / _variance(standardise @ parts, first, second)[1].max())
    if q == 1:
        return Effect.of(float(values[0]), float(np.sqrt(variances[0])), df)
    wald, df2 = float(((standardise @ values) ** 2).sum()), max(df - q + 1, 0)
    return FTest.of(wald * df2 / (df * q) if df2 else np.nan, q, df2)
