"""The search for the maximum of the Laplace likelihood, and the curvature there."""

from dataclasses import replace

import numpy as np

from ...arrays import Floats
from ...solver.likelihood import Parameters
from ...solver.optimise import Minimum, minimise
from ...solver.search import off_boundary, settle_boundary
from ...solver.system import ColumnPlaces
from .laplace import Laplace, factorise

_UNIT = 10  # In standard errors: the longest step that the fixed effects take at once.
_ROUGH_STEPS = 3
_DIFFERENCE = 1e-4
_FLAT = 1e-4  # A direction with less curvature than this is not identified, and is held fixed.


def _place_fixed(laplace: Laplace, point: Floats, eta: Floats | None) -> None:
    """Start the fixed effects near their joint mode with the random ones, and whiten them there."""
    design, family = laplace.design, laplace.family(point)
    places, roots = ColumnPlaces(design), laplace.layout.roots(point)
    steps, eta = (_ROUGH_STEPS, family.rough_predictor(design.y)) if eta is None else (1, eta)
    for _ in range(steps):
        score, weights = family.score_and_weight(design.y, eta)
        system = factorise(places, weights, roots)
        whitener = system.products.whitener
        working = whitener.whiten(eta - design.offset) + whitener.colour(score)
        solution = system.solve(working[None])
        eta = eta + (whitener.colour(working - solution.residuals[0]) + design.offset - eta).clip(
            -3, 3
        )
    laplace.origin, laplace.frame = solution.fixed[0], _UNIT * system.fixed_covariance_root.T


def _slopes_of_gradient(laplace: Laplace, point: Floats, count: int) -> Floats:
    """The Hessian's first rows."""
    mode = laplace.at(point)
    steps = np.eye(len(point))[:count] * _DIFFERENCE
    steps[laplace.n_variances :] /= _UNIT
    rows = np.array([(laplace.at(point + h).gradient - mode.gradient) / h.max() for h in steps])
    laplace.last = mode
    return rows


def _descend(laplace: Laplace, start: Floats) -> Minimum:
    count = laplace.n_variances
    curvature = np.full(len(start), 2.0 * _UNIT**2)
    # The curvature that the clusters would give if each showed its effects fairly well.
    levels = [g.groups.count for g in laplace.design.groupings]
    sizes = [cells.shape[1] for cells in laplace.layout.cells]
    typical = np.append(
        np.repeat(levels, sizes), [len(laplace.design.y) / 2] * len(laplace.own_start)
    )
    curvature[:count] = 4 * typical
    best = minimise(laplace, start, lambda point, _: (laplace.at(point).gradient, curvature))
    return settle_boundary(laplace, laplace.diagonal, best)


def find_optimum(laplace: Laplace, known: Parameters, eta: Floats | None) -> Minimum:
    """`known` holds a related fit's variance parameters, and `eta` its linear predictor."""
    point = np.zeros(laplace.n_variances + len(laplace.origin))
    point[laplace.own] = laplace.own_start
    point[laplace.diagonal] = 0.3 if known else 0.5
    for key, span in laplace.parts.items():
        if key in known and len(known[key]) == span.stop - span.start:
            point[span] = known[key]
    point = off_boundary(laplace.diagonal, point)
    _place_fixed(laplace, point, eta)
    best = _descend(laplace, point)
    if laplace.n_variances > 1 and not best.point[laplace.diagonal].all():
        # With several parameters the boundary can hold a local optimum, so try leaving it.
        again = _descend(laplace, off_boundary(laplace.diagonal, best.point))
        best = again if again.value < best.value - 1e-4 else best
    return best


def covariance_at(laplace: Laplace, best: Minimum) -> tuple[Floats, Minimum]:
    """Of all the parameters, from the observed information; and the minimum, judged by it."""
    rows, count = _slopes_of_gradient(laplace, best.point, len(best.point)), laplace.n_variances
    information = (rows + rows.T) / 4
    fixed = np.linalg.inv(information[count:, count:])
    follow = -fixed @ information[count:, :count]
    profiled = information[:count, :count] + information[:count, count:] @ follow
    curvatures, axes = np.linalg.eigh(profiled)
    known = curvatures > _FLAT
    errors = np.vstack([np.eye(count), follow]) @ (axes[:, known] / np.sqrt(curvatures[known]))
    covariance = errors @ errors.T
    covariance[count:, count:] += fixed
    gradient = laplace.at(best.point).gradient
    sound = np.linalg.eigvalsh(fixed).min(initial=1) > 0 and gradient @ covariance @ gradient < 0.02
    if best.converged and not sound:
        best = replace(best, converged=False, reason="the search stopped short of a maximum")
    return covariance, best
