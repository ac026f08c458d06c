"""A fitted model, and what can be asked of it."""

import math
from abc import abstractmethod
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from ..arrays import Floats, Ints
from ..effects.inference import Inference
from ..effects.results import Effect
from ..model.design import Design
from ..model.repeated import VisitCovariance
from ..model.spec import Model
from ..result import Result
from ..solver.state import State
from ..solver.view import LinearView
from .variances import Component, Interval, RSquared, Spread, random_variances


@dataclass(frozen=True)
class Convergence:
    converged: bool
    evaluations: int
    reason: str


@dataclass(frozen=True, repr=False, eq=False)
class Fit(Result, Inference):
    """A fitted mixed model of any family. Printing it gives the summary.

    `state` is its linear system, or that of the linear model which it resembles.
    """

    presenter = "summary"

    loglik: float
    sigma: float
    fixed: dict[str, float]
    se: dict[str, float]
    random: list[Component]
    n_parameters: int
    singular: bool
    convergence: Convergence
    design: Design = field(repr=False)
    state: State = field(repr=False)
    phi: float | None = field(default=None, kw_only=True)
    visit_covariance: VisitCovariance | None = field(default=None, kw_only=True)
    variance_parameters: dict[str, float] | None = field(default=None, kw_only=True)

    @property
    def model(self) -> Model:
        return self.design.model

    @property
    def formula(self) -> str:
        return self.model.text

    @property
    def reml(self) -> bool:
        return self.model.reml

    @property
    def converged(self) -> bool:
        return self.convergence.converged

    @property
    def rows(self) -> Ints:
        """The 0-based positions of the rows used, which is also the order of the residuals."""
        return self.design.frame.rows.copy()

    @property
    def n_obs(self) -> int:
        return len(self.design.y)

    @property
    def dropped(self) -> list[str]:
        """The fixed-effect columns left out as aliased."""
        return list(self.design.fixed.aliased)

    @property
    def aic(self) -> float:
        return -2 * self.loglik + 2 * self.n_parameters

    @property
    def bic(self) -> float:
        return -2 * self.loglik + self.n_parameters * math.log(self.n_obs)

    @property
    def notes(self) -> list[str]:
        return self.design.notes() + _advice(self)

    @property
    def family_parameters(self) -> dict[str, float]:
        return {}

    @property
    def family_effects(self) -> dict[str, Effect]:
        return {}

    @property
    def theta(self) -> float | None:
        """The negative binomial's, whose variance is μ + μ²/θ."""
        return self.family_parameters.get("theta")

    @property
    @abstractmethod
    def view(self) -> LinearView: ...

    @property
    @abstractmethod
    def own_deviations(self) -> Floats:
        """How far each response is from the fixed effects' value, judged by no other row."""

    @property
    @abstractmethod
    def row_scores(self) -> Floats:
        """The slope of the log-likelihood by each row's predictor, in units of the view."""

    @abstractmethod
    def fitted(self) -> Floats: ...

    @abstractmethod
    def residuals(self, kind: str = "conditional", seed: int = 1) -> Floats: ...

    @abstractmethod
    def respond(
        self, shifts: Floats, errors: Floats, rng: "np.random.Generator", order: Ints
    ) -> Floats:
        """A new response, about the fixed effects plus `shifts`. Both are in units of the view.

        A family with no separate `errors` draws its own, and deals them in this `order`.
        """

    @property
    @abstractmethod
    def _error_variance(self) -> float | None:
        """On the linear predictor's scale, if the family has one there."""

    @property
    @abstractmethod
    def spreads(self) -> dict[Spread, Interval]:
        """The random effects' SDs and correlations, and the errors' SDs, with Wald intervals."""

    @property
    def variance_intervals(self) -> dict[str, Interval]:
        """The same by their labels, such as "Subject: SD Days"."""
        return {spread.label: interval for spread, interval in self.spreads.items()}

    @property
    def icc(self) -> float | None:
        """The clusters' share of the variance that the fixed effects leave: the adjusted ICC."""
        between, own = random_variances(self.design, self.state.system, self.state.sigma)
        error = self._error_variance
        return between / (between + own + error) if self.random and error is not None else None

    @property
    def r2(self) -> RSquared | None:
        """Nakagawa's, with Johnson's extension to random slopes."""
        if (error := self._error_variance) is None:
            return None
        between, own = random_variances(self.design, self.state.system, self.state.sigma)
        fixed = float(np.var(self.state.fixed_mean - self.design.offset, ddof=1))
        total = fixed + between + own + error
        return RSquared(fixed / total, (fixed + between) / total)

    @property
    def steepness(self) -> float:
        """How fast the population's mean rises with the linear predictor: its log, for that link."""
        return 1.0

    @property
    def cautious(self) -> "Fit":
        """This fit, with tests that allow for few levels of a factor, as a linear one's do."""
        return self

    @property
    def can_integrate(self) -> bool:
        """Whether quadrature applies, so that its likelihood need not be Laplace's."""
        return False

    @property
    def separated(self) -> Ints:
        """The rows whose responses the fixed effects predict exactly."""
        return self.rows[:0]

    @property
    def needs_quadrature(self) -> bool:
        """Whether Laplace's approximation would leave it in `doubt`."""
        return False

    @property
    def profiles(self) -> Literal["none", "some", "all"]:
        """Which of its intervals are from the likelihood ratio."""
        return "none"

    def is_profiled(self, weights: Floats) -> bool:
        """Whether these sums of the coefficients need the likelihood ratio, as under separation."""
        return False

    @property
    def doubt(self) -> str | None:
        """Why no interval from this fit can be trusted, if that is so."""
        return None


def convergence_advice(fit: Fit) -> str:
    if fit.design.visits:
        return (
            "Look for a visit with few rows, or one that a predictor repeats, as the baseline may. "
            "Leave that visit out, or try a covariance with fewer parameters."
        )
    return "Try fewer random slopes or a simpler error structure, and look for extreme values."


def _advice(fit: Fit) -> list[str]:
    notes = []
    if not fit.converged:
        notes.append(
            f"The fit did not converge: {fit.convergence.reason}. Do not rely on its estimates. "
            + convergence_advice(fit)
        )
    if fit.singular:
        notes.append(
            "The fit is singular: a random-effect variance is zero, or effects are perfectly "
            "correlated. The data cannot support so rich a random part. Consider dropping a "
            "term, or the correlations with ||."
        )
    return notes
