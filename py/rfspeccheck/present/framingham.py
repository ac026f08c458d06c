"""Our Framingham table beside the published one."""

from typing import Any

from ..simulation.framingham import AR1_NOTE, Comparison
from ..simulation.published import CREDIT
from ..text import columns, paragraph


def record(comparison: Comparison) -> dict[str, Any]:
    settings = {"B": comparison.B, "trees": comparison.trees, "seed": comparison.seed}
    return {"rows": comparison.rows, **settings, "note": AR1_NOTE, "credit": CREDIT}


def text(comparison: Comparison) -> str:
    table, found = [["", "", "AIC", "BIC", "R²", "null 95%", "flagged"]], []
    for row in comparison.rows:
        for whose, digits in (("published", 0), ("ours", 2)):
            aic, bic, r2, low, high, flagged = row[whose].values()
            name = row["model"] if whose == "published" else ""
            criteria = [f"{value:.{digits}f}" for value in (aic, bic)]
            null = f"{low:.3f}, {high:.3f}"
            table.append([name, whose, *criteria, f"{r2:.3f}", null, "yes" if flagged else "no"])
        kinds = (
            f"{f['kind']} in {', '.join(f['variables'])}"
            f" ({'material' if f['material'] else 'small'})"
            for f in row["findings"]
        )
        found.append(paragraph(f"{row['model']}: {'; '.join(kinds) or 'nothing'}", " "))
    settings = f"B = {comparison.B}, {comparison.trees} trees, seed {comparison.seed}. {CREDIT}"
    screen = "The screen finds:\n" + "\n".join(found)
    return "\n\n".join([columns(table, "<<<<>>>"), screen, *map(paragraph, (AR1_NOTE, settings))])
