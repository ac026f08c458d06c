"""A path of repairs, and whether it mattered."""

from dataclasses import asdict
from typing import Any

from ..effects.results import Effect
from ..repair_path import RepairPath
from ..text import number, p_digits, paragraph
from .blocks import TextTable
from .code import python_code, r_code
from .effects import EffectScale, coefficient_table, plain

CAVEAT = (
    "A model chosen by looking at the data is exploratory: its p-values and intervals do not allow "
    "for the search."
)


def python(path: RepairPath) -> str:
    return python_code(path.final)


def r(path: RepairPath) -> str:
    return r_code(path.final)


def _cells(effect: Effect | None) -> list[str]:
    return (
        [number(effect.estimate), number(effect.se), p_digits(effect.pvalue)]
        if effect
        else [""] * 3
    )


def _tables(path: RepairPath) -> list[TextTable]:
    """The original effects under each model, and the final model's own coefficients."""
    heads = ["", "Original", "Std. Error", "p"]
    rows = [[change.name, *_cells(change.before)] for change in path.changes]
    if any(change.after for change in path.changes):
        heads += ["Repaired", "Std. Error", "p"]
        rows = [row + _cells(c.after) for row, c in zip(rows, path.changes, strict=True)]
    if any(change.rescaled for change in path.changes):
        scale = EffectScale.of(path.final)
        heads += [f"New scale: {scale.name} (95% CI)", "p"]
        for row, change in zip(rows, path.changes, strict=True):
            effect = change.rescaled
            row += [scale.interval(effect), p_digits(effect.pvalue)] if effect else ["", ""]
    caption = "The original effects, before and after (a new curve is read as its average slope)"
    return [
        TextTable(caption, heads, "<" + ">" * (len(heads) - 1), rows),
        coefficient_table(path.final, "The final model's coefficients"),
    ]


def record(path: RepairPath) -> dict[str, Any]:
    return {
        "start": path.start.to_dict(),
        "steps": [step.to_dict() for step in path.steps],
        "stopped": path.stopped,
        "matter": {
            "rows": [
                {"name": c.name}
                | {k: plain(getattr(c, k)) for k in ("before", "after", "rescaled")}
                for c in path.changes
            ],
            "tables": list(map(asdict, _tables(path))),
            "sentence": path.conclusion,
        },
        "final": path.final.to_dict(),
        "code": {"python": path.python, "r": path.r},
        "caveat": CAVEAT,
    }


def text(path: RepairPath) -> str:
    parts = [f"{i}. {step}" for i, step in enumerate([path.start, *path.steps])]
    parts.append(paragraph(path.stopped))
    last = (path.steps or [path.start])[-1]
    if script := next(filter(None, (finding.r for finding in last.screen.material)), None):
        parts.append(f"The first of those repairs in R:\n\n{script}".rstrip())
    if path.steps:
        parts += [
            f"Does it matter?\n{paragraph(path.conclusion)}",
            *map(str, _tables(path)),
            f"In Python:\n\n{path.python}\nIn R:\n\n{path.r}".rstrip(),
            paragraph(CAVEAT),
        ]
    return "\n\n".join(parts)
