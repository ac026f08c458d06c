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
from ..text import capitalised, listing, number, p_digits
from .effects import EffectScale, interval_method, response_words, shown_effects
from .paper_table import PaperTable, Part, Row


def _part_name(fit: Fit, variable: Node, suffix: str) -> str:
    name = words(variable)
    if not suffix or (suffix == "TRUE" and fit.design.frame.is_factor(variable)):
        return name
    if not fit.design.frame.is_factor(variable):
        assert isinstance(variable, Call)
        x = bind(variable).get("x")
        return f"{words(x)}, curve {suffix}" if x else f"{name}, step {suffix}"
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


def _fixed(fit: Fit) -> Part:
    """Its title gives the scale, since the other parts share its column and are no ratios."""
    scale, terms = EffectScale.of(fit), dict(zip(fit.fixed, fit.design.fixed.terms, strict=True))
    rows = [
        effect_row(coefficient_words(fit, name, terms[name]), effect, scale)
        for name, effect in shown_effects(fit).items()
    ]
    return Part(fit.model.law.fixed_title + f" ({scale.name})" * bool(scale.base), rows)


def _own_part(fit: Fit) -> Iterator[Part]:
    if isinstance(fit, GeneralisedFit):
        zeros = fit.design.of_zeros
        terms = dict(zip(zeros.fixed.names, zeros.fixed.terms, strict=True)) if zeros else {}
        rows = [
            effect_row(coefficient_words(fit, name, terms.get(name, ())), effect, EffectScale())
            for name, effect in fit.family_effects.items()
        ]
        yield Part(fit.mode.family.part_title, rows)


def _group_words(name: str) -> str:
    return name.replace(":", " × ")


def _spread_name(fit: Fit, spread: Spread) -> str:
    blocks = [b for g in fit.design.groupings if g.name == spread.group for b in g.blocks]
    if not blocks:
        return "".join(["Residual SD", *(f" at {visit}" for visit in spread.terms)])
    terms = {name: term for b in blocks for name, term in zip(b.names, b.terms, strict=True)}
    names = [coefficient_words(fit, n, terms[n]) if terms[n] else "intercept" for n in spread.terms]
    group = "Row" if spread.group == ".row" else _group_words(spread.group)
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


def _share_figures(share: Effect) -> tuple[str, ...]:
    values = (share.estimate, share.lower, share.upper) if share.df else (share.estimate,)
    return tuple(f"{value:.2f}" for value in values)


def _stated_share(group: str, share: Effect) -> str:
    estimate, *limits = _share_figures(share)
    interval = f" (95% CI {' to '.join(limits)})" * bool(limits)
    return f"{estimate}{interval} for {_group_words(group)}"


def icc_sentence(fit: Fit) -> str:
    """Empty if the model has no ICC. One of several factors' shares need not be a correlation."""
    if not (each := fit.icc_by):
        return ""
    slopes = any(any(b.terms) for grouping in fit.design.groupings for b in grouping.blocks)
    link = fit.model.law.link
    terms = [
        *["adjusted for the fixed effects"] * any(fit.design.fixed.terms),
        *["averaged over the rows"] * slopes,
        *[f"on the {link} scale"] * (link != "identity"),
    ]
    what = "intraclass correlation" if len(each) == 1 else "share of the variance"
    how = f", {listing(terms)}," * bool(terms)
    return f"The {what} (ICC){how} was {listing(_stated_share(*item) for item in each.items())}."


def _size(fit: Fit) -> Iterator[Row]:
    yield Row("Observations", (str(fit.n_obs),))
    for grouping in (g for g in fit.design.groupings if not g.by_row):
        yield Row(f"Levels of {_group_words(grouping.name)}", (str(grouping.groups.count),))
    for group, share in fit.icc_by.items():
        own = f"Share of the variance (ICC): {_group_words(group)}"
        yield Row("ICC" if len(fit.icc_by) == 1 else own, _share_figures(share))
    yield from (Row(name, (f"{r2:.2f}",)) for name, r2 in shares(fit).items() if name != "ICC")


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
        if INTERCEPT in fit.fixed and not fit.design.outcome.labels:
            yield "The intercept is transformed back likewise, and is no ratio."
        yield "SDs are on the model’s own scale."
    if fit.icc_by:
        yield "An ICC’s interval is from the F distribution."


def model_table(fit: Fit) -> PaperTable:
    kind = "mixed" if fit.random else "repeated-measures"
    parts = [
        _fixed(fit),
        *_own_part(fit),
        Part("Random effects and errors" if fit.random else "Errors", list(_random(fit))),
        Part("Model", list(_size(fit))),
    ]
    return PaperTable(
        f"The {fit.model.law.title} {kind} model of {response_words(fit)}",
        ["Term", "Estimate", "p"],
        [part for part in parts if part.rows],
        list(_notes(fit)),
    )
