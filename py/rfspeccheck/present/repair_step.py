"""One model along a path of repairs."""

from typing import Any

from ..diagnose.rule.result import VERDICTS
from ..repair_path import RepairStep
from ..text import p_value
from . import finding


def record(step: RepairStep) -> dict[str, Any]:
    rule = step.analysis.rule
    return {
        **step.fit.model.to_dict(),
        "kind": step.kind,
        "description": step.repair.action if step.repair else "The original model",
        "bic": step.fit.bic,
        "delta_bic": step.delta_bic,
        "singular": step.fit.singular,
        "observed": rule and rule.observed,
        "flagged": None if rule is None or rule.undecided else bool(rule.flagged),
        "B": len(rule.null) if rule else 0,
        "screen_pvalue": step.screen.pvalue,
        "notes": list(step.screen.notes),
        "facts": _facts(step),
        "remarks": _remarks(step),
        "findings": list(map(finding.brief, step.screen.findings)),
        "alternatives": [{**r.to_dict(), "description": r.action} for r in step.alternatives],
    }


def _facts(step: RepairStep) -> list[tuple[str, str]]:
    facts = [("Published rule", _rule_text(step)), ("Screen", _screen_text(step))]
    return [("Change in BIC", f"{step.delta_bic:+,.1f}"), *facts] if step.repair else facts


def _remarks(step: RepairStep) -> list[str]:
    others = (f"Alternative: {r.action} (BIC {r.delta_bic:+,.1f})" for r in step.alternatives)
    return [*["The fit is singular."] * step.fit.singular, *step.screen.notes, *others]


def _rule_text(step: RepairStep) -> str:
    rule = step.analysis.rule
    if rule is None:
        return "Did not run"
    r2 = f"R² = {rule.observed:.3f}"
    if rule.flagged is None and not rule.undecided:
        return f"{VERDICTS[False]} ({r2}, under τ, so no permutation is needed)"
    return f"{rule.verdict} ({r2}, {len(rule.null)} permutations)"


def _screen_text(step: RepairStep) -> str:
    screen = step.screen
    if screen.pvalue is None:
        return "No check could run"
    material = "; ".join(map(finding.title, screen.material))
    if step.analysis.scale and step.analysis.scale.material:
        material = "; ".join(filter(None, [material, "The scale of the response"]))
    return f"{material or 'Nothing material'} ({p_value(screen.pvalue)})"


def text(step: RepairStep) -> str:
    title = (
        f"{step.repair.action} (BIC {step.repair.delta_bic:+,.1f})"
        if step.repair
        else "The original model"
    )
    lines = [
        str(step.fit.model),
        f"Published rule: {_rule_text(step)}",
        f"Screen: {_screen_text(step)}",
        *_remarks(step),
    ]
    return "\n   ".join([title, *lines])
