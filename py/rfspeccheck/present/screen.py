"""The screen's result."""

from typing import Any

from ..diagnose.screening.checks import CHECKS
from ..diagnose.screening.findings import CheckStatus, ScreenResult
from ..text import columns, p_digits, paragraph
from .figures import draw_findings as plot

__all__ = ["plot", "record", "text"]


def _status(status: CheckStatus) -> dict[str, Any]:
    check, pvalue = CHECKS[status.kind], status.pvalue
    p_text = "not run" if pvalue is None else p_digits(pvalue)
    words = {name: getattr(check, name) for name in ("label", "question", "manual")}
    return {**vars(status), **words, "p_text": p_text}


def record(screen: ScreenResult) -> dict[str, Any]:
    plain = ["pvalue", "summary", "predictors", "cluster", "time", "n_obs", "draws", "seed"]
    return {
        **{name: getattr(screen, name) for name in plain},
        "checks": list(map(_status, screen.checks)),
        "findings": [finding.to_dict() for finding in screen.findings],
        "notes": list(screen.notes),
        "report": text(screen),
    }


def text(screen: ScreenResult) -> str:
    table = [[c["kind"], c["question"], c["p_text"]] for c in map(_status, screen.checks)]
    table.insert(0, ["", "", "Family-wise p"])
    findings = [f"{i}. {finding}" for i, finding in enumerate(screen.findings, 1)]
    notes = [f"{kind} did not run. {reason}" for kind, reason in screen.not_run.items()]
    notes += [f"Visits were ordered by {screen.time}."] if screen.time else []
    top = ["The screen", paragraph(screen.summary), *findings, columns(table, "<<>")]
    return "\n\n".join([*top, *map(paragraph, (*screen.notes, *notes))])
