"""The file's columns that could be grouping factors, though the model does not use them."""

import math
from collections.abc import Iterable
from dataclasses import replace
from itertools import islice

import numpy as np

from .. import cutoffs
from ..arrays import Flags, Floats, Groups, Ints, correlation
from ..formula import Name, columns_of
from ..model.design import Design
from .columns import Crossing, Values, values_of

MAX_COLUMNS = 30


def _are_codes(label: Values, clusters: Ints) -> bool:
    """Whole numbers that are spaced as codes are, and as measures are not."""
    assert label.numbers is not None
    values = label.numbers[label.known]
    distinct = np.unique(values)
    span = np.ptp(distinct) + 1
    starts = distinct[0] == 0 or distinct[0] % 100 == 1
    counting = starts and len(distinct) >= cutoffs.CODES_IN_USE * span
    shared = Groups.of(values, clusters[label.known]).count >= 3 * len(distinct)
    scattered = span >= 10 * len(distinct) and (distinct % 5).any() and shared
    return bool(counting or scattered)


def _could_be_an_outcome(label: Values, clusters: Groups) -> bool:
    """A few categories that each cluster moves among in its own way."""
    crossing = Crossing.of(clusters, label.groups)
    nested = not crossing.varies or label.holds_constant(clusters.codes)
    return label.levels <= cutoffs.MAX_RATINGS and not (nested or crossing.designed)


def shares(label: Values, values: Floats, clusters: Groups) -> bool:
    """Whether whole levels have one value of a variable, and by more than chance."""
    if label.levels < cutoffs.SHARING_LEVELS or not label.holds_constant(values):
        return False
    given = Groups.of(*values)
    units = Groups.of(clusters.codes, label.groups.codes).first
    units = units[label.known[units]]
    chances = given.sizes[given.codes[units]] / len(given.codes)
    free = np.log(chances).sum() - Groups.of(label.groups.codes[units]).mean(np.log(chances)).sum()
    return bool(free < math.log(cutoffs.REAL_CHANCE))


def _stands_for_none(levels: Groups, design: Design) -> Flags:
    """The rows of a level that is a whole arm, as "none" is among one arm's therapists."""
    rows: Flags = levels.codes == levels.sizes.argmax()
    frame = design.frame
    for variable in (
        design.model.formula.fixed.variables if levels.count > cutoffs.SHARING_LEVELS else ()
    ):
        values = values_of(frame, variable)[0]
        if np.array_equal(values == values[rows.argmax()], rows):
            return rows
    return np.zeros(len(rows), dtype=bool)


def _extremes(groups: Groups, values: Floats) -> tuple[Floats, Floats]:
    lows, highs = np.full(groups.count, np.inf), np.full(groups.count, -np.inf)
    np.minimum.at(lows, groups.codes, values)
    np.maximum.at(highs, groups.codes, values)
    return lows, highs


def _are_bands_of(values: Floats, groups: Groups) -> bool:
    """Whether the levels cut the values' range into adjoining pieces, as real groups do not."""
    lows, highs = _extremes(groups, values)
    order = np.argsort(lows)
    gaps = lows[order][1:] - highs[order][:-1]
    exact = not (highs - lows).any()
    return bool((gaps >= 0).all() and (exact or gaps.sum() < 0.5 * np.ptp(values)))


def _made_from_response(label: Values, design: Design) -> bool:
    """A band of the response, of its change, or of a summary of each cluster's responses."""
    y, clusters = design.y, design.grouping(None).groups
    in_file_order = y[np.argsort(clusters.codes, kind="stable")]
    first, last = y[clusters.first], in_file_order[clusters.starts + clusters.sizes - 1]
    extremes = _extremes(clusters, y)
    by_cluster = np.array([clusters.mean(y), first, last, last - first, last / first, *extremes])
    change = y - clusters.expand(first)
    sources = [y, change, change / clusters.expand(first), *clusters.expand(by_cluster)]
    levels = Groups.of(label.groups.codes[label.known])
    if clusters.holds_constant(label.groups.codes) and label.levels > clusters.count / 2:
        sources = sources[:1]  # Levels of one cluster each are bands of any cluster's summary.
    return any(np.isfinite(v).all() and _are_bands_of(v[label.known], levels) for v in sources)


def _repeats_the_model(label: Values, design: Design) -> bool:
    """Another name for a grouping factor, for a predictor, or for the cells of the factors."""
    frame, formula = design.frame, design.model.formula
    if any(label.filled_by(g.groups).same_as(g.groups) for g in design.groupings):
        return True
    factors = [frame.levels(v).groups for v in formula.fixed.variables if frame.is_factor(v)]
    for node in map(Name, columns_of(frame.table, *formula.predictors)):
        is_factor = frame.is_factor(node)  # Labelling every value of a measure would be slow.
        groups = frame.levels(node).groups if is_factor else Groups.of(frame.numbers(node))
        if groups.count <= 2:
            factors.append(groups)
        elif groups.count <= cutoffs.MIRRORED_LEVELS and groups.same_as(label.groups):
            return True
    cells = Groups.of(*(factor.codes for factor in factors)) if factors else None
    return bool(cells and cells.holds_constant(label.groups.codes))


def _is_a_predictor_rescaled(label: Values, design: Design) -> bool:
    """As a baseline count is, beside its log."""
    ranks, variables = label.groups.codes.astype(float), design.model.formula.fixed.variables
    own = (values_of(design.frame, variable)[0] for variable in variables)
    return label.numbers is not None and any(
        label.holds_constant(x)
        and abs(correlation(ranks, Groups.of(x).codes.astype(float))) > 1 - 1e-9
        for x in own
    )


def _as_label(label: Values, design: Design) -> Values | None:
    clusters, known = design.grouping(None).groups, label.known
    sparse = known.mean() < 0.5 and not clusters.holds_constant(known * 1)
    if sparse or not label.whole or design.frame.table.column(label.name).kind == "date":
        return None
    if _is_a_predictor_rescaled(label, design):
        return None
    if known.all() and (absent := _stands_for_none(label.groups, design)).any():
        codes = np.where(absent, -1, label.groups.codes)
        label = replace(label, groups=Groups.of(codes), known=~absent)
    if not 2 <= label.levels <= label.known.sum() / 2 or _could_be_an_outcome(label, clusters):
        return None
    if label.numbers is not None and not _are_codes(label, clusters.codes):
        variables = (values_of(design.frame, v) for v in design.model.formula.fixed.variables)
        if not any(shares(label, values, clusters) for values in variables):
            return None
    return (
        None if _repeats_the_model(label, design) or _made_from_response(label, design) else label
    )


def labels_among(unused: Iterable[Values], design: Design) -> list[Values]:
    with np.errstate(all="ignore"):
        return list(islice(filter(None, (_as_label(x, design) for x in unused)), MAX_COLUMNS))
