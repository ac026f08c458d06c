"""Power for a design."""

from typing import Any

from ..simulation.design_power import PowerResult
from ..simulation.plantable import PLANTABLE
from ..text import columns, paragraph


def record(power: PowerResult) -> dict[str, Any]:
    rows = [row.to_dict() for row in power.rows]
    return {
        "rows": rows,
        "summary": power.summary,
        "skipped": power.skipped,
        "checks": {
            kind: {"label": PLANTABLE[kind].label, "axis": PLANTABLE[kind].axis}
            for kind in [*(row.kind for row in power.rows), *power.skipped]
            if kind in PLANTABLE
        },
        "replicates": power.replicates,
    }


def text(power: PowerResult) -> str:
    table = [
        [r.kind, f"{r.size:g}", str(r.tally.rule), str(r.tally.screen), str(r.tally.failed)]
        for r in power.rows
    ]
    notes = [
        f"Rates, with 95% intervals, are from {power.replicates} data sets simulated from the "
        "fitted model. Sizes are in the screen's units.",
        *(f"{kind} was not simulated. {reason}" for kind, reason in power.skipped.items()),
    ]
    header = ["fault", "size", "published rule", "screen", "failed fits"]
    top = "\n".join(map(paragraph, power.summary))
    return "\n\n".join([top, columns([header, *table], "<>>>>"), *map(paragraph, notes)])
