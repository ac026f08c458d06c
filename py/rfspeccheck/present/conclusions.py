"""The conclusions, as a table, an interval plot and sentences."""

import math
from dataclasses import asdict
from typing import Any

from ..effects.results import Effect, FTest
from ..judge.conclusions import Conclusion, Conclusions
from ..text import listing, p_digits, paragraph, uncapitalised
from .blocks import TextTable
from .conclusion import STATUS_TEXTS, rows_text
from .effects import EffectScale, f_text, plain
from .figures import draw_intervals


def _cells(result: Effect | FTest | None, scale: EffectScale) -> list[str]:
    if result is None:
        return ["", ""]
    figures = scale.interval(result) if isinstance(result, Effect) else f_text(result)
    return [figures, p_digits(result.pvalue)]


def _label(conclusion: Conclusion[Any]) -> str:
    return conclusion.name + ", as a whole" * isinstance(conclusion.fitted, FTest)


def summary(conclusions: Conclusions) -> str:
    every = conclusions.every
    if not every:
        return "The model has no fixed effect to check."
    if len(conclusions.having("holds")) == len(every):
        return (
            f"{'The conclusion holds' if len(every) == 1 else 'The conclusions hold'} once checked."
        )
    clauses = {
        "changes": "The conclusion does not hold for {}.",
        "fragile": "The conclusion is borderline for {}.",
        "unchecked": "The conclusion cannot be checked for {}.",
        "moves": "The conclusion holds for {}, but the figures move.",
    }
    names = {status: [c.name for c in conclusions.having(status)] for status in clauses}
    if names["changes"]:  # Beside that, figures that merely move are left to the table.
        del names["moves"]
    return " ".join(clauses[key].format(listing(own, 3)) for key, own in names.items() if own)


def table(conclusions: Conclusions) -> TextTable:
    scale = EffectScale.of(conclusions.fit)
    rows = [
        [_label(c), *_cells(c.fitted, scale), *_cells(c.checked, scale), STATUS_TEXTS[c.status]]
        for c in conclusions.every
    ]
    heads = ["Effect", "As fitted", "p", "Checked", "p", "Conclusion"]
    return TextTable(f"Each {scale.name}{scale.event} with its 95% interval", heads, "<>>>><", rows)


def omission_tables(conclusions: Conclusions) -> list[TextTable]:
    """The checked results with and without each set of unusual rows."""
    scale, by_omission = EffectScale.of(conclusions.fit), dict[str, list[list[str]]]()
    for c in conclusions.every:
        for omission in (omission for omission in c.omissions if omission.grave):
            cells = [*_cells(c.reported, scale), *_cells(omission.result, scale)]
            by_omission.setdefault(rows_text(omission, c), []).append([_label(c), *cells])
    heads = ["Effect", "With", "p", "Without", "p"]
    return [
        TextTable(f"The checked results with and without {what}", heads, "<>>>>", rows)
        for what, rows in by_omission.items()
    ]


def bases(conclusions: Conclusions) -> list[str]:
    """How each was checked. Those that could not be say why in their own sentences."""
    names: dict[str, list[str]] = {}
    for conclusion in (c for c in conclusions.every if c.checked):
        names.setdefault(conclusion.basis, []).append(conclusion.name)
    if len(names) == 1:
        return [f"How they were checked: {uncapitalised(basis)}" for basis in names]
    return [f"For {listing(own, 4)}: {uncapitalised(b)}" for b, own in names.items()]


def _interval(effect: Effect | None, scale: EffectScale) -> dict[str, Any] | None:
    if effect is None or not effect.df or math.isinf(effect.se):
        return None
    shown = dict(zip(("estimate", "lower", "upper"), scale.shown(effect), strict=True))
    return {**shown, "text": scale.interval(effect), "effect": plain(effect)}


def record(conclusions: Conclusions) -> dict[str, Any]:
    """An interval's `effect` is on the model's own scale, even where a ratio is shown."""
    scale = EffectScale.of(conclusions.fit)

    return {
        "status": conclusions.status,
        "summary": conclusions.summary,
        "table": asdict(table(conclusions)),
        "rows": [
            c.to_dict()
            | {"fitted": _interval(c.fitted, scale), "checked": _interval(c.checked, scale)}
            for c in conclusions.values()
        ],
        "terms": [c.to_dict() for c in conclusions.terms.values()],
        "bases": bases(conclusions),
        "scale": scale.name,
        "reference": int(scale.base is not None),
    }


def text(conclusions: Conclusions) -> str:
    notable = [c.sentence for c in conclusions.every if c.status != "holds"]
    sentences = map(paragraph, [*notable, *bases(conclusions)])
    return "\n\n".join(["The conclusions", str(table(conclusions)), *sentences])


def plot(conclusions: Conclusions) -> Any:
    return draw_intervals(record(conclusions))
