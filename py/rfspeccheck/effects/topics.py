"""What a question is about, in the user's own labels."""

from dataclasses import dataclass

from .reference import Place


@dataclass(frozen=True)
class Move:
    """One predictor changed: from one level to another, by a `unit`, or else in every way.

    The slope of a `curved` predictor is that of the straight line nearest to its curve.
    """

    name: str
    levels: tuple[Place, Place] | None = None
    unit: str | None = None
    curved: bool = False

    @property
    def sides(self) -> tuple[str, str]:
        """The later level and the earlier. A bare number says too little, so it is named again."""
        assert self.levels
        earlier, later = self.levels
        if (earlier.label, later.label) == ("FALSE", "TRUE"):
            return self.name, "the rest"
        return later.text, earlier.text if earlier.numbered else earlier.label

    @property
    def each(self) -> str:
        return f"each {self.unit} of {self.name}"

    @property
    def first(self) -> str:
        if self.levels:
            return " against ".join(self.sides)
        return self.name if self.unit in (None, "unit") else f"{self.name}, for each {self.unit}"

    @property
    def further(self) -> str:
        """As it follows another move, with which it interacts."""
        if self.levels:
            return ", in {} compared with {}".format(*self.sides)
        return f", for {self.each}" if self.unit else f" by {self.name}"


@dataclass(frozen=True)
class Topic:
    """Several `moves` are an interaction. It is asked `at` some places, or `within` each of some
    factors' levels, and is `averaged` over whatever else it interacts with.
    """

    moves: tuple[Move, ...]
    at: tuple[Place, ...] = ()
    averaged: bool = False
    within: tuple[str, ...] = ()

    @property
    def where(self) -> str:
        places = "".join(f", at {place.text}" for place in self.at)
        return places + "".join(f" within {name}" for name in self.within)

    @property
    def subject(self) -> str:
        if not self.moves:
            return "The overall mean"
        return self.moves[0].first + "".join(move.further for move in self.moves[1:]) + self.where

    @property
    def is_whole(self) -> bool:
        return any(not (move.levels or move.unit) for move in self.moves)

    @property
    def name(self) -> str:
        if self.is_whole:
            return f"{self.subject}, as a whole"
        return self.subject + ", on average" * self.averaged

    @property
    def text(self) -> str:
        """A plain slope is named as its column is, but a reader needs its unit."""
        if len(self.moves) == 1 and (move := self.moves[0]).unit == "unit":
            return f"{move.name}, for each unit{self.name.removeprefix(move.name)}"
        return self.name

    @property
    def family(self) -> tuple[object, ...]:
        """Shared by the questions that belong together, such as each level against the first."""
        return frozenset(move.name for move in self.moves), *(place.name for place in self.at)
