"""A fitted model, and what can be asked of it."""

import math
from abc import abstractmethod
from dataclasses import dataclass, field

import numpy as np

from ..arrays import Floats, Ints
from ..effects.inference import Inference
from ..model.design import Design
from ..model.repeated import VisitCovariance
from ..model.spec import Model
from ..result import Result
from ..solver.state import State
from ..solver.system import Cholesky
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
    def cautious(self) -> "Fit":
        """This fit, with tests that allow for few levels of a factor, as a linear one's do."""
        return self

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


def components_of(design: Design, system: Cholesky, sigma: float) -> list[Component]:
    components = []
    for grouping, root in zip(design.groupings, system.roots, strict=True):
        for block in grouping.blocks:
            own = sigma * np.linalg.solve(block.unscale, root[block.span, block.span])
            sd = np.linalg.norm(own, axis=1)
            unit = own / np.where(sd > 0, sd, 1)[:, None]
            corr = np.clip(unit @ unit.T, -1, 1)
            np.fill_diagonal(corr, 1)
            levels, names = grouping.groups.count, list(block.names)
            components.append(Component(grouping.name, levels, names, sd.tolist(), corr.tolist()))
    return sorted(components, key=lambda component: -component.levels)
