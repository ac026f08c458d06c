"""A path of repairs, and whether it mattered."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from ..effects.change import Change
from ..effects.results import Effect
from ..repair_path import Declined, RepairPath
from ..text import capitalised, listing, number, p_digits, paragraph
from ..variants.edits import changes_mean
from ..variants.refits import NoFit
from ..variants.repairs import Unfitted
from .blocks import TextTable
from .change import movement, quoted, turn_text
from .code import python_code, r_code
from .effects import EffectScale, coefficient_table, plain
from .repair import advice, barred_text, unfitted_text
from .response_words import kind_advice, kind_text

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


def _declined(declined: Declined) -> str:
    repair, why = declined.repair, declined.why
    if isinstance(why, NoFit):
        return unfitted_text(Unfitted(repair.action, why))
    tailored = f"“{repair.action}” would tailor an earlier repair to this data."
    return {"barred": barred_text(repair), "tailored": tailored}.get(why, advice(repair))


def stopped(path: RepairPath) -> str:
    last, scale = path.last, path.start.analysis.scale
    match path.ending:
        case "family" if scale and (kind := scale.kind):
            return (
                f"{kind_text(kind)}, so no repair of a linear model suits it. {kind_advice(scale)}"
            )
        case "limit":
            return f"A material finding remains after step {len(path.steps)}."
        case "tried":
            return "Nothing material remains." if last.is_mended else "A material finding remains."
        case "stuck":
            failures = (unfitted_text(u) for f in last.screen.material for u in f.unfitted)
            stuck = "A material finding remains, but no repair of it can be made."
            return " ".join([stuck, *failures, *map(_declined, path.declined)])
    if last.analysis.rule and last.analysis.rule.flagged:
        return "The screen finds nothing material, but the published rule flags the model."
    return "The screen finds nothing material now, which does not show that the model is right."


def _verdicts(path: RepairPath, changes: list[Change[Effect]], shifted: bool) -> Iterator[str]:
    """The repaired model's own verdicts, and where the checked intervals say otherwise."""
    turned, checked = {c.name: c for c in changes if c.turn}, path.start.analysis.conclusions
    failed = [c.name for c in checked.having("changes")] if checked else []
    if turned:
        moves = listing((f"{quoted(name)} {turn_text(c)}" for name, c in turned.items()), 4)
        yield f"A conclusion moved: in the repaired model, at the 5% level, {moves}."
    if unseen := [name for name in failed if name not in turned]:
        yield (
            f"The checked intervals change the result for {listing(map(quoted, unseen), 4)}. The "
            "repaired model's own figures below do not replace those."
        )
    if checked and (kept := [n for n in turned if checked[n].status in ("holds", "moves")]):
        names = listing(map(quoted, kept), 4)
        yield f"On your own model, the checked interval keeps the verdict for {names}."
    if not (turned or failed):
        stands = "Every verdict at the 5% level stands, but an estimate moved."
        yield stands if shifted else "No conclusion moved at the 5% level."


def _asked(path: RepairPath) -> set[str]:
    return {question.name for question in path.start.measured.questions}


def conclusion(path: RepairPath) -> str:
    if not path.steps:
        return "The model is unchanged."
    changes, rescaled = (
        [c for c in own if c.name in _asked(path)] for own in (path.changes, path.rescaled)
    )
    notable = sorted((c for c in changes if c.notable), key=lambda change: -change.severity)
    shifted = sorted((c for c in notable if c.shifts), key=lambda change: -change.shift)
    sentences = list(_verdicts(path, rescaled or changes, bool(shifted)))
    movements = [movement(change) for change in (shifted or notable)[:3]]
    if rescaled and movements:
        movements[0] = f"before the change of scale, {movements[0]}"
    sentences += [f"{capitalised(text)}." for text in movements]
    repairs = (finding.repair for finding in path.last.screen.material)
    if rescaled:
        sentences.append(
            "On the new scale the effects have other units, so only their signs and their "
            "verdicts are compared."
        )
    elif shifted and any(r and changes_mean(path.final.model, r.model) for r in repairs):
        sentences.append(
            "The mean is still wrong, so the estimates depend on how the model weighs the rows. "
            "The original model's checked intervals answer the original question."
        )
    return " ".join(sentences)


def _effects(path: RepairPath) -> dict[str, dict[str, Effect | None]]:
    """Each effect before, after, and on the new scale."""
    rows: dict[str, dict[str, Effect | None]] = {}
    for change in (*path.changes, *path.rescaled):
        row = rows.setdefault(
            change.name, {"before": change.before, "after": None, "rescaled": None}
        )
        row["rescaled" if change.rescaled else "after"] = change.after
    return rows


def _tables(path: RepairPath) -> list[TextTable]:
    """The questions under each model (or else every effect), and the final model's coefficients."""
    scale, rows = EffectScale.of(path.final), []
    heads = [
        "",
        "Original",
        "Std. Error",
        "p",
        *["Repaired", "Std. Error", "p"] * bool(path.changes),
    ]
    heads += [f"New scale: {scale.name} (95% CI)", "p"] * bool(path.rescaled)
    effects, asked = _effects(path), _asked(path)
    for name, own in ({k: effects[k] for k in effects if k in asked} or effects).items():
        rows.append([name, *_cells(own["before"]), *_cells(own["after"]) * bool(path.changes)])
        if path.rescaled:
            effect = own["rescaled"]
            rows[-1] += [scale.interval(effect), p_digits(effect.pvalue)] if effect else ["", ""]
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
                {"name": name} | {key: plain(effect) for key, effect in own.items()}
                for name, own in _effects(path).items()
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
    if script := next(filter(None, (finding.r for finding in path.last.screen.material)), None):
        parts.append(f"The first of those repairs in R:\n\n{script}".rstrip())
    if path.steps:
        parts += [
            f"Does it matter?\n{paragraph(path.conclusion)}",
            *map(str, _tables(path)),
            f"In Python:\n\n{path.python}\nIn R:\n\n{path.r}".rstrip(),
            paragraph(CAVEAT),
        ]
    return "\n\n".join(parts)
