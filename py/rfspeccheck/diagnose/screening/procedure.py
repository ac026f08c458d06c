"""The screen: measure every probe on every draw, combine them, and explain what is significant."""

import math

import numpy as np

from ...arrays import Floats
from ...steps import Progress, Steps
from . import between, serial, shape, slope, spread
from .findings import ALPHA, Check, Finding, ScreenResult, is_material
from .null import DRAWS, Null
from .probe import Outcome, Probe, combine
from .repairs import Refitter, Repair
from .sample import Sample

_CHECKS = {
    "shape": shape.probes,
    "slope": slope.probes,
    "serial": serial.probes,
    "spread": spread.probes,
    "between": between.probes,
}
_PROBES_TO_MEND = 3  # Of each check, beside its forest.
_UNMOVED = "With clusters this small, shuffling does not change its statistics."


def run_checks(sample: Sample, seed: int) -> Steps[tuple[list[Check], list[Outcome]]]:
    yield Progress("screen")
    null = Null(sample, seed)
    plans = {kind: probes(null) for kind, probes in _CHECKS.items()}
    parts: dict[Probe, list[Floats]] = {
        probe: [] for plan in plans.values() if not isinstance(plan, str) for probe in plan
    }
    for batch in null.batches() if parts else ():
        yield batch.progress
        for probe, measured in parts.items():
            measured.append((yield from probe.grow(batch)))
    pvalues, outcomes = combine({probe: np.concatenate(own) for probe, own in parts.items()})
    checks = [
        Check(kind, pvalues[kind])
        if kind in pvalues
        else Check(kind, None, plan if isinstance(plan, str) else _UNMOVED)
        for kind, plan in plans.items()
    ]
    return checks, outcomes


def detects(sample: Sample, seed: int) -> Steps[bool]:
    """Whether the family-wise p-value is significant, without the work of explaining it."""
    checks, _ = yield from run_checks(sample, seed)
    return any(check.pvalue is not None and check.pvalue <= ALPHA for check in checks)


def _suspects(outcomes: list[Outcome]) -> list[Outcome]:
    """A check's strongest probes. Its forest comes last, so a named form is preferred."""
    strongest, *rest = sorted(outcomes, key=lambda outcome: -outcome.evidence)
    significant = [strongest, *(outcome for outcome in rest if outcome.pvalue <= ALPHA)]
    named = [outcome for outcome in significant if outcome.probe.form != "forest"]
    return named[:_PROBES_TO_MEND] + [o for o in significant if o.probe.form == "forest"]


def _gain(repair: Repair | None) -> float:
    return math.inf if repair is None else repair.own_delta_bic


def _finding(
    pvalue: float, suspects: list[Outcome], refitter: Refitter, tau: float
) -> Steps[Finding]:
    for outcome in suspects:
        yield from outcome.probe.prepare()
    sizes = {outcome.probe: outcome.probe.size(outcome.measured) for outcome in suspects}
    readings = []
    for outcome in suspects:
        probe, repairs = outcome.probe, list[Repair | None]([None])
        for candidate in probe.candidates():
            yield Progress("screen", DRAWS + 1, DRAWS + 1)
            repairs.append(refitter.attempt(candidate))
        # Probes of the same variables each see a part of one fault, which is at least the largest.
        size = max(size for peer, size in sizes.items() if peer.variables == probe.variables)
        readings.append((outcome, size, min(repairs, key=_gain)))
    kind = suspects[0].probe.kind
    material = [reading for reading in readings if is_material(kind, reading[1], tau)]
    lead, size, repair = min(material or readings, key=lambda reading: _gain(reading[2]))
    return Finding(
        kind=kind,
        variables=[variable.name for variable in lead.probe.variables],
        pvalue=pvalue,
        size=size,
        threshold=tau,
        description=lead.probe.describe(lead.measured),
        repair=repair,
        picture=lead.probe.picture(),
    )


def screen_sample(sample: Sample, threshold: float, seed: int) -> Steps[ScreenResult]:
    checks, outcomes = yield from run_checks(sample, seed)
    refitter, findings = Refitter(sample.fit), []
    for check in checks:
        if check.pvalue is not None and check.pvalue <= ALPHA:
            suspects = _suspects([o for o in outcomes if o.probe.kind == check.kind])
            findings.append((yield from _finding(check.pvalue, suspects, refitter, threshold)))
    return ScreenResult(
        checks=checks,
        # One fault can trip several checks. The one whose repair gains most is the likeliest cause.
        findings=sorted(findings, key=lambda finding: (_gain(finding.repair), finding.pvalue)),
        predictors=[predictor.name for predictor in sample.predictors],
        cluster=sample.cluster.name,
        time=sample.time.name if sample.time else None,
        fit=sample.fit,
        draws=DRAWS,
        seed=seed,
        notes=sample.notes,
    )
