"""A linear model's conclusions, checked on the model that suits a rating, a floor or a ceiling."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any, cast

import numpy as np

from ..effects.change import Test
from ..effects.questions import Question
from ..effects.results import Effect
from ..fit.base import Fit
from ..fit.generalised.fit import GeneralisedFit
from .basis import Basis, Obstacle, Recast
from .conclusions import Conclusion, Conclusions, Omission, OnDemand

_STEP = 1e-4


def _points_a_unit(fit: Fit) -> float:
    """What a unit of the latent score is worth in the response's own units.

    A censored model has those already. For a rating it is the average slope of the expected one.
    """
    if not (isinstance(fit, GeneralisedFit) and fit.design.outcome.labels):
        return 1.0
    return float(np.mean(fit.mode.family.mean(fit.mode.eta + _STEP) - fit.fitted()) / _STEP)


def _scaled(result: Test, unit: float) -> Test:
    if not isinstance(result, Effect):
        return result
    parts = ("estimate", "se", "lower", "upper")
    return replace(result, **{name: unit * getattr(result, name) for name in parts})


def _no_narrower(result: Test, fitted: Test) -> Test:
    """Checking never adds confidence."""
    if isinstance(result, Effect) and result.upper - result.lower < fitted.upper - fitted.lower:
        return Effect.of(result.estimate, fitted.se, fitted.df)
    return result


def _carried(question: Question, own: Conclusion[Any], fit: Fit) -> Conclusion[Any]:
    fitted, unit = cast(Any, question.ask(question.fit)), _points_a_unit(fit)
    linear: Conclusion[Any] = Conclusion(question, fitted, None, own.how)
    if not isinstance(own.how, Basis):
        return replace(linear, how=replace(own.how, family=fit.model.family))
    by_scale = linear.between(fitted, _scaled(own.fitted, unit))
    checked = _no_narrower(_scaled(own.checked, unit), fitted)  # type: ignore[type-var]
    omissions = tuple(
        Omission(o.omitted, linear.between(checked, _no_narrower(_scaled(o.result, unit), fitted)))
        for o in own.omissions
    )
    return replace(
        linear,
        checked=checked,
        how=replace(own.how, recast=Recast(by_scale.overturns, unit != 1)),
        real=own.real or by_scale.overturns or by_scale.shifts,
        split=own.split and replace(own.split, between=_scaled(own.split.between, unit)),
        turns=own.turns,
        omissions=omissions,
    )


def carried_back(questions: Iterable[Question], suited: Conclusions, linear: Fit) -> Conclusions:
    """The two models have the same fixed effects, and so the same questions."""
    answers = {(own.name, own.question.whole): own for own in suited.every}
    found = [
        _carried(q, own, suited.fit)
        if (own := answers.get((q.name, q.whole)))
        else Conclusion(q, cast(Any, q.ask(linear)), None, Obstacle("response"))
        for q in questions
    ]
    effects, terms = (
        OnDemand(
            {c.name: c for c in found if c.question.whole == whole},
            partial(_on_demand, suited.terms if whole else suited.effects, suited.fit, linear),
        )
        for whole in (False, True)
    )
    return Conclusions(linear, effects, terms)


def _on_demand(
    suited: Mapping[str, Conclusion[Any]], fit: Fit, linear: Fit, name: str
) -> Conclusion[Any]:
    return _carried(replace(suited[name].question, fit=linear), suited[name], fit)
