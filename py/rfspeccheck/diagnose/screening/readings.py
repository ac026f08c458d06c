"""What the screen measures. None of it depends on the threshold τ."""

from dataclasses import dataclass

from ... import cutoffs
from ...effects.change import Change
from ...effects.results import Effect
from ...layout.layout import Layout
from ...variants.repairs import Repair, Unfitted
from .pictures import Picture


@dataclass(frozen=True)
class CheckStatus:
    """`pvalue` is family-wise. A check that did not run has the reason in `not_run`."""

    kind: str
    pvalue: float | None
    not_run: str | None = None

    @property
    def significant(self) -> bool:
        return self.pvalue is not None and self.pvalue <= cutoffs.ALPHA

    @property
    def suspected(self) -> bool:
        return self.pvalue is not None and self.pvalue <= cutoffs.SUSPICION


@dataclass(frozen=True, repr=False)
class Reading:
    """One form of a check's fault. `size` is in that check's units.

    `change` is of the effect that the repair moves most. It `turns` if the repair makes a slope
    into a curve that comes back on itself.
    """

    kind: str
    variables: list[str]
    size: float
    description: str
    repair: Repair | None
    change: Change[Effect] | None
    unfitted: tuple[Unfitted, ...]
    picture: Picture
    turns: bool


@dataclass(frozen=True, eq=False)
class Readings:
    """`by_kind` holds those of each check under suspicion, and `strength` its strongest evidence.

    Extra noise trips other checks. So if its repair helps, they are also measured `beyond_noise`.
    The checks whose own fault would pass for that noise are then run alone, as its `mimics`.
    """

    layout: Layout
    checks: list[CheckStatus]
    by_kind: dict[str, list[Reading]]
    strength: dict[str, float]
    beyond_noise: "Readings | None" = None
    mimics: "Readings | None" = None
