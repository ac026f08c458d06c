"""The screen: measure every probe on every draw, combine them, and explain what is significant."""

from dataclasses import replace

import numpy as np

from ...arrays import Floats
from ...effects.change import largest_change
from ...layout.layout import Sample, take_sample
from ...steps import Progress, Steps
from ...text import listing
from ...variants.repairs import Refitter, Repair, Unfitted, preferred
from .checks import checks_for
from .findings import ALPHA, CheckStatus, Finding, ScreenResult, ranked
from .null import DRAWS
from .probe import Evidence, Probe, combine
from .simulated import null_for

VERSION = 2  # Saved studies record it. Raise it when a change can alter a seeded p-value.
_PROBES_TO_MEND = 3  # Of each check, beside its forest.
_ECHOES = (
    "The overdispersion also showed under {}, but no sign is left once it is mended. The p-value "
    "there is from the mended model."
)
_UNMOVED = "With clusters this small, shuffling does not change its statistics."


def run_checks(sample: Sample) -> Steps[tuple[list[CheckStatus], list[Evidence]]]:
    yield Progress("screen")
    null = null_for(sample)
    plans = {kind: check.probes(null) for kind, check in checks_for(sample.fit.model).items()}
    kinds = {p: kind for kind, plan in plans.items() if not isinstance(plan, str) for p in plan}
    parts: dict[Probe, list[Floats]] = {probe: [] for probe in kinds}
    for batch in null.batches() if parts else ():
        yield batch.progress
        for probe, measured in parts.items():
            measured.append((yield from probe.grow(batch)))
    whole = {probe: null.adjusted(np.concatenate(own)) for probe, own in parts.items()}
    pvalues, evidence = combine(whole, kinds)
    checks = [
        CheckStatus(kind, pvalues[kind])
        if kind in pvalues
        else CheckStatus(kind, None, plan if isinstance(plan, str) else _UNMOVED)
        for kind, plan in plans.items()
    ]
    return checks, evidence


def _suspects(evidence: list[Evidence]) -> list[Evidence]:
    """A check's strongest probes. Its forest comes last, so a named form is preferred."""
    strongest, *rest = sorted(evidence, key=lambda suspect: -suspect.strength)
    significant = [strongest, *(suspect for suspect in rest if suspect.pvalue <= ALPHA)]
    named = [suspect for suspect in significant if suspect.probe.form != "forest"]
    return named[:_PROBES_TO_MEND] + [o for o in significant if o.probe.form == "forest"]


def _finding(pvalue: float, suspects: list[Evidence], refitter: Refitter) -> Steps[Finding]:
    sample, kind = suspects[0].probe.sample, suspects[0].kind
    for suspect in suspects:
        yield from suspect.probe.prepare()
    sizes = {suspect.probe: suspect.probe.size(suspect.measured) for suspect in suspects}
    targets, readings = sample.targets.on(refitter.baseline), []
    for suspect in suspects:
        probe, attempts = suspect.probe, []
        for candidate in probe.candidates():
            yield Progress("screen", DRAWS + 1, DRAWS + 1)
            attempts.append(refitter.attempt(candidate))
        repair = preferred(
            refitter.with_sound_forms([a for a in attempts if isinstance(a, Repair)])
        )
        failures = tuple(a for a in attempts if isinstance(a, Unfitted))
        finding = Finding(
            kind=kind,
            variables=[variable.name for variable in probe.variables],
            pvalue=pvalue,
            # Probes of the same variables each see a part of one fault: at least the largest.
            size=max(size for peer, size in sizes.items() if peer.variables == probe.variables),
            threshold=sample.settings.threshold,
            description=probe.describe(suspect.measured),
            repair=repair,
            change=largest_change(targets, repair.fit) if repair else None,
            unfitted=() if repair and repair.helps else failures[:1],
            picture=probe.picture(),
        )
        readings.append(finding)
    lead, *others = ranked(readings)
    unfitted = dict.fromkeys(
        u for f in (lead, *others) for u in f.unfitted if f is lead or not (f.repair or u.elsewhere)
    )
    return replace(lead, unfitted=tuple(unfitted))


def _confirmed(finding: Finding, checks_run: int) -> Finding:
    """With the likelihood's p-value, if that is the larger. Dropout cannot mislead it."""
    if finding.repair is None:
        return finding
    return replace(finding, pvalue=max(finding.pvalue, min(1, finding.repair.pvalue * checks_run)))


def _beyond_the_noise(findings: dict[str, Finding], sample: Sample) -> Steps[dict[str, Finding]]:
    """Overdispersion trips other checks, so where it leads they must pass once it is mended too."""
    lead, *others = ranked(findings.values())
    if not (others and lead.repair and lead.repair.helps and lead.repair.candidate.adds_noise):
        return findings
    mended = take_sample(lead.repair.fit, sample.settings, sample.targets)
    checks, evidence = yield from run_checks(mended)
    after, left = {check.kind: check.pvalue for check in checks}, {lead.kind: lead}
    for finding in others:
        kind, unfitted = finding.kind, finding.unfitted
        if (pvalue := after[kind]) and pvalue <= ALPHA and finding.repair is None:
            suspects = _suspects([o for o in evidence if o.kind == kind])
            # So that the code for another program has both repairs.
            unfitted = (yield from _finding(pvalue, suspects, Refitter(mended.fit))).unfitted
        left[kind] = replace(finding, pvalue=max(finding.pvalue, pvalue or 0), unfitted=unfitted)
    return left


def _explain(
    sample: Sample, checks: list[CheckStatus], evidence: list[Evidence], refitter: Refitter
) -> Steps[ScreenResult]:
    findings, checks_run = {}, sum(check.pvalue is not None for check in checks)
    for check in checks:
        if check.pvalue is not None and check.significant:
            suspects = _suspects([o for o in evidence if o.kind == check.kind])
            found = yield from _finding(check.pvalue, suspects, refitter)
            related = sample.follow_up is not None and sample.follow_up.related
            findings[check.kind] = _confirmed(found, checks_run) if related else found
    notes = sample.notes
    if significant := [kind for kind, finding in findings.items() if finding.pvalue <= ALPHA]:
        findings = yield from _beyond_the_noise(findings, sample)
        if echoes := listing(kind for kind in significant if findings[kind].pvalue > ALPHA):
            notes += (_ECHOES.format(echoes),)
        left = (o for o in evidence if o.kind in significant and findings[o.kind].pvalue <= ALPHA)
        if (best := findings[max(left, key=lambda o: o.strength).kind]).elsewhere:
            findings[best.kind] = replace(best, leads=True)
    return ScreenResult(
        checks=[
            replace(check, pvalue=findings[check.kind].pvalue) if check.kind in findings else check
            for check in checks
        ],
        findings=ranked(finding for finding in findings.values() if finding.pvalue <= ALPHA),
        predictors=[predictor.name for predictor in sample.predictors],
        cluster=sample.cluster.name,
        time=sample.time.name if sample.time else None,
        follow_up=sample.follow_up,
        fit=sample.fit,
        draws=DRAWS,
        seed=sample.settings.seed,
        notes=notes,
    )


def screen_sample(sample: Sample, refitter: Refitter | None = None) -> Steps[ScreenResult]:
    checks, evidence = yield from run_checks(sample)
    return (yield from _explain(sample, checks, evidence, refitter or Refitter(sample.fit)))


def detects(sample: Sample) -> Steps[bool]:
    """Whether any check is significant, with no refits. For responses that caused no dropout."""
    checks, _ = yield from run_checks(sample)
    return any(check.significant for check in checks)
