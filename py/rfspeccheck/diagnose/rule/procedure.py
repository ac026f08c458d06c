"""The published procedure: observed R², its within-cluster permutation null, and the guard."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ... import cutoffs
from ...arrays import Floats
from ...errors import InputError
from ...settings import Settings
from ...steps import Progress, Steps
from .residuals import Residuals
from .result import UPPER, VERDICTS, RuleResult, is_flagged

_OBSERVED, _NULL, _GUARD = range(3)  # Separate random streams of one seed.
_DRAWS_FOR_PROVISIONAL = 10


def _reorderings(x: Floats, ids: tuple[int, ...], seed: int) -> Iterator[Floats]:
    rng = np.random.default_rng([seed, _GUARD])
    for _ in range(cutoffs.GUARD_FORESTS):
        reordered = x.copy()
        for i in ids:
            reordered[i] = rng.permutation(int(x[i].max()))[x[i].astype(int) - 1]
        yield reordered


def provisional_flag(observed: float, null: Floats, reordered: Floats, tau: float) -> bool | None:
    """The verdict, if it is the same wherever the null's percentile could plausibly end up."""
    low, high = -math.inf, math.inf
    if len(null) >= _DRAWS_FOR_PROVISIONAL:
        # The percentile lies about 2 SD above the mean; the margin allows for skew and few draws.
        centre, spread = float(null.mean()), float(null.std(ddof=1))
        low, high = centre, centre + spread * (4 + 40 / len(null))
    verdicts = {is_flagged(observed, upper, reordered, tau) for upper in (low, high)}
    return verdicts.pop() if len(verdicts) == 1 else None


def _cannot_flag(observed: float, null: Floats, total: int) -> bool:
    """Whether enough draws reach `observed` that the percentile must, whatever the others are."""
    return bool((null >= observed).sum() >= total - math.floor(UPPER * (total - 1)))


class _Problem:
    def __init__(self, residuals: Residuals, settings: Settings) -> None:
        order = residuals.canonical_order()
        self.x, self.y = residuals.x[:, order], residuals.values[order]
        self.starts = np.append(residuals.groups.starts, len(order))
        self.ids, self.seed, self.grower = residuals.ids, settings.seed, settings.grower

    def guard(self, progress: Progress) -> Steps[Floats]:
        orders = _reorderings(self.x, self.ids, self.seed) if self.ids else ()
        return (yield from self.grower.variants(orders, self.y, (self.seed, _GUARD), progress))


def observe(residuals: Residuals, settings: Settings) -> Steps[RuleResult]:
    """The one forest on the residuals as they are. The result has no draws yet."""
    problem = _Problem(residuals, settings)
    yield Progress("forest")
    forest = yield from problem.grower.explain(
        problem.x, problem.y, (problem.seed, _OBSERVED), Progress("forest")
    )
    if not math.isfinite(forest.r2):
        raise InputError("No row was ever out of bag, so there is no R². Use more trees.")
    yield Progress("observed", details={"observed": forest.r2, "threshold": settings.threshold})
    return RuleResult(
        observed=forest.r2,
        null=np.empty(0),
        reordered=np.empty(0),
        importance=dict(zip(residuals.names, forest.importance.tolist(), strict=True)),
        cluster=residuals.cluster,
        n_obs=len(problem.y),
        residual_kind=residuals.kind,
        notes=residuals.notes,
        settings=settings,
        pending=True,
    )


def permute(residuals: Residuals, begun: RuleResult) -> Steps[RuleResult]:
    """The guard and the null for a result of `observe`."""
    settings, observed, tau = begun.settings, begun.observed, begun.threshold
    problem = _Problem(residuals, settings)
    reordered: Floats | None = None

    def watch(null: Floats) -> Progress:
        flag = None if reordered is None else provisional_flag(observed, null, reordered, tau)
        details = {
            "observed": observed,
            "null": null.tolist(),
            "reordered": [] if reordered is None else reordered.tolist(),
            "upper": float(np.quantile(null, UPPER)) if len(null) else None,
            "threshold": tau,
            "provisional": None if flag is None else VERDICTS[flag],
        }
        return Progress("permute", len(null), settings.B, details)

    # The guard comes first, and for any R² that some threshold could flag, so that neither a
    # provisional verdict nor one at another threshold is ever given without it.
    yield (start := watch(np.empty(0)))
    reordered = (yield from problem.guard(start)) if observed > 0 else np.empty(0)
    null = yield from problem.grower.permuted(
        problem.x, problem.y, problem.starts, settings.B, (problem.seed, _NULL), watch
    )
    return replace(begun, null=null, reordered=reordered, pending=False)


def published_rule(residuals: Residuals, settings: Settings) -> Steps[RuleResult]:
    return (yield from permute(residuals, (yield from observe(residuals, settings))))


def verdict_alone(residuals: Residuals, settings: Settings) -> Steps[bool]:
    """What `published_rule` would decide, growing only the forests that the verdict needs."""
    problem, quiet = _Problem(residuals, settings), Progress("permute")
    x, y, grower, seed = problem.x, problem.y, problem.grower, problem.seed
    observed = float((yield from grower.scores(x, y[None], (seed, _OBSERVED), quiet))[0])
    if observed <= settings.threshold:
        return False

    def watch(null: Floats) -> Progress:
        return Progress("permute", settled=_cannot_flag(observed, null, settings.B))

    null = yield from grower.permuted(x, y, problem.starts, settings.B, (seed, _NULL), watch)
    if _cannot_flag(observed, null, settings.B):
        return False
    reordered = yield from problem.guard(quiet)
    return is_flagged(observed, float(np.quantile(null, UPPER)), reordered, settings.threshold)
