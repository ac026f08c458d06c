"""The estimates that follow from a model's variance parameters."""

import math

import numpy as np

from ..model.design import Design
from ..solver.likelihood import Likelihood
from ..solver.optimise import Minimum
from ..solver.state import State
from ..solver.system import Cholesky
from .base import Component, Convergence, Fit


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


def fit_at(likelihood: Likelihood, minimum: Minimum) -> Fit:
    """Read every estimate off the system at these variance parameters."""
    design, unit = likelihood.design, likelihood.unit
    system, parameters = likelihood.factorise(minimum.point), likelihood.split(minimum.point)
    solution = system.solve(system.products.columns[-1:])
    sigma = unit * math.sqrt(system.sum_of_squares / likelihood.degrees_of_freedom)
    on_basis = likelihood.least_squares + unit * solution.fixed[0]
    unscale = design.fixed.unscale
    se = sigma * np.linalg.norm(unscale @ system.fixed_covariance_root.T, axis=1)
    serial, variance = design.serial, design.variance
    spread = parameters.get(design.model.variance, np.empty(0))
    baseline = variance.baseline(spread) if variance else 1
    reported = sigma * baseline * math.sqrt(likelihood.typical_weight)
    visits = design.visits
    return Fit(
        loglik=-(minimum.value + likelihood.constant) / 2,
        sigma=reported,
        fixed=dict(zip(design.fixed.names, (unscale @ on_basis).tolist(), strict=True)),
        se=dict(zip(design.fixed.names, se.tolist(), strict=True)),
        random=components_of(design, system, sigma),
        phi=serial.phi(parameters[design.model.correlation][0]) if serial else None,
        visit_covariance=visits.estimate(parameters[visits.spec], reported) if visits else None,
        variance_parameters=variance.named(spread) if variance else None,
        n_parameters=len(se) + likelihood.size + 1,
        singular=bool(np.abs(minimum.point[likelihood.diagonal]).min(initial=1) < 1e-4),
        convergence=Convergence(bool(minimum.converged), likelihood.evaluations, minimum.reason),
        design=design,
        state=State(
            system,
            parameters,
            sigma,
            unit * solution.residuals[0],
            on_basis @ design.fixed.basis + design.offset,
            minimum.point,
            on_basis,
        ),
    )
