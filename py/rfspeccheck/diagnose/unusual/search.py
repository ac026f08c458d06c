"""The search for unusual data, which sets gross values aside before it looks further."""

from dataclasses import dataclass, replace

import numpy as np

from ...arrays import Floats, Ints
from ...errors import InputError
from ...fit.base import Fit
from ...fit.fitting import fit_model
from ...fit.generalised.fit import GeneralisedFit
from ...layout.layout import take_sample
from ...result import Result
from ...settings import Settings
from ...text import counted, listing, number
from .clusters import OddCluster, in_other_units, standing_apart
from .counts import gross_counts, least_scores
from .rows import GrossValue, gross_predictors, gross_responses, residual_scores
from .standing import normal_reach, robust_sd

_NAMED = 20


@dataclass(frozen=True, repr=False, eq=False)
class Unusual(Result):
    """`clean` is the model without the gross rows and clusters, or else the fit itself.

    `tails` are the further rows whose residuals lie beyond the reach of normal errors, the
    farthest first.
    """

    presenter = "unusual"

    fit: Fit
    clean: Fit
    values: list[GrossValue]
    odd_clusters: list[OddCluster]
    tails: Ints
    of_response: bool
    seed: int

    @property
    def rows(self) -> list[int]:
        """Those with a gross value, counting the data's rows from 0."""
        return sorted({value.row for value in self.values})

    @property
    def clusters(self) -> list[str]:
        """The labels of those that are gross or that stand apart."""
        return [cluster.label for cluster in self.odd_clusters]

    @property
    def gross_clusters(self) -> list[OddCluster]:
        return [cluster for cluster in self.odd_clusters if cluster.gross]

    @property
    def apart(self) -> list[OddCluster]:
        return [cluster for cluster in self.odd_clusters if not cluster.gross]

    @property
    def is_gross(self) -> bool:
        return bool(self.values or self.gross_clusters)

    def _sentence(self, gross: GrossValue) -> str:
        table = self.fit.design.frame.table
        place = table.place(gross.row, gross.variable if gross.variable in table else None)
        low, high = (number(end, 3) for end in gross.usual)
        return (
            f"In {place}, {gross.variable} is {number(gross.value)}, where the rest of the data "
            f"puts it between {low} and {high}."
        )

    @property
    def sentences(self) -> list[str]:
        """One for each gross cluster, and for the first gross values."""
        clusters = [f"{cluster.name} {cluster.how}." for cluster in self.gross_clusters]
        return [*clusters, *map(self._sentence, self.values[:_NAMED])]

    @property
    def set_aside(self) -> str:
        """The gross rows and clusters, as the object of a sentence."""
        rows, table = self.rows, self.fit.design.frame.table
        names = [cluster.name for cluster in self.gross_clusters]
        if rows:
            many = f"the {counted(len(rows), 'row')} with a gross value"
            names.insert(0, table.place(rows[0]) if len(rows) == 1 else many)
        return listing(names, 4)


def without(fit: Fit, rows: list[int], clusters: list[OddCluster]) -> Fit | None:
    """The same model on the remaining rows, unless they cannot support it."""
    model = fit.model
    named = [cluster for cluster in clusters if ":" not in cluster.factor]
    others = [row for cluster in clusters if cluster not in named for row in cluster.rows.tolist()]
    model = replace(
        model,
        leave_out_rows=tuple(sorted({*model.leave_out_rows, *rows, *others})),
        leave_out_clusters=(*model.leave_out_clusters, *(f"{c.factor}={c.label}" for c in named)),
    )
    try:
        refit = fit_model(model, fit.design.frame.table, fit)
    except InputError:
        return None
    return refit if refit.converged else None


def _set_aside(found: Unusual, values: list[GrossValue], clusters: list[OddCluster]) -> Unusual:
    gross = [cluster for cluster in clusters if cluster.gross]
    clean = without(found.clean, [v.row for v in values], gross) if values or gross else None
    return replace(
        found,
        clean=clean or found.clean,
        values=sorted([*found.values, *values], key=lambda value: value.row),
        odd_clusters=[*found.odd_clusters, *clusters],
    )


def _standing_apart(fit: Fit, settings: Settings) -> list[OddCluster]:
    sample = take_sample(fit, replace(settings, effects=()))
    groupings = sample.fit.design.groupings
    return [odd for g in groupings for odd in standing_apart(sample.fit, g, sample.time)]


def _in_counts(found: Unusual, fit: GeneralisedFit, settings: Settings) -> Unusual:
    """One yes or no is never far out, however unlikely: leaving it out would bias the effects."""
    found = _set_aside(found, gross_counts(fit), [])
    found = _set_aside(found, [], _standing_apart(found.clean, settings))
    if fit.design.outcome.is_yes_no or not isinstance(found.clean, GeneralisedFit):
        return found
    sizes = least_scores(found.clean)
    # Overdispersion is the screen's to find, so far means far beyond the other rows' spread.
    spread = max(1, robust_sd(found.clean.residuals("quantile", settings.seed)))
    return _with_tails(found, sizes / spread)


def _with_tails(found: Unusual, sizes: Floats) -> Unusual:
    far = np.argsort(-sizes)[: (sizes > normal_reach(len(sizes), 0.01)).sum()]
    return replace(found, tails=found.clean.rows[far])


def find_unusual(fit: Fit, settings: Settings, in_response: bool = True) -> Unusual:
    """A linear model leaves far residuals of counts by nature, so they turn off `in_response`."""
    found = Unusual(fit, fit, [], [], np.empty(0, dtype=np.intp), in_response, settings.seed)
    normal = in_response and not fit.model.generalised
    widest_first = sorted(fit.design.groupings, key=lambda grouping: grouping.groups.count)
    by_factor = (in_other_units(fit, grouping) for grouping in widest_first if normal)
    slips = next(filter(None, by_factor), [])
    found = _set_aside(found, gross_predictors(fit), slips)
    if isinstance(found.clean, GeneralisedFit):
        return _in_counts(found, found.clean, settings)
    if not in_response:
        return found
    found = _set_aside(found, gross_responses(found.clean), [])
    clusters, named = _standing_apart(found.clean, settings), {c.name for c in slips}
    found = _set_aside(found, [], [c for c in clusters if c.name not in named])
    return _with_tails(found, np.abs(residual_scores(found.clean)[0]))
