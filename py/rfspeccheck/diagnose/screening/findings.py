"""The screen's result: how each check fared, and the findings with their sizes and repairs."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from ...effects.change import Change
from ...fit.base import Fit
from ...layout.follow_up import FollowUp
from ...result import Result
from ...settings import Settings
from ...text import p_value
from ...variants.elsewhere import Elsewhere
from ...variants.repairs import Repair, Unfitted, precedence
from .check import Check
from .checks import CHECKS
from .pictures import Picture

ALPHA = 0.05


@dataclass(frozen=True)
class CheckStatus:
    """`pvalue` is family-wise. A check that did not run has the reason in `not_run`."""

    kind: str
    pvalue: float | None
    not_run: str | None = None

    @property
    def significant(self) -> bool:
        return self.pvalue is not None and self.pvalue <= ALPHA


@dataclass(frozen=True, repr=False)
class Finding(Result):
    """`size` is in its check's units. `change` is of the effect that the repair moves most.

    A repair that only another program can fit has no BIC to rank it by. So its finding `leads` if
    its check has the strongest evidence.
    """

    presenter = "finding"

    kind: str
    variables: list[str]
    pvalue: float
    size: float
    threshold: float
    description: str
    repair: Repair | None
    change: Change | None
    unfitted: tuple[Unfitted, ...]
    picture: Picture
    leads: bool = False

    @property
    def check(self) -> Check:
        return CHECKS[self.kind]

    @property
    def material(self) -> bool:
        moves = self.change is not None and self.change.notable
        return moves or self.check.units.is_material(self.size, self.threshold)

    @property
    def size_text(self) -> str:
        return self.check.units.sentence(self.size)

    @property
    def consequence(self) -> str:
        if self.change is None:
            return "Its effect on the estimates could not be measured."
        if self.change.notable:
            return f"Once it is mended, {self.change.movement()}."
        return "Mending it moves no standard error by a tenth, and no estimate by half of one."

    @property
    def why_material(self) -> str:
        moves = self.change is not None and self.change.notable
        return self.consequence if moves else f"{self.size_text}."

    @property
    def elsewhere(self) -> Elsewhere | None:
        """Its repair, if only another program can fit it."""
        return next((u.elsewhere for u in self.unfitted if u.elsewhere), None)

    @property
    def r(self) -> str | None:
        """An R script that fits that repair."""
        return str(self._present("r")) if self.elsewhere else None

    @property
    def suggestion(self) -> str:
        failures = [str(failure) for failure in self.unfitted]
        if self.repair is None:
            return " ".join(failures) or "None of the usual repairs applies; see the picture."
        if not self.material:
            return " ".join(["This is too small to be a reason to change the model.", *failures])
        return " ".join([self.repair.advice, *failures])


def ranked(findings: Iterable[Finding]) -> list[Finding]:
    """One fault can trip several checks. The one whose repair gains most is the likeliest cause."""
    return sorted(
        findings, key=lambda f: (not f.material, not f.leads, precedence(f.repair), f.pvalue)
    )


@dataclass(frozen=True, repr=False, eq=False)
class ScreenResult(Result):
    """`findings` are the significant ones: material first, and then the likeliest cause."""

    presenter = "screen"

    checks: list[CheckStatus]
    findings: list[Finding]
    predictors: list[str]
    cluster: str
    time: str | None
    follow_up: FollowUp | None
    fit: Fit
    draws: int
    seed: int
    notes: tuple[str, ...]

    @property
    def n_obs(self) -> int:
        return self.fit.n_obs

    @property
    def pvalue(self) -> float | None:
        """Family-wise over every check that ran, if any did."""
        return min((c.pvalue for c in self.checks if c.pvalue is not None), default=None)

    @property
    def material(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.material]

    @property
    def not_run(self) -> dict[str, str]:
        return {check.kind: check.not_run for check in self.checks if check.not_run}

    @property
    def summary(self) -> str:
        if self.pvalue is None:
            return "None of the screen's checks can run on this design."
        together = f"Together the checks give {p_value(self.pvalue)}, over {self.draws} draws."
        if not self.findings:
            return (
                f"{together} The screen found nothing. That does not show that the model is "
                "right: a fault can be too small for this design to reveal."
            )
        return together + " The likeliest cause comes first." * (len(self.findings) > 1)

    def redecide(self, threshold: float) -> "ScreenResult":
        """The same findings, with their sizes judged at another threshold."""
        tau = Settings(threshold=threshold).threshold
        return replace(self, findings=ranked(replace(f, threshold=tau) for f in self.findings))

    def plot(self) -> Any:
        """Draw each finding's picture with matplotlib, and return the figure."""
        return self._present("plot")
