"""The published procedure: observed R², its within-cluster permutation null, and the guard."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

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
_WHOLE_GUARD, _MAJORITY = range(cutoffs.GUARD_FORESTS), cutoffs.GUARD_FORESTS // 2


def _reorderings(x: Floats, ids: tuple[int, ...], seed: int) -> Iterator[Floats]:
    rng = np.random.default_rng([seed, _GUARD])
    for _ in _WHOLE_GUARD:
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

    def observed(self, progress: Progress) -> Steps[float]:
        r2 = yield from self.grower.scores(self.x, self.y[None], (self.seed, _OBSERVED), progress)
        return float(r2[0])

    def guard(self, progress: Progress, forests: range = _WHOLE_GUARD) -> Steps[Floats]:
        orders = _reorderings(self.x, self.ids, self.seed) if self.ids else ()
        wanted, seed = islice(orders, forests.start, forests.stop), (self.seed, _GUARD)
        return (yield from self.grower.variants(wanted, self.y, seed, progress, forests.start))


def observe(residuals: Residuals, settings: Settings) -> Steps[RuleResult]:
    """The one forest on the residuals as they are. The result has no draws or importances."""
    problem = _Problem(residuals, settings)
    yield Progress("forest")
    observed = yield from problem.observed(Progress("forest"))
    if not math.isfinite(observed):
        raise InputError("No row was ever out of bag, so there is no R². Use more trees.")
    yield Progress("observed", details={"observed": observed, "threshold": settings.threshold})
    return RuleResult(
        observed=observed,
        null=np.empty(0),
        reordered=np.empty(0),
        predictors=list(residuals.names),
        importance={},
        cluster=residuals.cluster,
        n_obs=len(problem.y),
        residual_kind=residuals.kind,
        notes=residuals.notes,
        settings=settings,
        pending=True,
    )


def permute(residuals: Residuals, begun: RuleResult) -> Steps[RuleResult]:
    """The importances, the guard and the null for a result of `observe`."""
    settings, observed, tau = begun.settings, begun.observed, begun.threshold
    problem = _Problem(residuals, settings)
    reordered: Floats | None = None
    importance: dict[str, float] = {}

    def watch(null: Floats) -> Progress:
        flag = None if reordered is None else provisional_flag(observed, null, reordered, tau)
        details = {
            "observed": observed,
            "null": null.tolist(),
            "reordered": [] if reordered is None else reordered.tolist(),
            "importance": dict(importance),
            "upper": float(np.quantile(null, UPPER)) if len(null) else None,
            "threshold": tau,
            "provisional": None if flag is None else VERDICTS[flag],
        }
        return Progress("permute", len(null), settings.B, details)

    yield (start := watch(np.empty(0)))
    # Importances cost several forests and decide nothing, so the observed one is grown again here.
    forest = yield from problem.grower.explain(
        problem.x, problem.y, (problem.seed, _OBSERVED), start
    )
    importance |= zip(begun.predictors, forest.importance.tolist(), strict=True)
    # The guard comes first, and for any R² that some threshold could flag, so that neither a
    # provisional verdict nor one at another threshold is ever given without it.
    reordered = (yield from problem.guard(start)) if observed > 0 else np.empty(0)
    null = yield from problem.grower.permuted(
        problem.x, problem.y, problem.starts, settings.B, (problem.seed, _NULL), watch
    )
    return replace(begun, null=null, reordered=reordered, importance=importance, pending=False)


def published_rule(residuals: Residuals, settings: Settings) -> Steps[RuleResult]:
    return (yield from permute(residuals, (yield from observe(residuals, settings))))


def verdict_alone(residuals: Residuals, settings: Settings) -> Steps[bool]:
    """What `published_rule` would decide, growing only the forests that the verdict needs."""
    problem, quiet, tau = _Problem(residuals, settings), Progress("permute"), settings.threshold
    observed, reordered = (yield from problem.observed(quiet)), np.empty(0)
    if observed <= tau:
        return False

    def watch(null: Floats) -> Progress:
        plain = provisional_flag(observed, null, reordered, tau)
        return Progress("permute", settled=plain or _cannot_flag(observed, null, settings.B))

    x, y, seed = problem.x, problem.y, (problem.seed, _NULL)
    null = yield from problem.grower.permuted(x, y, problem.starts, settings.B, seed, watch)
    upper = float(np.quantile(null, UPPER))
    if _cannot_flag(observed, null, settings.B) or observed <= upper:
        return False
    for first in _WHOLE_GUARD[::2]:
        reordered = np.append(reordered, (yield from problem.guard(quiet, range(first, first + 2))))
        if (reordered >= observed).any() or (reordered > max(upper, tau)).sum() > _MAJORITY:
            return True  # Whatever the other forests give, the ids' order does not explain it.
    return is_flagged(observed, upper, reordered, tau)
