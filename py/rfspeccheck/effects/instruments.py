"""Effects within clusters, of predictors that may depend on earlier errors.

Each row less the mean of its later rows is free of the cluster's effect. A predictor less the mean
of its earlier values is then an instrument for it (Arellano and Bover, 1995; Hayakawa, 2009).
"""

from dataclasses import dataclass

import numpy as np

from ..arrays import Flags, Floats, Groups, Ints
from ..model.whitening import Series
from .results import Effect, FTest


def clustered_test(values: Floats, parts: Floats, clusters: Groups) -> Effect | FTest:
    """`parts` is (estimates, rows): what each row's residual adds to each of `values`."""
    q, count, totals = len(values), clusters.count, clusters.sum(parts)
    covariance = totals @ totals.T * count / (count - 1)
    if q == 1:
        return Effect.of(values[0], covariance[0, 0] ** 0.5, count - 1)
    wald = float(values @ np.linalg.lstsq(covariance, values)[0])
    return FTest.of(wald * (count - q) / (q * (count - 1)), q, count - q)


@dataclass(frozen=True, eq=False)
class Panel:
    """Clusters whose rows `series` puts in order."""

    clusters: Groups
    series: Series

    def earlier(self, values: Floats) -> Floats:
        """Each row's total over the earlier rows of its cluster."""
        ordered = values[..., self.series.order]
        before = np.cumsum(ordered, axis=-1) - ordered
        totals = np.empty_like(values)
        totals[..., self.series.order] = before
        return np.asarray(totals - self.clusters.expand(before[..., self.clusters.starts]))

    @property
    def later_rows(self) -> Ints:
        return self.clusters.sizes[self.clusters.codes] - 1 - self.series.position

    def forward(self, values: Floats) -> Floats:
        values, count = self.clusters.centre(values), np.maximum(self.later_rows, 1)
        deviations = values + (self.earlier(values) + values) / count
        return np.asarray(deviations * np.sqrt(count / (count + 1)))

    def backward(self, values: Floats) -> Floats:
        values = self.clusters.centre(values)
        return values - self.earlier(values) / np.maximum(self.series.position, 1)


def instrumented(
    panel: Panel, x: Floats, y: Floats, fed: Flags, weights: Floats
) -> tuple[Floats, Floats] | None:
    """Sums of the coefficients, and each row's parts in them. The `fed` columns get instruments.

    None if differences within clusters cannot give those sums.
    """
    used = (panel.series.position > 0) & (panel.later_rows > 0)
    columns, response = panel.forward(x) * used, panel.forward(y) * used
    sizes = np.linalg.norm(columns, axis=1)
    sizes[sizes <= 1e-9 * np.linalg.norm(x, axis=1)] = np.inf
    columns /= sizes[:, None]
    instruments = np.where(fed[:, None], panel.backward(x) * used / sizes[:, None], columns)
    moments, wanted = instruments @ columns.T, (weights / sizes).T
    mixes = np.linalg.lstsq(moments.T, wanted, rcond=1e-9)[0]
    lost = np.abs(weights[:, np.isinf(sizes)]).sum() > 1e-9 * np.abs(weights).sum()
    if lost or np.abs(moments.T @ mixes - wanted).max() > 1e-6 * np.abs(wanted).max():
        return None
    coefficients = np.linalg.lstsq(moments, instruments @ response, rcond=1e-9)[0]
    pulls = mixes.T @ instruments
    return pulls @ response, pulls * (response - coefficients @ columns)
