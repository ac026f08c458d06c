"""How a long computation talks to its host.

A computation is a generator. It yields `Progress` to report, and `Work` to have forests grown,
and it returns its result. A driver per host supplies the workers, the display and cancelling.
"""

from collections.abc import Callable, Generator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Protocol, TypeAlias, TypeVar

T = TypeVar("T")


@dataclass(frozen=True)
class Progress:
    """Where a computation stands. `details` is JSON-ready."""

    stage: str
    done: int = 0
    total: int = 0
    details: Mapping[str, Any] = field(default_factory=dict)
    settled: bool = False  # The rest of the current work cannot change the answer.


class Work(Protocol):
    """Kernel tasks on one problem. Drivers treat all the bytes as opaque.

    A driver gives each worker `problem` once, runs `tasks` on any workers, and passes the answers
    to `absorb` in task order. It resumes the generator when all are absorbed, when `absorb` reports
    `settled`, or early if the work is `stoppable` and the user has asked to stop.
    """

    @property
    def problem(self) -> bytes: ...

    @property
    def tasks(self) -> Sequence[bytes]: ...

    @property
    def stoppable(self) -> bool: ...

    def absorb(self, answers: Sequence[bytes]) -> Progress: ...


Step: TypeAlias = Progress | Work
Steps: TypeAlias = Generator[Step, None, T]


@dataclass(frozen=True)
class _Part:
    """Work that is a small part of a larger whole. Stopping it early would falsify that whole."""

    work: Work
    progress: Progress
    stoppable: bool = False

    @property
    def problem(self) -> bytes:
        return self.work.problem

    @property
    def tasks(self) -> Sequence[bytes]:
        return self.work.tasks

    def absorb(self, answers: Sequence[bytes]) -> Progress:
        return replace(self.progress, settled=self.work.absorb(answers).settled)


def relay(steps: Steps[T], change: Callable[[Step], Step]) -> Steps[T]:
    """`steps`, with each one passed through `change`."""
    while True:
        try:
            step = next(steps)
        except StopIteration as finished:
            result: T = finished.value
            return result
        yield change(step)


def reported_as(progress: Progress, steps: Steps[T]) -> Steps[T]:
    """Run `steps` as one unit of a larger job, reporting `progress` in place of their own."""

    def restate(step: Step) -> Step:
        return progress if isinstance(step, Progress) else _Part(step, progress)

    return relay(steps, restate)


def finish(steps: Steps[T]) -> T:
    """The result of steps that only report progress."""
    while True:
        try:
            next(steps)
        except StopIteration as finished:
            result: T = finished.value
            return result
