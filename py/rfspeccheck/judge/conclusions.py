"""Whether each conclusion holds."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Generic

from ..diagnose.unusual.search import Omitted
from ..effects.change import Change, Test
from ..effects.questions import Question
from ..effects.results import Effect, FTest
from ..fit.base import Fit
from ..result import Result, Worded
from .basis import Basis, Obstacle, Split

# From the gravest down. "fragile" is a change that the data does not hold against the model.
STATUSES = ("changes", "fragile", "unchecked", "moves", "holds")


@dataclass(frozen=True)
class Omission(Generic[Test]):
    """The result to report, on the same model but without some rows."""

    omitted: Omitted
    change: Change[Test]

    @property
    def result(self) -> Test:
        return self.change.after

    @property
    def grave(self) -> bool:
        """Whether those rows stand apart from the rest. Tails and pivots are ordinary data."""
        return self.omitted.why in ("gross", "apart")


@dataclass(frozen=True, repr=False, eq=False)
class Conclusion(Result, Generic[Test]):
    """`how` is the basis of the `checked` result, or the reason that there is none.

    `real`, `split` and `turns` are as `Checked` has them.
    """

    presenter = "conclusion"
    sentence, gist, basis = Worded(), Worded(), Worded()

    question: Question
    fitted: Test
    checked: Test | None
    how: Basis | Obstacle
    real: bool = False
    split: Split | None = None
    turns: float | None = None
    omissions: tuple[Omission[Test], ...] = ()

    @property
    def name(self) -> str:
        return self.question.name

    @property
    def reported(self) -> Test:
        return self.checked or self.fitted

    def between(self, before: Test, after: Test) -> Change[Test]:
        ratio = self.question.fit.design.model.law.ratio
        return Change(self.name, before, after, ratio, by_width=True)

    @property
    def change(self) -> Change[Test]:
        """What checking did."""
        return self.between(self.fitted, self.reported)

    @property
    def status(self) -> str:
        """One of `STATUSES`."""
        own = [self.change] * self.real
        # To drop sound data can put a result in doubt, but cannot show that it was wrong.
        faults = own + [o.change for o in self.omissions if o.omitted.why == "gross"]
        telling = own + [omission.change for omission in self.omissions if omission.grave]
        if self.turns is not None or any(change.overturns for change in faults):
            return "changes"
        if self.checked is None:
            return "unchecked"
        if self.change.turn or any(omission.change.turn for omission in self.omissions):
            return "fragile"
        return "moves" if any(change.notable for change in telling) else "holds"


class OnDemand(dict[str, Conclusion[Any]]):
    """What it lacks is checked when first asked for, and is not listed."""

    def __init__(self, own: Mapping[str, Conclusion[Any]], find: Callable[[str], Conclusion[Any]]):
        super().__init__(own)
        self._find, self._found = find, dict[str, Conclusion[Any]]()

    def __missing__(self, name: str) -> Conclusion[Any]:
        if name not in self._found:
            self._found[name] = self._find(name)
        return self._found[name]


@dataclass(frozen=True, repr=False, eq=False)
class Conclusions(Result, Mapping[str, Conclusion[Effect]]):
    """Maps each effect's name to its conclusion. `terms` judges the larger terms as a whole.

    Either also finds, by name, a coefficient or term that was not asked about, and checks it then.
    """

    presenter = "conclusions"
    summary = Worded()

    fit: Fit
    effects: dict[str, Conclusion[Effect]]
    terms: dict[str, Conclusion[FTest]]

    def __getitem__(self, name: str) -> Conclusion[Effect]:
        return self.effects[name]

    def __contains__(self, name: object) -> bool:
        return name in self.effects

    def __iter__(self) -> Iterator[str]:
        return iter(self.effects)

    def __len__(self) -> int:
        return len(self.effects)

    def __bool__(self) -> bool:
        return bool(self.effects or self.terms)

    @property
    def every(self) -> list[Conclusion[Any]]:
        return sorted(
            [*self.effects.values(), *self.terms.values()], key=lambda c: c.question.place
        )

    def having(self, status: str) -> list[Conclusion[Any]]:
        return [conclusion for conclusion in self.every if conclusion.status == status]

    @property
    def status(self) -> str:
        """The gravest of its conclusions'."""
        return next((status for status in STATUSES if self.having(status)), "unchecked")

    def plot(self) -> Any:
        """Draw the intervals with matplotlib, and return the figure."""
        return self._present("plot")
