"""One statistic of the screen, and how all of them become one family-wise p-value."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ... import cutoffs
from ...arrays import Floats
from ...layout.predictors import Predictor
from ...steps import Steps
from ...variants.edits import Candidate
from .null import Batch, Null
from .pictures import Picture

FITTED_SHARE = 0.15  # Of its weight, for a probe whose question the fit has mostly answered.
_TIME_SHARE = 0.5  # Of a form's weight, when time competes with other variables.


class Probe(ABC):
    """Asks whether the residuals show one `form` of a fault, in some `variables`."""

    lean = 0.5  # The share of a one-column statistic's weight that goes to its upper tail.
    independent = False  # Whether its columns are uncorrelated scores.

    def __init__(self, null: Null, form: str, weight: float, *variables: Predictor) -> None:
        self.null, self.layout = null, null.layout
        self.form, self.weight, self.variables = form, weight, variables

    @property
    def about_time(self) -> bool:
        return any(map(self.layout.is_time, self.variables))

    def grow(self, batch: Batch) -> Steps[Floats]:
        """`measure`, as steps. Forests override this one."""
        yield from ()
        return self.measure(batch)

    def measure(self, batch: Batch) -> Floats:
        """Shape (draws, columns)."""
        raise NotImplementedError

    def log_evidence(self, measured: Floats) -> Floats | None:
        """For each draw, roughly -log p. None if shuffling does not move the statistic."""
        z = standardise(measured)
        if not z.shape[1]:
            return None
        if z.shape[1] == 1:
            return surprise(z[:, 0], self.lean)
        squares = (z**2).sum(axis=1)
        return chi2_surprise(squares, z.shape[1]) if self.independent else surprise(squares, 1)

    def prepare(self) -> Steps[None]:
        """Work that only a significant probe needs, before the methods below are called."""
        yield from ()

    @abstractmethod
    def size(self, measured: Floats) -> float: ...

    @abstractmethod
    def describe(self, measured: Floats) -> str:
        """What is wrong, as a clause that can start a sentence."""

    @abstractmethod
    def candidates(self) -> list[Candidate]: ...

    @abstractmethod
    def picture(self) -> Picture: ...


def _tamed(values: Floats) -> Floats:
    """Without the pull of the one most extreme draw at each end, whichever draws those are."""
    ordered = np.sort(values, axis=0)
    tamed: Floats = np.clip(values, ordered[1], ordered[-2])
    return tamed


def standardise(measured: Floats) -> Floats:
    """Columns as z-scores over all draws. Those that vary only by round-off are dropped."""
    tamed = _tamed(measured)
    centre, spread = tamed.mean(axis=0), tamed.std(axis=0)
    z: Floats = ((measured - centre) / np.where(spread > 0, spread, 1))[
        :, spread > 1e-7 * (1 + np.abs(centre))
    ]
    return z


def _log_upper_tail(z: Floats, skew: float) -> Floats:
    """Of a gamma law with this skewness (Wilson-Hilferty), at these standard scores."""
    z = 6 / skew * (np.cbrt(1 + skew * z / 2) - 1) + skew / 6
    beyond = -(z**2) / 2 - np.log(1.657 * np.abs(z) + 0.85 * np.sqrt(z**2 + 5.51))
    logs: Floats = np.where(z > 0, beyond, np.log1p(-np.exp(beyond)))
    return logs


def _log_tail_of_draws(values: Floats) -> Floats:
    """A far tail hangs on the skewness, so no more of that is believed than the draws can show."""
    tamed = _tamed(values)
    centre, spread = tamed.mean(), tamed.std() or 1.0
    skew = max(1e-3, float(np.mean(((tamed - centre) / spread) ** 3)))
    shown = skew * (1 - cutoffs.SKEW_NOISE**2 / len(values) / skew**2)
    return _log_upper_tail((values - centre) / spread, max(1e-3, shown))


def chi2_surprise(values: Floats, df: int) -> Floats:
    """For a sum of squared standard scores, whose law need not be guessed from the draws."""
    return -_log_upper_tail((values - df) / (2 * df) ** 0.5, (8 / df) ** 0.5)


def surprise(values: Floats, lean: float) -> Floats:
    """-log p on a smooth scale. Ranks would tie at their minimum once there are many probes.

    Only the order of the combined values matters, so a rough p costs no validity.
    """
    upper: Floats = np.log(lean) - _log_tail_of_draws(values)
    if lean < 1:
        upper = np.logaddexp(upper, np.log1p(-lean) - _log_tail_of_draws(-values))
    return upper


def _weights(probes: Sequence[Probe], kinds: Mapping[Probe, str]) -> list[float]:
    """Each form's weight is shared among its probes, so extra variables dilute only that form."""
    counts = Counter((kinds[p], p.form, p.about_time) for p in probes)
    weights = []
    for probe in probes:
        share = _TIME_SHARE if probe.about_time else 1 - _TIME_SHARE
        contested = counts[kinds[probe], probe.form, not probe.about_time] > 0
        peers = counts[kinds[probe], probe.form, probe.about_time]
        weights.append(probe.weight * (share if contested else 1) / peers)
    return weights


@dataclass(frozen=True)
class Evidence:
    """A probe's measurements, with their weighted strength and its family-wise p-value."""

    kind: str
    probe: Probe
    measured: Floats
    strength: float
    pvalue: float
    lead: float  # Over the strongest of the draws.


def combine(
    measurements: Mapping[Probe, Floats], kinds: Mapping[Probe, str]
) -> tuple[dict[str, float], list[Evidence]]:
    """Family-wise p-values for each check and each probe, by Westfall and Young's single step.

    A check's evidence is the weighted sum of its probes' 1/p. Every step treats all draws alike,
    so the observed one ranks uniformly among them when the model is right.
    """
    logs = {p: e for p, m in measurements.items() if (e := p.log_evidence(m)) is not None}
    if not logs:
        return {}, []
    weights = _weights(list(logs), kinds)
    weighted = {p: logs[p] + np.log(w) for p, w in zip(logs, weights, strict=True)}
    checks = {
        kind: np.logaddexp.reduce([e for p, e in weighted.items() if kinds[p] == kind])
        for kind in dict.fromkeys(kinds[probe] for probe in weighted)
    }
    strongest = np.max(list(checks.values()), axis=0)

    def pvalue(evidence: Floats) -> float:
        return float(np.mean(strongest >= evidence[0] - 1e-9))

    best = float(strongest[1:].max())
    found = [
        Evidence(kinds[p], p, measurements[p], float(e[0]), pvalue(e), float(e[0]) - best)
        for p, e in weighted.items()
    ]
    return {kind: pvalue(evidence) for kind, evidence in checks.items()}, found
