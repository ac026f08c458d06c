"""An effect in figures and words, as a ratio where the model is on a log scale."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ..effects.predictors import words
from ..effects.results import Effect, FTest
from ..fit.base import Fit
from ..formula import INTERCEPT, Call, label
from ..formula.functions import bind
from ..model.outcome import is_pair
from ..text import number, p_digits, p_value, percent
from .blocks import TextTable

_LOGS = {"log": math.e, "log2": 2.0, "log10": 10.0}


def interval_method(fit: Fit) -> str:
    """That of the intervals as fitted."""
    if not fit.model.generalised:
        return "Satterthwaite’s degrees of freedom"
    return {
        "none": "Wald’s method",
        "some": "Wald’s method, or the likelihood ratio for an effect that separation touches",
        "all": "the likelihood ratio",
    }[fit.profiles]


@dataclass(frozen=True)
class EffectScale:
    """With a `base`, effects are shown as that base to their power."""

    name: str = "estimate"
    base: float | None = None
    event: str = ""  # Of a yes/no response, such as " for improved = 2".

    @classmethod
    def of(cls, fit: Fit) -> "EffectScale":
        if fit.model.law.ratio:
            event, response = fit.design.outcome.event, label(fit.model.formula.response)
            return cls(fit.model.law.ratio, math.e, f" for {response} = {event}" if event else "")
        match fit.model.formula.response:
            case Call(function=function, arguments=(_,)) if function in _LOGS:
                return cls("ratio", _LOGS[function])
        return cls()

    @classmethod
    def of_means(cls, fit: Fit) -> "EffectScale":
        """A generalised fit gives its means on the response's own scale already."""
        return cls() if fit.model.generalised else cls.of(fit)

    def shown(self, effect: Effect) -> tuple[float, ...]:
        """The estimate and its limits."""
        values = effect.estimate, effect.lower, effect.upper
        if self.base is None:
            return values
        return tuple(
            v if v == math.inf else math.exp(min(v * math.log(self.base), 700)) for v in values
        )

    def figures(self, effect: Effect) -> list[str]:
        """All three with the decimals that show the interval's width to about two digits."""
        values = self.shown(effect)
        width = values[2] - values[1]
        if not 1e-5 < width < 1e6 or (self.base and values[2] > 100 * values[1]):
            return [number(value, 3) for value in values]
        decimals = max(0, 2 - math.floor(math.log10(2 * width)))
        return [f"{value:z.{decimals}f}" for value in values]

    def _bound(self, effect: Effect) -> str:
        """Of an effect that separation leaves with no finite estimate."""
        _, lower, upper = self.figures(effect)
        if math.isfinite(effect.lower):
            return f"at least {lower}"
        return f"at most {upper}" if math.isfinite(effect.upper) else "any size"

    def interval(self, effect: Effect) -> str:
        if math.isinf(effect.se):
            return self._bound(effect)
        return "{} ({} to {})".format(*self.figures(effect))

    def stated(self, effect: Effect) -> tuple[str, str]:
        """The estimate, and then its interval and p-value, as a paper gives them."""
        if math.isinf(effect.se):
            return self._bound(effect), f"one-sided 97.5% bound, {p_value(effect.pvalue)}"
        estimate, lower, upper = self.figures(effect)
        return estimate, f"95% CI {lower} to {upper}, {p_value(effect.pvalue)}"

    def bracketed(self, effect: Effect) -> str:
        return "{} ({})".format(*self.stated(effect))

    def told(self, result: Effect | FTest) -> str:
        """Any result, as the object of a sentence."""
        if isinstance(result, Effect):
            return self.in_prose(result)
        return f"{f_text(result)}, {p_value(result.pvalue)}"

    def cells(self, result: Effect | FTest | None) -> list[str]:
        """Its figures and its p-value, for a table."""
        if result is None:
            return ["", ""]
        figures = self.interval(result) if isinstance(result, Effect) else f_text(result)
        return [figures, p_digits(result.pvalue)]

    def in_prose(self, effect: Effect) -> str:
        label = f"{'an' if self.name[0] == 'o' else 'a'} {self.name} of " if self.base else ""
        return label + self.bracketed(effect)

    def change(self, effect: Effect) -> str:
        share = self.shown(effect)[0] - 1
        return (
            f"{'+' * (share > 0)}{percent(share)}"
            if share < 100 and math.isfinite(effect.se)
            else ""
        )


def response_words(fit: Fit) -> str:
    """What the effects are of, once any logarithm has been undone."""
    response, event = fit.model.formula.response, fit.design.outcome.event
    if isinstance(response, Call) and (is_pair(response) or response.function in _LOGS):
        undone = is_pair(response) or (len(response.arguments) == 1 and not fit.model.generalised)
        response = next(iter(bind(response).values())) if undone else response
    plain = event is None or (event, fit.design.outcome.other) in (("TRUE", "FALSE"), ("1", "0"))
    return words(response) + f" = {event}" * (not plain)


def f_text(test: FTest) -> str:
    if math.isinf(test.df2):
        return f"χ²({test.df1}) = {number(test.f * test.df1, 3)}"
    df2 = f"{test.df2:.1f}".removesuffix(".0") if test.df2 < 1e6 else "∞"
    return f"F({test.df1}, {df2}) = {number(test.f, 3)}"


def finite(values: Mapping[str, float]) -> dict[str, float | None]:
    """JSON has no infinity and no NaN."""
    return {key: value if math.isfinite(value) else None for key, value in values.items()}


def plain(result: Effect | FTest | None) -> dict[str, Any] | None:
    return None if result is None else finite(vars(result))


def shown_effects(fit: Fit) -> dict[str, Effect]:
    """An ordinal model's intercept is only its first threshold."""
    hidden = INTERCEPT if fit.design.outcome.labels else None
    return {name: effect for name, effect in fit.effects().items() if name != hidden}


def coefficient_table(fit: Fit, caption: str) -> TextTable:
    scale, rows = EffectScale.of(fit), []
    for name, effect in shown_effects(fit).items():
        rows.append([name, EffectScale().interval(effect), p_digits(effect.pvalue)])
        if scale.base:
            rows[-1] += [scale.interval(effect), scale.change(effect) * (name != INTERCEPT)]
    heads = [
        "",
        "Estimate (95% CI)",
        "p",
        *([scale.name.capitalize(), "Change"] * bool(scale.base)),
    ]
    return TextTable(caption, heads, "<" + ">" * (len(heads) - 1), rows)
