"""The four questions that the diagnostic asks of forests."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import islice
from numbers import Integral

import numpy as np

from ..errors import InputError
from ..steps import Progress, Steps
from .wire import FixedPoint, Floats, Integers, Mode, encode_problem
from .work import ForestWork, JoinedWork, plan

ENGINES = ("builtin", "sklearn")
# These keep a worker's memory near a gigabyte at most. Cells are rows × predictors.
MAX_CELLS = 20_000_000
MAX_ROWS = 2_000_000
MAX_PREDICTORS = 1_000
# Every worker gets a copy of the problem, so many responses or predictor sets go in batches.
MAX_BATCH_CELLS = 2_000_000
# A work's tasks are all listed before the first one runs.
MAX_BATCH_TASKS = 10_000

Seed = tuple[int, ...]


@dataclass(frozen=True)
class Explained:
    """One forest's out-of-bag R², importances (p,) and predictions (n,; NaN if always in bag)."""

    r2: float
    importance: Floats
    predictions: Floats


@dataclass(frozen=True)
class Grower:
    """Grows forests on predictors `x` (p, n). Its methods are generators, for `yield from`.

    `mtry` defaults to ranger's floor(√p). A node with fewer than `min_split` draws is a leaf.
    A forest's randomness depends only on `seed` and the forest's index.
    """

    trees: int = 500
    engine: str = "builtin"
    mtry: int | None = None
    min_split: int = 6

    def __post_init__(self) -> None:
        if self.engine not in ENGINES:
            raise InputError(f"engine must be 'builtin' or 'sklearn', not {self.engine!r}.")
        for name in ("trees", "mtry", "min_split"):
            value = getattr(self, name)
            if value is not None and (not isinstance(value, Integral) or value < 1):
                raise InputError(f"{name} must be a whole number, at least 1, not {value!r}.")

    def explain(self, x: Floats, y: Floats, seed: Seed, progress: Progress) -> Steps[Explained]:
        """One forest, with its permutation importances."""
        work = self._work(x, y[None], Mode.IMPORTANCE, range(1), seed, lambda _: progress)
        yield work
        return Explained(float(work.r2[0]), work.importance(), y + work.errors())

    def permuted(
        self,
        x: Floats,
        y: Floats,
        starts: Integers,
        count: int,
        seed: Seed,
        watch: Callable[[Floats], Progress],
    ) -> Steps[Floats]:
        """R² of `count` forests, each with `y` shuffled inside rows starts[i]:starts[i + 1].

        `watch` sees the R² finished so far. They are returned early if it reports `settled`
        or the user stops.
        """
        r2 = np.empty(0)

        def watch_all(latest: Floats) -> Progress:
            return watch(np.concatenate([r2, latest]))

        step = max(1, MAX_BATCH_TASKS // len(plan(range(1), self.trees, len(y))))
        for first in range(0, count, step):
            batch = range(first, min(first + step, count))
            work = self._work(x, y[None], Mode.SHUFFLED, batch, seed, watch_all, np.asarray(starts))
            yield work
            r2 = np.concatenate([r2, work.r2])
            if work.settled or len(r2) < batch.stop:
                break
        return r2

    def scores(self, x: Floats, ys: Floats, seed: Seed, progress: Progress) -> Steps[Floats]:
        """R² for each row of `ys` (count, n), all with the same bootstrap and variable draws."""
        r2: list[float] = []
        step = max(1, MAX_BATCH_CELLS // x.shape[1])
        for first in range(0, len(ys), step):
            batch = ys[first : first + step]
            work = self._work(x, batch, Mode.GIVEN, range(len(batch)), seed, lambda _: progress)
            yield work
            r2.extend(work.r2)
        return np.array(r2)

    def variants(
        self, xs: Iterable[Floats], y: Floats, seed: Seed, progress: Progress, start: int = 0
    ) -> Steps[Floats]:
        """R² of an independent forest for each matrix of one shape, numbered from `start`."""
        works = (
            self._work(x, y[None], Mode.GIVEN, range(1), (*seed, index), lambda _: progress)
            for index, x in enumerate(xs, start)
        )
        r2: list[float] = []
        for first in works:
            # Only the built-in kernel can take joined problems.
            room = 8 * MAX_BATCH_CELLS // len(first.problem) if self.engine == "builtin" else 0
            batch = [first, *islice(works, room)]
            yield JoinedWork(batch) if room else first
            r2.extend(work.r2[0] for work in batch)
        return np.array(r2)

    def _work(
        self,
        x: Floats,
        ys: Floats,
        mode: Mode,
        forests: range,
        seed: Seed,
        watch: Callable[[Floats], Progress],
        starts: Integers | None = None,
    ) -> ForestWork:
        variables, rows = x.shape
        starts = np.array([0, rows]) if starts is None else starts
        _check(x, ys, starts)
        mtry = min(self.mtry or math.isqrt(variables), variables)
        y = FixedPoint.of(ys)
        return ForestWork(
            encode_problem(x, y.values, starts, mtry, self.min_split),
            y,
            mode=mode,
            forests=forests,
            trees=self.trees,
            seed=seed,
            engine=self.engine,
            watch=watch,
        )


def _check(x: Floats, ys: Floats, starts: Integers) -> None:
    """The kernel trusts its input, so nothing that could derail it gets past here."""
    variables, rows = x.shape
    if variables < 1 or rows < 2:
        raise InputError("A forest needs at least one predictor and two rows.")
    if x.size > MAX_CELLS or rows > MAX_ROWS or variables > MAX_PREDICTORS:
        raise InputError(
            f"{rows:,} rows × {variables:,} predictors is past the forest's limits: "
            f"{MAX_ROWS:,} rows, {MAX_PREDICTORS:,} predictors and {MAX_CELLS:,} values. "
            "Use fewer predictors or a sample of the clusters."
        )
    if not (np.isfinite(x).all() and np.isfinite(ys).all()):
        raise InputError("A forest's predictors and response must all be finite.")
    if ys.shape[1:] != (rows,):
        raise ValueError(f"The predictors have {rows} rows, but the response {ys.shape[1:]}.")
    if starts[0] != 0 or starts[-1] != rows or (np.diff(starts) < 0).any():
        raise ValueError("starts must rise from 0 to the number of rows.")
