"""The screen's result."""

from collections.abc import Iterator
from typing import Any

from ..diagnose.screening.checks import CHECKS
from ..diagnose.screening.readings import CheckStatus
from ..diagnose.unusual.words import omitted_text
from ..judge.findings import ScreenResult
from ..text import columns, listing, p_digits, p_value, paragraph
from .figures import draw_findings as plot

__all__ = ["notes", "plot", "record", "summary", "text"]


def summary(screen: ScreenResult) -> str:
    if screen.pvalue is None:
        return "None of the screen's checks can run on this design."
    together = f"Together the checks give {p_value(screen.pvalue)}, over {screen.draws} draws."
    if not screen.findings:
        return (
            f"{together} The screen found nothing. That does not show that the model is right: a "
            "fault can be too small for this design to reveal."
        )
    return together + " The likeliest cause comes first." * (len(screen.findings) > 1)


def notes(screen: ScreenResult) -> Iterator[str]:
    if (unusual := screen.unusual) and unusual.set_aside:
        rows = omitted_text(unusual.gross, unusual.fit.design)
        yield f"The screen ran without {rows}, so as not to be misled."
    if lost := screen.incomplete:
        yield f"The screen refitted the model without {lost:,} of its rows, which lack a predictor."
    if screen.echoes:
        yield (
            f"That fault also showed under {listing(screen.echoes)}, but no sign is left "
            "once it is mended. The p-value there is from the mended model."
        )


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
    more = [f"{kind} did not run. {reason}" for kind, reason in screen.not_run.items()]
    more += [f"Visits were ordered by {screen.time}."] if screen.time else []
    top = ["The screen", paragraph(screen.summary), *findings, columns(table, "<<>")]
    return "\n\n".join([*top, *map(paragraph, (*screen.notes, *more))])
