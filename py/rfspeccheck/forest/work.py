"""Cuts a set of forests into short tasks, and puts their answers back together."""

import hashlib
from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np

from ..steps import Progress
from .wire import (
    MAX_TASK_TREES,
    FixedPoint,
    Floats,
    Mode,
    decode_tallies,
    encode_task,
    join_problems,
    total,
)

# Rows × trees in a task: about a hundredth of a second, long enough to hide a message's cost.
TASK_SIZE = 500_000
# A smaller job is still halved, down to this size, so that a second core has a share.
MIN_TASK_SIZE = 150_000
# Every answer holds a tally for each row. This many trees outweigh the cost of moving it.
MIN_TASK_TREES = 32
# On very large data quick cancelling matters more.
MAX_TASK_SIZE = 2_000_000
# Importances walk every tree once per variable, and their one forest should reach all workers.
IMPORTANCE_COST = 8


def plan(
    forests: range, trees: int, tree_size: int, halved: bool = True
) -> list[tuple[range, range]]:
    """The forests and the trees of each task. They depend on sizes alone, never on workers."""
    size = min(max(TASK_SIZE, MIN_TASK_TREES * tree_size), MAX_TASK_SIZE)
    if halved:
        size = min(size, max(len(forests) * trees * tree_size // 2, MIN_TASK_SIZE))
    budget = max(1, size // tree_size)
    parts = -(-trees // min(budget, MAX_TASK_TREES))
    step = max(1, budget // trees) if parts == 1 else 1
    batches = [forests[first : first + step] for first in range(0, len(forests), step)]
    shares = [range(*ends) for ends in pairwise(trees * i // parts for i in range(parts + 1))]
    return [(batch, share) for batch in batches for share in shares]


class ForestWork:
    """The `Work` of growing the forests of these indices on a problem whose responses are `y`."""

    def __init__(
        self,
        problem: bytes,
        y: FixedPoint,
        *,
        mode: Mode,
        forests: range,
        trees: int,
        seed: tuple[int, ...],
        engine: str,
        watch: Callable[[Floats], Progress],
    ) -> None:
        self._rows = y.values.shape[1]
        cost = IMPORTANCE_COST if mode is Mode.IMPORTANCE else 1
        # Only the importances' sums are rounded, so their last digits depend on the tasks.
        shares = plan(forests, trees, self._rows * cost, halved=mode is not Mode.IMPORTANCE)
        digest = hashlib.sha256(",".join(str(int(part)) for part in seed).encode()).digest()
        key = int.from_bytes(digest[:8], "little")
        self.problem = problem
        self.engine = engine
        self.tasks = [encode_task(key, *share, mode) for share in shares]
        self.stoppable = mode is Mode.SHUFFLED
        self.settled = False
        self._awaited = iter(shares)
        self._trees = trees
        self._watch = watch
        self._unit = float(y.unit[0, 0])
        self._variance = np.broadcast_to(y.variance, len(forests))
        self._r2 = np.empty(len(forests))
        self._finished = 0
        self._errors = self._counts = self._rise = np.empty(0)

    def absorb(self, answers: Sequence[bytes]) -> Progress:
        for answer in answers:
            self._absorb(answer, *next(self._awaited))
        progress = self._watch(self.r2)
        self.settled = progress.settled
        return progress

    def _absorb(self, answer: bytes, forests: range, trees: range) -> None:
        errors, counts, rise = decode_tallies(answer, len(forests), self._rows)
        if trees.start:
            errors, counts, rise = errors + self._errors, counts + self._counts, rise + self._rise
        self._errors, self._counts, self._rise = errors, counts, rise
        if trees.stop == self._trees:
            done = slice(self._finished, self._finished + len(forests))
            squares = total((errors / np.maximum(counts, 1)) ** 2)
            with np.errstate(divide="ignore", invalid="ignore"):
                self._r2[done] = 1 - squares / (counts > 0).sum(axis=1) / self._variance[done]
            self._finished = done.stop

    @property
    def r2(self) -> Floats:
        """R² of the forests finished so far. A constant response has NaN."""
        return self._r2[: self._finished]

    def importance(self) -> Floats:
        """Each variable's importance, once an IMPORTANCE forest has finished."""
        return self._rise / self._trees * self._unit * self._unit

    def errors(self) -> Floats:
        """A single forest's out-of-bag predictions less the response; NaN if always in bag."""
        errors: Floats = self._errors[0] / np.where(self._counts[0] > 0, self._counts[0], np.nan)
        return errors * self._unit


class JoinedWork:
    """Several works of one shape as one, so that small forests share a trip to the workers."""

    stoppable = False

    def __init__(self, works: Sequence[ForestWork]) -> None:
        self.problem, self.tasks = join_problems([(work.problem, work.tasks) for work in works])
        self._owners = (work for work in works for _ in work.tasks)

    def absorb(self, answers: Sequence[bytes]) -> Progress:
        states = [next(self._owners).absorb([answer]) for answer in answers]
        return states[-1]
