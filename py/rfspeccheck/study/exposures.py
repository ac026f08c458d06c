"""Which column is compared, against which control, and allowing for what."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from .. import cutoffs
from ..arrays import Groups, correlation
from ..names import suggests
from . import times
from .columns import Crossing, Values
from .pool import MOST_ANSWERS, Pool, as_numbers
from .units import is_balanced


def control_among(levels: Sequence[str]) -> str | None:
    controls = [level for level in levels if suggests("control", level)]
    return controls[0] if len(controls) == 1 else None


def guess_exposure(pool: Pool, clusters: Groups, time: Values | None) -> str | None:
    if pool.stated.exposure is not None:
        return pool.stated.exposure or None
    left = [c for c in pool.free if not (time and time.groups.holds_constant(c.groups.codes))]
    left = [c for c in left if c.numbers is not None or c.levels <= cutoffs.ARM_LEVELS]
    fixed = [c for c in left if clusters.holds_constant(c.groups.codes)]
    arms = [c for c in fixed if c.levels <= min(cutoffs.ARM_LEVELS, clusters.count / 2)]
    arms += [c for c in left if pool.is_planned(c, clusters, time)]
    varying = [c for c in left if c not in fixed and c not in arms]
    tests = {
        "it switches on as time goes by": [c for c in arms if pool.switches(c, clusters, time)],
        "it has few levels, and is named as a treatment": [
            c for c in left if suggests("exposure", c.name) and c.levels <= cutoffs.ARM_LEVELS
        ],
        "no other column could be compared": arms + varying or left,
    }
    for evidence, own in tests.items():
        if len(own) == 1:
            pool.guessed["exposure"] = evidence
            return own[0].name
    if offered := list(dict.fromkeys([*arms, *varying, *left]))[:MOST_ANSWERS]:
        answers: dict[str, Any] = {column.name: {"exposure": column.name} for column in offered}
        question = "Which column is the study about?"
        pool.ask("exposure", question, answers | {"None of them": {"exposure": False}})
    return None


def guess_covariates(
    pool: Pool, clusters: Groups, time: Values | None, exposure: str | None, response: Values
) -> tuple[str, ...]:
    """The other factors of a balanced design, and the response's baseline."""
    if pool.stated.covariates is not None:
        return pool.stated.covariates
    placed = [time.groups] if time else []
    placed += [pool.all[exposure].groups] if exposure else []
    found = []
    for column in (c for c in pool.free if c.levels <= cutoffs.ARM_LEVELS and not c.gaps):
        few = (own for own in placed if own.count <= cutoffs.ARM_LEVELS)
        beside = (clusters, *(own for own in few if not clusters.holds_constant(own.codes)))
        balanced = all(is_balanced(Crossing.of(own, column.groups)) for own in beside)
        if balanced and not any(own.holds_constant(column.groups.codes) for own in placed):
            found.append(column.name)
            placed.append(column.groups)
    if found:
        pool.guessed["covariates"] = "every cluster has each of its levels equally often"
    if not exposure or (time and time.name == exposure) or pool.stated.randomised is False:
        return tuple(found)
    alike = [c for c in pool.free if _could_be_baseline(pool, c, response, clusters, time)]
    named = [column.name for column in alike if suggests("baseline", column.name)]
    if named:
        pool.guessed["covariates"] = f"{named[0]} is named as a baseline"
    elif alike := [column for column in alike if _on_one_scale(column, response)]:
        answers = {"It is": [*found, alike[0].name], "It is not": found}
        question = f"Is {alike[0].name} the value of {response.name} before any treatment?"
        pool.ask("covariates", question, {k: {"covariates": v} for k, v in answers.items()})
    return (*named[:1], *found)


def _could_be_baseline(
    pool: Pool, column: Values, response: Values, clusters: Groups, time: Values | None
) -> bool:
    """One that is also the first visit's response would predict itself."""
    if not (column.numbers is not None or column.levels == response.levels):
        return False
    if time and not clusters.holds_constant(column.groups.codes):
        return False
    both = column.known & response.known
    x, y = as_numbers(column), as_numbers(response)
    if order := time and times.in_order(pool.frame, time):
        first = both & (order.codes == 0)
        if first.any() and np.mean(x[first] == y[first]) >= cutoffs.UNTIED_CLUSTERS:
            return False
    if suggests("baseline", column.name):
        return True  # The response may be the change from it.
    return both.sum() > 2 and abs(correlation(x[both], y[both])) > cutoffs.LIKE_BASELINE


def _on_one_scale(a: Values, b: Values) -> bool:
    """A change from a baseline has its spread but not its mean, and falls as it rises."""
    x, y = (as_numbers(column)[a.known & b.known] for column in (a, b))
    least, most = sorted([x.std(), y.std()])
    near = abs(x.mean() - y.mean()) < 2 * most or correlation(x, y) < 0
    return bool(near and most < 2 * least and a.whole == b.whole and b.levels > 2)
