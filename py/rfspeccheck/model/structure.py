"""Correlation structures and variance functions, each as a function of its parameters."""

import numpy as np

from ..arrays import Floats
from ..errors import InputError
from ..formula import Frame, label, spell
from .grouping import Grouping, cluster_labels
from .spec import Correlation, Variance
from .visits import visit_times
from .whitening import Markov, Series

MAX_VARIANCE_GROUPS = 30


def refuse_ties(
    spec: Correlation, frame: Frame, cluster: Grouping, series: Series, time: Floats
) -> None:
    for row in series.ties(time)[:1]:
        first, second = map(frame.table.place, frame.rows[[series.previous[row], row]].tolist())
        which = cluster_labels(frame, cluster.columns, cluster.groups)[cluster.groups.codes[row]]
        times = frame.levels(spec.time)
        raise InputError(
            f"{cluster.name} {which} has tied times: {label(spec.time)} is "
            f"{times.labels[times.groups.codes[row]]} twice ({first}; {second}). A correlation "
            "structure needs distinct times inside each cluster. Remove the duplicate, or add the "
            "inner grouping factor."
        )


def refuse_fractions(spec: Correlation, time: Floats) -> None:
    if spec.kind == "ar1" and (fractions := time[time != np.round(time)]).size:
        name = spell(spec.time)
        raise InputError(
            f"ar1({name}) needs whole-number times, but {label(spec.time)} has "
            f"{fractions[0]:g}. Use ar1(order({name})) to go by the order of the visits, or "
            f"car1({name}) to go by the time between them."
        )


class SerialStructure:
    """Correlation phi^lag between a cluster's rows, with one unbounded parameter."""

    def __init__(self, spec: Correlation, frame: Frame, cluster: Grouping) -> None:
        if spec.kind == "car1":
            time = frame.numbers(spec.time)
        else:
            time = visit_times(frame, spec.time, need_order=True)
        self.series = Series.of(cluster.groups, time)
        refuse_fractions(spec, time)
        refuse_ties(spec, frame, cluster, self.series, time)
        self._later = np.flatnonzero(self.series.position)
        lags = (time - time[self.series.previous])[self._later]
        if spec.kind == "order":
            lags = np.ones_like(lags)
        self._lags, self._lag_of_row = np.unique(lags, return_inverse=True)
        self._typical = float(np.median(lags))
        # With even lags alone, phi = 0 is a stationary point and the sign is not identified.
        self._signed = spec.kind != "car1" and bool((self._lags % 2 == 1).any())

    def starts(self) -> list[float]:
        """Weak and strong correlation compete with the random effects, so both are tried."""
        targets = np.array([0.3, 0.85])
        if not self._signed:
            return [float(u) for u in np.log(-np.log(targets))]
        weak, strong = map(float, np.arctanh(targets ** (1 / self._typical)))
        return [weak, strong] if self._typical == 1 else [weak, strong, -weak]

    def _at_lags(self, parameter: float, lags: Floats) -> Floats:
        if self._signed:
            return float(np.tanh(np.clip(parameter, -14, 14))) ** lags
        rate = float(np.exp(np.clip(parameter, -16, 30)))
        return np.exp(-np.maximum(rate * lags / self._typical, 1e-12))

    def phi(self, parameter: float) -> float:
        return float(self._at_lags(parameter, np.ones(1))[0])

    def neighbours(self, parameter: float) -> float:
        """The correlation at the median lag, which stays readable whatever the unit of time."""
        lag = self._lags[np.searchsorted(self._lags, self._typical)]
        return float(self._at_lags(parameter, np.array([lag]))[0])

    def mixing(self, parameter: float) -> Markov:
        rho = np.zeros(len(self.series.order))
        rho[self._later] = self._at_lags(parameter, self._lags)[self._lag_of_row]
        return Markov(rho, self.series)


class VarianceStructure:
    """The log of the errors' SD is linear in `features`, which are centred for conditioning."""

    def __init__(self, spec: Variance, frame: Frame, fitted: Floats | None = None) -> None:
        self._spec = spec
        if spec.kind == "ident":
            raw = self._indicators(frame)
        else:
            raw = (frame.numbers(spec.by) if fitted is None else fitted)[None]
            self._names: tuple[str, ...] = ("expon" if spec.kind == "exp" else "power",)
        if spec.kind == "power":
            if fitted is not None and fitted.min() <= 0 <= fitted.max():
                raise InputError(
                    f"{spec.spell()} would give no spread where the fitted value is 0, and these "
                    f"run from {fitted.min():.3g} to {fitted.max():.3g}. Use exp({spell(spec.by)})."
                )
            if not raw.all():
                raise InputError(
                    f"{spec.spell()} is undefined where {label(spec.by)} is 0. "
                    f"Use exp({spell(spec.by)}) or power({spell(spec.by)} + 1)."
                )
            raw = np.log(np.abs(raw))
        if not raw.size or not np.ptp(raw):
            raise InputError(
                f"{label(spec.by)} does not vary, so the variance cannot depend on it."
            )
        self._centre, self._spread = raw.mean(axis=1), raw.std(axis=1)
        self.features = (raw - self._centre[:, None]) / self._spread[:, None]
        self.size = len(raw)

    def _indicators(self, frame: Frame) -> Floats:
        levels = frame.levels(self._spec.by)
        if levels.groups.count > MAX_VARIANCE_GROUPS:
            raise InputError(
                f"{self._spec.spell()} has {levels.groups.count:,} groups; the limit is "
                f"{MAX_VARIANCE_GROUPS}. For a numeric variable use exp() or power()."
            )
        self._names = levels.labels
        indicators: Floats = np.eye(levels.groups.count)[1:, levels.groups.codes]
        return indicators

    def scale(self, parameters: Floats) -> Floats:
        scale: Floats = np.exp((parameters @ self.features).clip(-30, 30))
        return scale

    def baseline(self, parameters: Floats) -> float:
        """`scale` where nlme puts sigma: at x = 0, at |x| = 1, or in the first group."""
        return float(np.exp(np.clip(-parameters @ (self._centre / self._spread), -700, 700)))

    def named(self, parameters: Floats) -> dict[str, float]:
        values = parameters / self._spread
        if self._spec.kind == "ident":
            values = np.exp([0, *values])
        return dict(zip(self._names, values.tolist(), strict=True))
