"""The fitted means over the data, for the predictors of one question."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from .. import cutoffs
from ..arrays import Flags, Floats, Groups
from ..effects.asking import Asker
from ..effects.marginal import Scale
from ..effects.means import held_at, levels_of
from ..effects.predictors import Predictor
from ..effects.reference import Place
from ..effects.results import Effect
from ..fit.base import Fit
from ..formula import Name
from .effects import EffectScale, response_words

_MOST_SERIES, _MOST_LEVELS, _MOST_POINTS = 6, 60, 900
_ALONG, _BANDS = 13, 12
_MOST_AVERAGED_ROWS = 10_000  # Beyond it, averaging over the clusters would delay the answer.


@dataclass(frozen=True)
class Series:
    """`points` are the data, and each of `means` is x, the mean and its limits."""

    label: str
    points: list[list[float]]
    means: list[list[float]]


@dataclass(frozen=True)
class MeansFigure:
    """Level i of `x_levels` is at x = i. They are `joined` by lines if they are times."""

    caption: str
    x_label: str
    y_label: str
    x_levels: list[str] | None
    joined: bool
    series: list[Series] = field(default_factory=list)


def _axes(asker: Asker, names: Sequence[str]) -> tuple[Predictor, Predictor | None] | None:
    """Time or a number goes along the axis, and a factor of few levels makes the lines."""
    drawable = [p for p in asker.predictors if p.column or 0 < len(p.levels) <= _MOST_LEVELS]
    drawable = [p for p in drawable if p.column or p.levels[0].rows is not None]
    own = [p for name in names for p in drawable if p.name == name] or drawable[:1]
    linked = [p for term in asker.terms if own and own[0] in term for p in term if p in drawable]
    chosen = list(dict.fromkeys([*own, *linked, *filter(asker.is_time, drawable)]))[:2]
    if not chosen:
        return None
    x, *rest = sorted(chosen, key=lambda p: (not asker.is_time(p), bool(p.levels), -len(p.levels)))
    if rest and 0 < len(rest[0].levels) <= _MOST_SERIES:
        return x, rest[0]
    return chosen[0], None


def _along(fit: Fit, x: Predictor) -> tuple[Floats, list[tuple[float, Place]], list[str] | None]:
    """Each row's x, the places at which to predict, and the levels' labels."""
    if x.levels:
        places = x.levels if x.column else levels_of(fit.cells, x.variables[0], by_visit=True)
        codes = np.argmax([np.asarray(place.rows) for place in places], axis=0).astype(float)
        return codes, list(enumerate(places)), [place.label for place in places]
    values = fit.design.frame.numbers(Name(x.name))
    grid = np.linspace(values.min(), values.max(), _ALONG).tolist()
    origin = values.min() * (fit.design.frame.table.column(x.name).kind == "date")
    return values - origin, [(at - origin, held_at(fit.cells, x.name, at)) for at in grid], None


def _observed(fit: Fit) -> Floats:
    """On the scale of the means, and so at the mean offset."""
    design, base = fit.design, EffectScale.of(fit).base
    if not fit.model.generalised:
        y = design.y - design.offset + design.offset.mean()
        return np.asarray(base**y if base else y)
    if design.trials is not None:
        return design.y / design.trials
    return np.asarray(design.y * np.exp(design.offset).mean() / np.exp(design.offset))


def _points(fit: Fit, x: Floats, rows: Flags, step: int) -> list[list[float]]:
    """Rows of 0 and 1 would show nothing, so they are averaged in bands of x."""
    x, y = x[rows], _observed(fit)[rows]
    if fit.design.outcome.is_yes_no:
        edges = np.quantile(x, np.linspace(0, 1, _BANDS + 1)[1:-1])
        bands = Groups.of(x if len(np.unique(x)) <= _MOST_LEVELS / 3 else np.searchsorted(edges, x))
        x, y, step = bands.mean(x), bands.mean(y), 1
    order = np.argsort(y)[::-step]
    return list(np.column_stack([x, y])[order].tolist())


def scale_of(fit: Fit) -> Scale:
    if not fit.model.generalised:
        return "link"
    return "population" if fit.n_obs <= _MOST_AVERAGED_ROWS else "response"


def widest(effects: list[Effect]) -> Effect:
    """Of the model's own interval and any robust one that has enough df."""
    usable = [effects[0], *(e for e in effects[1:] if e.df >= cutoffs.ROBUST_DF)]
    return max(usable, key=lambda effect: effect.upper - effect.lower)


def _caption(fit: Fit, asker: Asker, shown: list[Predictor], scale: Scale, robust: bool) -> str:
    what = "probability" if fit.design.trials is not None else "mean"
    by = " and ".join(predictor.name for predictor in shown)
    where = {"link": "", "response": " in a typical cluster", "population": " over all clusters"}
    points = "observed shares" if fit.design.trials is not None else "the data"
    points += ", at the mean offset" * bool(fit.model.formula.offsets)
    others = ", averaged over the other predictors" * (len(asker.predictors) > len(shown))
    wider = ", the wider of the model’s and the cluster-robust" * robust
    return (
        f"The fitted {what} of {response_words(fit)} by {by}{where[scale]}{others}, with 95% "
        f"intervals{wider}. Faint points are {points}."
    )


def means_figure(fit: Fit, asker: Asker, names: Sequence[str]) -> MeansFigure | None:
    """`names` are the question's predictors. None if the model has none that can be drawn."""
    if (axes := _axes(asker, names)) is None:
        return None
    (x, by), shown = axes, EffectScale.of_means(fit)
    values, places, levels = _along(fit, x)
    scale = scale_of(fit)
    series, robust = [], False
    for group in by.levels if by else [None]:
        rows = np.ones(fit.n_obs, dtype=bool) if group is None else np.asarray(group.rows)
        low, high = values[rows].min(), values[rows].max()
        slack, means = 0 if levels else np.ptp(values) / (_ALONG - 1), []
        for at, place in places:
            if low - slack <= at <= high + slack:
                spot = [[place, *filter(None, [group])]]
                ways = [False, True] if fit.can_be_robust else [False]
                if effects := fit.cautious.mean_at(asker.grid, spot, scale, ways):
                    robust |= any(e.df >= cutoffs.ROBUST_DF for e in effects[1:])
                    means.append([at, *shown.shown(widest(effects))])
        points = _points(fit, values, rows, fit.n_obs // _MOST_POINTS + 1)
        series.append(Series(group.text if group else "", points, means))
    days = x.column and fit.design.frame.table.column(x.name).kind == "date" and not levels
    share = "Probability of " * (fit.design.trials is not None)
    return MeansFigure(
        _caption(fit, asker, [x, *filter(None, [by])], scale, robust),
        x.name + " (days from the first)" * bool(days),
        share + response_words(fit),
        levels,
        not levels or asker.is_time(x),
        series,
    )
