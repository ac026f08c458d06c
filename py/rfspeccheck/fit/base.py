"""A fitted model, and what can be asked of it."""

import math
from dataclasses import dataclass, field

from ..arrays import Floats, Ints
from ..effects.inference import LinearInference
from ..errors import InputError
from ..model.design import Design
from ..model.repeated import VisitCovariance
from ..model.spec import Model
from ..result import Result
from ..solver.state import State
from ..solver.view import LinearView


@dataclass(frozen=True)
class Component:
    """The standard deviations and correlations of one random-effect term."""

    group: str
    levels: int
    terms: list[str]
    sd: list[float]
    corr: list[list[float]]


@dataclass(frozen=True)
class Convergence:
    converged: bool
    evaluations: int
    reason: str


@dataclass(frozen=True, repr=False, eq=False)
class Fit(Result, LinearInference):
    """A fitted linear mixed model. Printing it gives the summary."""

    presenter = "summary"

    loglik: float
    sigma: float
    fixed: dict[str, float]
    se: dict[str, float]
    random: list[Component]
    phi: float | None
    visit_covariance: VisitCovariance | None
    variance_parameters: dict[str, float] | None
    n_parameters: int
    singular: bool
    convergence: Convergence
    design: Design = field(repr=False)
    state: State = field(repr=False)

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
    def view(self) -> LinearView:
        state = self.state
        return LinearView(self.design, state.system, state.sigma, state.fixed_mean)

    @property
    def cautious(self) -> "Fit":
        """This fit, with tests that allow for few levels of a factor, as a linear one's do."""
        return self

    def residuals(self, kind: str = "conditional", seed: int = 1) -> Floats:
        """y - Xβ - Zb, or those made independent with unit variance (nlme's "normalized").

        Only a generalised fit's quantile residuals use the `seed`.
        """
        state = self.state
        if kind == "conditional":
            return state.system.products.whitener.colour(state.whitened.copy())
        if kind == "normalized":
            return state.whitened / state.sigma
        raise InputError(f'kind must be "conditional" or "normalized", not {kind!r}.')

    @property
    def doubt(self) -> str | None:
        """Why no interval from this fit can be trusted, if that is so."""
        return None

    @property
    def own_deviations(self) -> Floats:
        """How far each response is from the fixed effects' value, judged by no other row."""
        return self.view.deviations

    def fitted(self) -> Floats:
        """Xβ + Zb, with any offset."""
        return self.design.y - self.residuals()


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
