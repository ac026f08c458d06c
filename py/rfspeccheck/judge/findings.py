"""The screen's result: which of its readings are findings, and which of those are material."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from .. import cutoffs
from ..diagnose.screening.check import Check
from ..diagnose.screening.checks import CHECKS
from ..diagnose.screening.null import draws_for
from ..diagnose.screening.readings import CheckStatus, Reading, Readings
from ..diagnose.unusual.search import Unusual
from ..fit.base import Fit
from ..layout.follow_up import FollowUp
from ..layout.layout import Layout
from ..result import Result, Worded
from ..settings import Settings
from ..variants import edits
from ..variants.elsewhere import Elsewhere
from ..variants.repairs import Repair, gain, precedence


@dataclass(frozen=True, repr=False)
class Finding(Result, Reading):
    """A repair that only another program can fit has no BIC to rank it by.

    So its finding `leads` if its check has the strongest evidence. A repair is `barred` if it
    would change a mean that is to be kept. A finding may be the cause of the `noise` in another.
    It then has that one's p-value, and `over_noise` is of the test that tells the two apart.
    """

    presenter = "finding"
    size_text, consequence, suggestion = Worded(), Worded(), Worded()

    pvalue: float
    threshold: float
    barred: bool = False
    leads: bool = False
    noise: "Finding | None" = None
    over_noise: float = 1.0

    @property
    def check(self) -> Check:
        return CHECKS[self.kind]

    @property
    def moves(self) -> bool:
        """Whether its repair notably moves an estimate or a standard error."""
        return self.change is not None and self.change.notable

    @property
    def material(self) -> bool:
        return (
            self.moves
            or self.turns
            or bool(self.noise and self.noise.material)
            or self.size >= (self.check.units.material_from or self.threshold)
        )

    @property
    def advised(self) -> Repair | None:
        """The repair to make, if there is one that can be made."""
        repair = self.repair
        return repair if repair and repair.helps and self.material and not self.barred else None

    @property
    def elsewhere(self) -> Elsewhere | None:
        """Its repair, if only another program can fit it."""
        return next((u.elsewhere for u in self.unfitted if u.elsewhere), None)

    @property
    def r(self) -> str | None:
        """An R script that fits that repair."""
        return str(self._present("r")) if self.elsewhere and self.elsewhere.function else None


def ranked(findings: Iterable[Finding]) -> list[Finding]:
    """One fault can trip several checks. The one whose repair gains most is the likeliest cause."""
    return sorted(
        findings, key=lambda f: (not f.material, not f.leads, precedence(f.repair), f.pvalue)
    )


@dataclass(frozen=True, repr=False, eq=False)
class ScreenResult(Result):
    """`findings` are the significant ones: material first, and then the likeliest cause.

    `echoes` are the checks that only the extra noise had tripped. `suspicions` also hold those
    that fell just short. The rows that `unusual` set aside are not among the screen's, nor are
    `incomplete` others, which lack a predictor.
    """

    presenter = "screen"
    summary = Worded()

    checks: list[CheckStatus]
    findings: list[Finding]
    echoes: list[str]
    suspicions: list[Finding]
    readings: Readings
    unusual: Unusual | None
    incomplete: int

    @property
    def layout(self) -> Layout:
        return self.readings.layout

    @property
    def fit(self) -> Fit:
        return self.layout.fit

    @property
    def draws(self) -> int:
        return draws_for(self.layout)

    @property
    def n_obs(self) -> int:
        return self.fit.n_obs

    @property
    def predictors(self) -> list[str]:
        return [predictor.name for predictor in self.layout.predictors]

    @property
    def cluster(self) -> str:
        return self.layout.cluster.name

    @property
    def time(self) -> str | None:
        return self.layout.time.name if self.layout.time else None

    @property
    def follow_up(self) -> FollowUp | None:
        return self.layout.follow_up

    @property
    def seed(self) -> int:
        return self.layout.settings.seed

    @property
    def notes(self) -> tuple[str, ...]:
        return tuple(self._present("notes"))

    @property
    def pvalue(self) -> float | None:
        """Family-wise over every check that ran, if any did."""
        return min((c.pvalue for c in self.checks if c.pvalue is not None), default=None)

    @property
    def material(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.material]

    @property
    def settled(self) -> list[Finding]:
        """The material faults that a likelihood has settled, or that we cannot fit."""
        decisive = (f for f in self.suspicions if f.repair and f.repair.pvalue <= cutoffs.DECISIVE)
        unfitted = [finding for finding in self.material[:1] if finding.elsewhere]
        return [
            finding for finding in decisive if finding.material and not finding.barred
        ] + unfitted

    @property
    def not_run(self) -> dict[str, str]:
        return {check.kind: check.not_run for check in self.checks if check.not_run}

    def redecide(self, threshold: float) -> "ScreenResult":
        """The same readings, judged at another threshold."""
        tau = Settings(threshold=threshold).threshold
        return judge_screen(self.readings, tau, self.unusual, self.incomplete)

    def plot(self) -> Any:
        """Draw each finding's picture with matplotlib, and return the figure."""
        return self._present("plot")


def is_barred(repair: Repair | None, layout: Layout) -> bool:
    kept = layout.settings.keep_mean
    return bool(repair and kept and edits.changes_mean(layout.fit.model, repair.model))


def _as_a_reading(finding: Finding) -> tuple[bool, bool, float]:
    """Among accounts of one fault, even a repair of last resort wins if it gains the most."""
    repair = finding.repair
    return not finding.material, not (repair and repair.helps), -gain(repair)


def _findings(readings: Readings, threshold: float) -> Iterator[Finding]:
    """Each suspected check's likeliest reading."""
    layout, pvalues = readings.layout, {check.kind: check.pvalue for check in readings.checks}
    follow_up = layout.follow_up
    checks_run = sum(pvalue is not None for pvalue in pvalues.values())
    for kind, own in readings.by_kind.items():
        pvalue = pvalues[kind] or 0
        found = (Finding(**vars(reading), pvalue=pvalue, threshold=threshold) for reading in own)
        lead, *others = sorted(found, key=_as_a_reading)
        more = (u for f in others if not f.repair for u in f.unfitted if not u.elsewhere)
        if (
            lead.repair and follow_up and follow_up.related
        ):  # Dropout cannot mislead the likelihood.
            pvalue = max(pvalue, min(1, lead.repair.pvalue * checks_run))
        unfitted = tuple(dict.fromkeys([*lead.unfitted, *more]))
        yield replace(lead, pvalue=pvalue, unfitted=unfitted, barred=is_barred(lead.repair, layout))


def _beyond_noise(findings: list[Finding], after: Readings, threshold: float) -> list[Finding]:
    """Where extra noise leads, the other checks must be significant once it is mended too."""
    lead, *others = ranked(findings)
    if not (lead.repair and lead.repair.helps and lead.repair.candidate.adds_noise):
        return findings
    pvalues = {check.kind: check.pvalue for check in after.checks}
    unfitted = {finding.kind: finding.unfitted for finding in _findings(after, threshold)}
    return [lead] + [
        replace(
            finding,
            pvalue=max(finding.pvalue, pvalues.get(finding.kind) or 0),
            unfitted=unfitted.get(finding.kind, finding.unfitted),
        )
        for finding in others
    ]


def _cause_of_noise(findings: list[Finding], mimics: Readings, threshold: float) -> Finding | None:
    """Once extra noise leads, to ask what it is made of is no further chance of a false alarm."""
    mended = (finding for finding in ranked(findings) if not finding.check.mimics_noise)
    noise = next(mended, None)
    if not (noise and noise.repair and noise.repair.model == mimics.layout.fit.model):
        return None
    cause = min(_findings(mimics, threshold), key=lambda finding: finding.pvalue, default=None)
    if cause is None or cause.pvalue > cutoffs.SUSPECTED_CHANCE:
        return None
    return replace(cause, pvalue=noise.pvalue, leads=True, noise=noise, over_noise=cause.pvalue)


def judge_screen(
    readings: Readings, threshold: float, unusual: Unusual | None = None, incomplete: int = 0
) -> ScreenResult:
    suspicions = ranked(_findings(readings, threshold))
    findings = [finding for finding in suspicions if finding.pvalue <= cutoffs.ALPHA]
    at_first = [finding.kind for finding in findings]
    if at_first and readings.beyond_noise:
        findings = _beyond_noise(findings, readings.beyond_noise, threshold)
    significant = [finding for finding in findings if finding.pvalue <= cutoffs.ALPHA]
    if cause := readings.mimics and _cause_of_noise(significant, readings.mimics, threshold):
        findings = [cause, *(finding for finding in findings if finding.kind != cause.kind)]
    pvalues = {finding.kind: finding.pvalue for finding in (*suspicions, *findings)}
    left = {f.kind: f for f in findings if f.pvalue <= cutoffs.ALPHA}
    if (
        left
        and not cause
        and (strongest := left[max(left, key=readings.strength.__getitem__)]).elsewhere
    ):
        left[strongest.kind] = replace(strongest, leads=True)
    checks = [replace(c, pvalue=pvalues.get(c.kind, c.pvalue)) for c in readings.checks]
    echoes = [kind for kind in at_first if kind not in left]
    return ScreenResult(
        checks,
        ranked(left.values()),
        echoes,
        [f for f in suspicions if f.kind not in echoes],
        readings,
        unusual,
        incomplete,
    )
