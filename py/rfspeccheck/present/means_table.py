"""A factor's marginal means, slopes and pairwise differences, as a paper's table."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from ..effects.asking import Asker
from ..effects.predictors import Predictor
from ..effects.results import Effect
from ..errors import InputError
from ..fit.base import Fit
from .effects import EffectScale, response_words
from .means_figure import scale_of, widest
from .model_table import effect_row
from .paper_table import PaperTable, Part

_MOST_MEANS, _MOST_PAIRS = 60, 30


def _rows(
    fit: Fit, ask: Callable[..., dict[str, Effect]], *given: Any, **more: Any
) -> dict[str, Effect]:
    own = ask(*given, **more)
    robust = ask(*given, robust=True, **more) if fit.can_be_robust else own
    return {label: widest([effect, robust[label]]) for label, effect in own.items()}


def _parts(fit: Fit, factor: Predictor, other: Predictor | None) -> Iterator[Part]:
    by = other.name if other and 0 < len(other.levels) * len(factor.levels) <= _MOST_MEANS else None
    scale, count = scale_of(fit), len(factor.levels)
    shown = EffectScale.of_means(fit)
    chance = fit.design.trials is not None

    def part(title: str, effects: dict[str, Effect], how: EffectScale, tested: bool = True) -> Part:
        rows = (effect_row(label, effect, how) for label, effect in effects.items())
        return Part(title, [row if tested else replace(row, rest=()) for row in rows])

    where = f" at each {by}" if by else ""
    means = _rows(fit, fit.cautious.means, factor.name, by, scale=scale)
    kind = "Probability" if chance else "Geometric mean" if shown.base else "Mean"
    yield part(f"{kind} for each {factor.name}{where}", means, shown, tested=False)
    if len(means) * (count - 1) / 2 <= _MOST_PAIRS:
        pairs = _rows(
            fit, fit.cautious.compare, factor.name, by, pairs="all", adjust="tukey", scale=scale
        )
        kind = (
            "Differences in probability"
            if chance
            else "Ratios, of the later level to the earlier"
            if shown.base
            else "Differences"
        )
        yield part(kind + ", with Tukey’s adjustment" * (count > 2), pairs, shown)
    if other and other.column and other.slope:
        slopes, how = _rows(fit, fit.cautious.slopes, other.name, factor.name), EffectScale.of(fit)
        kind = f"The {how.name}" if how.base else "The change"
        at = ", at its mean" * (other.slope[0].curved or other.slope[0].unit == "doubling")
        yield part(f"{kind} for each unit of {other.name}{at}, by {factor.name}", slopes, how)


def means_table(fit: Fit, asker: Asker, names: Sequence[str]) -> PaperTable | None:
    """Of the first factor among these predictors, or else the model's, if it has one."""
    named = [p for name in names for p in asker.predictors if p.name == name] + asker.predictors
    if not (factor := next((p for p in named if 0 < len(p.levels) <= _MOST_MEANS), None)):
        return None
    others = (p for p in named if p is not factor)
    other = next((p for p in others if any({p, factor} <= set(t) for t in asker.terms)), None)
    try:
        parts = list(_parts(fit, factor, other))
    except InputError:  # The data cannot estimate them, as when cells are empty.
        return None
    held = {
        "link": "Other factors are averaged with equal weights, and numbers held at their means.",
        "response": "These are for a typical cluster, with numbers held at their means.",
        "population": "These are averaged over the clusters, and over the rows’ other values.",
    }
    errors = "Each interval is the wider of the model’s and, with enough clusters, the robust one."
    notes = [f"From the model {fit.formula}.", held[scale_of(fit)], *[errors] * fit.can_be_robust]
    caption = f"Estimated means of {response_words(fit)} by {factor.name}"
    return PaperTable(caption, [factor.name, "Estimate", *["p"] * (len(parts) > 1)], parts, notes)
