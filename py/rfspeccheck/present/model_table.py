"""The fitted model as a paper's table."""

import math
from collections.abc import Iterator

from ..effects.predictors import words
from ..effects.reference import Place
from ..effects.results import Effect
from ..fit.base import Fit
from ..fit.generalised.fit import GeneralisedFit
from ..fit.variances import Spread
from ..formula import INTERCEPT, Call, Node, Term, spell
from ..formula.coding import is_ordered
from ..formula.functions import bind
from ..text import capitalised, number, p_digits
from .effects import EffectScale, interval_method, response_words, shown_effects
from .paper_table import PaperTable, Part, Row


def _part_name(fit: Fit, variable: Node, suffix: str) -> str:
    name = words(variable)
    if not suffix or (suffix == "TRUE" and fit.design.frame.is_factor(variable)):
        return name
    if not fit.design.frame.is_factor(variable):
        assert isinstance(variable, Call)
        return f"{words(bind(variable)['x'])}, curve {suffix}"
    if is_ordered(variable) or fit.model.coding.contrasts == "sum":
        return f"{name}, contrast {suffix.lstrip('.^')}"
    return Place(name, suffix).text


def coefficient_words(fit: Fit, name: str, term: Term) -> str:
    """R's name for a coefficient is each variable followed by its level, with colons between."""
    parts, rest = [], name
    for variable, following in zip(term, [*term[1:], None], strict=False):
        rest = rest.removeprefix(spell(variable))
        end = rest.find(f":{spell(following)}") if following else len(rest)
        parts.append(_part_name(fit, variable, rest[:end]))
        rest = rest[end + 1 :]
    return " × ".join(parts) or ("Intercept" if name == INTERCEPT else name)


def effect_row(label: str, effect: Effect, scale: EffectScale, *more: str) -> Row:
    figures = tuple(scale.figures(effect))
    if not math.isfinite(effect.se):
        figures = (scale.interval(effect) if effect.df else number(scale.shown(effect)[0], 3),)
    return Row(label, figures, (p_digits(effect.pvalue) if effect.df else "", *more))


def _fixed(fit: Fit) -> Iterator[Row]:
    scale = EffectScale.of(fit)
    terms = dict(zip(fit.fixed, fit.design.fixed.terms, strict=True))
    for name, effect in shown_effects(fit).items():
        yield effect_row(coefficient_words(fit, name, terms[name]), effect, scale)


def _own_part(fit: Fit) -> Iterator[Part]:
    if isinstance(fit, GeneralisedFit):
        rows = [effect_row(name, e, EffectScale()) for name, e in fit.family_effects.items()]
        yield Part(fit.mode.family.part_title, rows)


def _spread_name(fit: Fit, spread: Spread) -> str:
    blocks = [b for g in fit.design.groupings if g.name == spread.group for b in g.blocks]
    if not blocks:
        return "".join(["Residual SD", *(f" at {visit}" for visit in spread.terms)])
    terms = {name: term for b in blocks for name, term in zip(b.names, b.terms, strict=True)}
    names = [coefficient_words(fit, n, terms[n]) if terms[n] else "intercept" for n in spread.terms]
    group = "Row" if spread.group == ".row" else spread.group.replace(":", " × ")
    return f"{group}: {'SD' if spread.is_sd else 'correlation'} of {' and '.join(names)}"


def _random(fit: Fit) -> Iterator[Row]:
    for spread, interval in fit.spreads.items():
        values = [v for v in vars(interval).values() if math.isfinite(v)]
        size = max(interval.estimate if len(values) > 1 else fit.sigma, 1e-12)
        decimals = min(max(0, 2 - math.floor(math.log10(size))), 12) if spread.is_sd else 2
        yield Row(_spread_name(fit, spread), tuple(f"{value:z.{decimals}f}" for value in values))
    if fit.phi is not None:
        yield Row("Serial correlation at a lag of 1", (f"{fit.phi:.2f}",))
    for name, value in (fit.variance_parameters or {}).items():
        yield Row(f"Variance function: {name}", (number(value, 3),))
    for name, value in fit.family_parameters.items():
        yield Row(capitalised(name), (number(value, 3),))


def shares(fit: Fit) -> dict[str, float]:
    """Those of the ICC and the two R² that mean something for this model."""
    found = {} if fit.icc is None else {"ICC": fit.icc}
    if (r2 := fit.r2) and any(fit.design.fixed.terms):
        found["Marginal R²"] = r2.marginal
        found |= {"Conditional R²": r2.conditional} if fit.random else {}
    return found


def _size(fit: Fit) -> Iterator[Row]:
    yield Row("Observations", (str(fit.n_obs),))
    for grouping in (g for g in fit.design.groupings if not g.by_row):
        yield Row(f"Levels of {grouping.name.replace(':', ' × ')}", (str(grouping.groups.count),))
    yield from (Row(name, (f"{value:.2f}",)) for name, value in shares(fit).items())


def _notes(fit: Fit) -> Iterator[str]:
    yield f"Intervals are as fitted, by {interval_method(fit)}."
    if fit.model.coding.contrasts == "sum":
        yield "Factors have sum contrasts."
    elif first := [
        Place(words(variable), levels.labels[0]).text
        for variable, levels in fit.cells.factors.items()
        if levels.labels[0] != "FALSE" and not is_ordered(variable)
    ]:
        yield f"Reference level{'s' * (len(first) > 1)}: {', '.join(first)}."
    if any(len(term) > 1 for term in fit.design.fixed.terms):
        yield "The parts of an interaction are given where its other columns are zero."
    if EffectScale.of(fit).base:
        yield "The intercept is transformed back likewise, and SDs are on the model’s own scale."


def model_table(fit: Fit) -> PaperTable:
    kind = "mixed" if fit.random else "repeated-measures"
    parts = [
        Part("Fixed effects", list(_fixed(fit))),
        *_own_part(fit),
        Part("Random effects and errors" if fit.random else "Errors", list(_random(fit))),
        Part("Model", list(_size(fit))),
    ]
    return PaperTable(
        f"The {fit.model.law.title} {kind} model of {response_words(fit)}",
        ["Term", capitalised(EffectScale.of(fit).name), "p"],
        [part for part in parts if part.rows],
        list(_notes(fit)),
    )
