"""Is the response on a scale that suits a linear model with normal errors?"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Floats, correlation
from ..effects.change import changes_between
from ..effects.questions import Targets
from ..fit.base import Fit
from ..formula import Name, label, spell
from ..result import Result
from ..text import percent
from ..variants import edits
from ..variants.edits import Candidate
from ..variants.repairs import Refitter, Repair, preferred

_EVIDENT = 3  # A z-score, of the skew or of the spread's growth with the mean.
_LEAST_GAIN = 10  # In BIC.
_MATERIAL_GAIN = 0.1  # In BIC for each row.
_LOG_IS_CLOSE = 0.5  # Of another transform's gain. The log is the easiest to interpret.
_PILED_UP = 0.15
_MAX_RATINGS = 11

# Each has its formula, its function and the log of its derivative. All of them keep the order.
_TRANSFORMS: dict[str, tuple[str, Callable[[Floats], Floats], Callable[[Floats], Floats]]] = {
    "log": ("log({})", np.log, lambda y: -np.log(y)),
    "square root": ("sqrt({})", np.sqrt, lambda y: -np.log(4 * y) / 2),
    "reciprocal": ("I(-1/{})", lambda y: -1 / y, lambda y: -2 * np.log(y)),
}


@dataclass(frozen=True)
class ResponseKind:
    """`name` is "binary", "count", "bounded" or "floor". A linear model is unfit for a `family`."""

    name: str
    description: str
    advice: str
    family: str | None = None


def skewness(values: Floats) -> float:
    return float(np.mean(((values - values.mean()) / (values.std() or 1)) ** 3))


def _count(name: str, y: Floats) -> ResponseKind | None:
    skew, median = skewness(y), float(np.median(y))
    low = median <= 5 and skew > 0.3
    if (y % 1).any() or not 0 <= y.min() <= 2 or not (low or skew > 1.5):
        return None
    if y.min() >= 1 and y.max() <= 10 and skew < 1.5:  # A rating scale, more likely.
        return None
    family = "negative_binomial" if y.var() > 2 * y.mean() else "poisson"
    return ResponseKind(
        "count",
        f"{name} looks like a count: whole numbers from {y.min():g}, skewed to the right, with a "
        f"median of {median:g}",
        f"Fit a {'Poisson' if family == 'poisson' else 'negative binomial'} mixed model.",
        family,
    )


def kind_of(fit: Fit) -> ResponseKind | None:
    """None for a response that could well be continuous, or that has a family of its own."""
    y, name = fit.design.y, label(fit.model.formula.response)
    values, counts = np.unique(y, return_counts=True)
    if fit.model.generalised:
        return None
    if len(values) == 2:
        return ResponseKind(
            "binary",
            f"{name} is a yes/no response: it is always {values[0]:g} or {values[1]:g}",
            "Fit a logistic (binomial) mixed model.",
            "binomial",
        )
    if count := _count(name, y):
        return count
    if len(values) <= min(_MAX_RATINGS, len(y) / 5):
        return ResponseKind(
            "bounded",
            f"{name} takes only {len(values)} values, from {values[0]:g} to {values[-1]:g}",
            "If it is a rating, an ordinal mixed model (ordinal::clmm in R) suits it better.",
        )
    for end, where in ((0, "floor"), (-1, "ceiling")):
        if counts[end] >= max(5, _PILED_UP * len(y)):
            return ResponseKind(
                "floor",
                f"{name} has a {where}: {percent(counts[end] / len(y))} of its values are "
                f"{values[end]:g}",
                "A censored (Tobit) or two-part mixed model suits it better.",
            )
    for top in (1, 100):
        near_ends = float(np.mean(np.minimum(y, top - y) < 0.05 * top))
        if values[0] >= 0 and 0.8 * top < values[-1] <= top and near_ends >= _PILED_UP:
            return ResponseKind(
                "bounded",
                f"{name} lies between 0 and {top}, with {percent(near_ends)} of it near those ends",
                "If it is a share of trials, fit a binomial model to cbind(successes, failures). "
                "Otherwise consider its logit, or a beta model.",
            )
    return None


@dataclass(frozen=True, repr=False, eq=False)
class ResponseScale(Result):
    """`transforms` are those that clearly lower the BIC, and `repair` is the one to prefer."""

    presenter = "response_scale"

    kind: ResponseKind | None
    skew: float = 0.0
    spread_grows: bool = False
    transforms: tuple[Repair, ...] = ()
    material: bool = False

    @property
    def family(self) -> str | None:
        """The family that the response needs, if a linear model is wrong for it."""
        return self.kind.family if self.kind else None

    @property
    def repair(self) -> Repair | None:
        best = preferred(self.transforms)
        plain = (r for r in self.transforms if not r.candidate.roughness)
        return next(
            (r for r in plain if best and r.delta_bic < _LOG_IS_CLOSE * best.delta_bic), best
        )

    @property
    def description(self) -> str:
        signs = [f"are skewed to the right (skewness {self.skew:.1f})"] * (self.skew >= 0.3)
        signs += ["spread more where the fitted value is higher"] * self.spread_grows
        return f"The residuals {' and '.join(signs or ['are slightly skewed'])}"


def _candidates(fit: Fit) -> list[Candidate]:
    """The log, and another transform if it promises more with the variances held."""
    y, view, response = fit.design.y, fit.view, spell(fit.model.formula.response)
    jacobians = {name: float(slope(y).sum()) for name, (_, _, slope) in _TRANSFORMS.items()}
    squares = view.project(view.whiten(np.array([f(y) for _, f, _ in _TRANSFORMS.values()]))) ** 2
    promise = 2 * np.array(list(jacobians.values())) - len(y) * np.log(squares.sum(axis=1))
    models = [fit.model, *([edits.without_variance(fit.model)] if fit.model.variance else [])]
    return [
        Candidate(
            edits.with_response(model, _TRANSFORMS[name][0].format(response)),
            f"Model the {name} of the response{', with one variance' * (model is not fit.model)}",
            roughness=name != "log",
            log_jacobian=jacobians[name],
        )
        for name in dict.fromkeys(["log", list(_TRANSFORMS)[int(promise.argmax())]])
        for model in models
    ]


def assess_scale(refitter: Refitter, targets: Targets) -> ResponseScale:
    fit = refitter.fit
    kind, formula, n = kind_of(fit), fit.model.formula, fit.n_obs
    plain = isinstance(formula.response, Name) and not formula.offsets and fit.design.y.min() > 0
    if not plain or fit.model.generalised or (kind and kind.family):
        return ResponseScale(kind)
    residuals = fit.residuals("normalized")
    skew = skewness(residuals)
    grows = correlation(np.abs(residuals), fit.fitted()) * math.sqrt(n) > _EVIDENT
    if not (grows or skew * math.sqrt(n / 6) > _EVIDENT):
        return ResponseScale(kind, skew)
    tried = [a for a in map(refitter.attempt, _candidates(fit)) if isinstance(a, Repair)]
    sound = (r for r in refitter.with_sound_forms(tried) if r.helps)
    scale = ResponseScale(kind, skew, grows, tuple(r for r in sound if r.delta_bic < -_LEAST_GAIN))
    if (repair := scale.repair) is None:
        return scale
    turned = any(c.overturns for c in changes_between(targets.on(refitter.baseline), repair.fit))
    return replace(scale, material=turned or -repair.delta_bic >= _MATERIAL_GAIN * n)
