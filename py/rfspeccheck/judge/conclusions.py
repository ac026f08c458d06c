"""Whether each conclusion holds."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from ..effects.change import Change, distinguishable, turn, verdict
from ..effects.results import Effect, FTest
from ..fit.base import Fit
from ..result import Result
from ..text import listing, p_value

Test = TypeVar("Test", Effect, FTest)

# From the gravest down. "fragile" is a change no larger than chance gives in a correct model.
STATUSES = {
    "changes": "Does not hold",
    "fragile": "Borderline",
    "unchecked": "Cannot be checked",
    "moves": "Holds, but the figures move",
    "holds": "Holds",
}


@dataclass(frozen=True)
class Omission(Generic[Test]):
    """A checked result without some rows. It is `grave` if they are unusual in their own right."""

    what: str
    result: Test
    grave: bool


@dataclass(frozen=True, repr=False)
class Conclusion(Generic[Test]):
    """`checked` is None if it cannot be checked. `basis` says how it was, or why it was not.

    `real` says that the two differ by more than chance would make them in a correct model.
    """

    name: str
    fitted: Test
    checked: Test | None
    basis: str
    real: bool
    omissions: tuple[Omission[Test], ...] = ()
    ratio: str | None = None

    def _change(self, before: Test, after: Test) -> Change | None:
        if isinstance(before, Effect) and isinstance(after, Effect):
            change = Change(self.name, before, after, self.ratio)
            return change if change.notable else None
        return None

    @property
    def _reported(self) -> Test:
        return self.checked or self.fitted

    @property
    def overturned_by(self) -> list[Omission[Test]]:
        return [o for o in self.omissions if turn(self._reported, o.result)]

    @property
    def status(self) -> str:
        """A key of `STATUSES`."""
        turned = self.checked is not None and turn(self.fitted, self.checked) is not None
        others = [omission.result for omission in self.omissions if omission.grave]
        hinges = any(
            turn(given, other) for other in others for given in (self.fitted, self._reported)
        )
        if (turned and self.real) or hinges:
            return "changes"
        if self.checked is None:
            return "unchecked"
        if turned or self.overturned_by:
            return "fragile"
        moved = self.real and self._change(self.fitted, self.checked)
        return "moves" if moved or any(self._change(self.checked, o) for o in others) else "holds"

    def _once_checked(self) -> str:
        fitted, checked = self.fitted, self.checked
        if checked is None:
            return f"{self.name} cannot be checked. {self.basis}"
        if how := turn(fitted, checked, self.ratio):
            figures = f"{p_value(fitted.pvalue)} as fitted and {p_value(checked.pvalue)} checked"
            chance = " So small a difference can be chance: treat it as borderline." * (
                not self.real
            )
            return f"Once checked, {self.name} {how} ({figures}).{chance}"
        seen = "is" if verdict(checked) else "is not"
        stands = f"{seen} {distinguishable(self.ratio)}"
        sentence = f"{self.name} {stands}, both as fitted and once checked"
        change = self._change(fitted, checked) if self.real else None
        return f"{sentence}, but {change.movement(named=False)}." if change else f"{sentence}."

    @property
    def sentence(self) -> str:
        sentences = [self._once_checked()]
        for omission in self.omissions:
            result, as_fitted = (
                omission.result,
                omission.grave and turn(self.fitted, omission.result, self.ratio),
            )
            if how := turn(self._reported, result, self.ratio) or as_fitted:
                sentences.append(f"Without {omission.what}, it {how} ({p_value(result.pvalue)}).")
            elif omission.grave and (change := self._change(self._reported, result)):
                sentences.append(f"Without {omission.what}, {change.movement(named=False)}.")
        return " ".join(sentences)

    def __repr__(self) -> str:
        return self.sentence


@dataclass(frozen=True, repr=False, eq=False)
class Conclusions(Result, Mapping[str, Conclusion[Effect]]):
    """Maps each effect's name to its conclusion. `terms` judges the larger terms as a whole."""

    presenter = "conclusions"

    fit: Fit
    effects: dict[str, Conclusion[Effect]]
    terms: dict[str, Conclusion[FTest]] = field(default_factory=dict)

    def __getitem__(self, name: str) -> Conclusion[Effect]:
        return self.effects[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.effects)

    def __len__(self) -> int:
        return len(self.effects)

    @property
    def every(self) -> list[Conclusion[Any]]:
        return [*self.effects.values(), *self.terms.values()]

    def having(self, status: str) -> list[Conclusion[Any]]:
        return [conclusion for conclusion in self.every if conclusion.status == status]

    @property
    def status(self) -> str:
        """The gravest of its conclusions'."""
        return next((status for status in STATUSES if self.having(status)), "unchecked")

    @property
    def summary(self) -> str:
        if not self.every:
            return "The model has no fixed effect to check."
        if len(self.having("holds")) == len(self.every):
            which = "The conclusion holds" if len(self.every) == 1 else "The conclusions hold"
            return f"{which} once checked."
        clauses = {
            "changes": "The conclusion does not hold for {}.",
            "fragile": "The conclusion is borderline for {}.",
            "unchecked": "The conclusion cannot be checked for {}.",
            "moves": "The conclusion holds for {}, but the figures move.",
        }
        names = {status: [c.name for c in self.having(status)] for status in clauses}
        if names["changes"]:  # Beside that, figures that merely move are left to the table.
            del names["moves"]
        parts = (clauses[status].format(listing(own, 3)) for status, own in names.items() if own)
        return " ".join(parts)

    def plot(self) -> Any:
        """Draw the intervals with matplotlib, and return the figure."""
        return self._present("plot")
