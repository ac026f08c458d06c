"""The file's columns that could be grouping factors, though the model does not use them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from .. import cutoffs
from ..arrays import Flags, Floats, Groups, Ints
from ..fit.base import Fit
from ..formula import Name, columns_of
from ..model.design import Design
from ..table.column import Column
from .predictors import values_of

MAX_COLUMNS = 30
_LABEL_WORDS = re.compile(
    r"(id|code|no|nr|site|cent(er|re)|clinic|hospital|ward|practice|school|class|classroom|teacher"
    r"|item|word|stimulus|rater|observer|therapist|batch|plate|block|plot|litter|cage|pen|herd"
    r"|farm|family|household|village|region|county|country|team|cluster|group|lab|run|session)"
    r"(s|id|no|nr|num|code)?|[a-z]{2,}(?<!ac|ip|al|ov|lu|ro|gr|qu|ol)id"  # Not lipid or valid.
)


def words_of(name: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)]


def named_as_label(name: str) -> bool:
    return any(_LABEL_WORDS.fullmatch(word) for word in words_of(name))


@dataclass(frozen=True, eq=False)
class Label:
    """A column on a fit's rows. Those that lack it, outside `known`, form level 0 of `groups`.

    `numbers` are its values if it is numeric, since it may then be a measure after all.
    """

    name: str
    groups: Groups
    known: Flags
    numbers: Floats | None

    @property
    def gaps(self) -> int:
        return int((~self.known).sum())

    @property
    def levels(self) -> int:
        return self.groups.count - bool(self.gaps)

    def holds_constant(self, values: Floats | Ints) -> bool:
        same = values[..., self.groups.first][..., self.groups.codes] == values
        return bool(same[..., self.known].all())

    def filled_by(self, clusters: Groups) -> Groups:
        """With each cluster's unlabelled rows as a level of their own."""
        return Groups.of(self.groups.codes, clusters.codes * ~self.known)


def _are_codes(name: str, values: Floats, clusters: Ints) -> bool:
    """Whole numbers that are named as labels are, or are spaced as codes are and measures not."""
    distinct = np.unique(values)
    if (distinct % 1).any():
        return False
    span = np.ptp(distinct) + 1
    counting = (distinct[0] == 0 or distinct[0] % 100 == 1) and len(distinct) >= 0.9 * span
    shared = Groups.of(values, clusters).count >= 3 * len(distinct)
    scattered = span >= 10 * len(distinct) and (distinct % 5).any() and shared
    return bool(counting or scattered) or named_as_label(name)


def _stands_for_none(levels: Groups, design: Design) -> Flags:
    """The rows of a level that is a whole arm, as "none" is among one arm's therapists."""
    rows: Flags = levels.codes == levels.sizes.argmax()
    frame = design.frame
    for variable in (
        design.model.formula.fixed.variables if levels.count > cutoffs.NAMED_LEVELS else ()
    ):
        values = values_of(frame, variable)[0]
        if np.array_equal(values == values[rows.argmax()], rows):
            return rows
    return np.zeros(len(rows), dtype=bool)


def _read(column: Column, design: Design) -> Label | None:
    rows = design.frame.rows
    known = ~column.missing[rows]
    whole = design.grouping(None).groups
    if (
        column.kind == "date"
        or not known.any()
        or (known.mean() < 0.5 and not whole.holds_constant(known * 1))
    ):
        return None
    numbers = None if column.values is None else column.values[rows]
    clusters = whole.codes[known]
    if numbers is not None and not (
        np.isfinite(numbers[known]).all() and _are_codes(column.name, numbers[known], clusters)
    ):
        return None
    codes = column.spelled().codes[rows]
    if known.all() and (absent := _stands_for_none(Groups.of(codes), design)).any():
        codes, known = np.where(absent, -1, codes), ~absent
    label = Label(column.name, Groups.of(codes), known, numbers)
    return label if 2 <= label.levels <= known.sum() / 2 else None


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


def _made_from_response(label: Label, design: Design) -> bool:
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


def _repeats_the_model(label: Label, design: Design) -> bool:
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


def _candidates(design: Design) -> Iterator[Label]:
    table = design.frame.table
    used = columns_of(table, *design.model.variables)
    for name in (name for name in table if name not in used):
        label = _read(table.column(name), design)
        if label and not (_repeats_the_model(label, design) or _made_from_response(label, design)):
            yield label


def unused_labels(fit: Fit) -> list[Label]:
    with np.errstate(all="ignore"):
        return list(islice(_candidates(fit.design), MAX_COLUMNS))
