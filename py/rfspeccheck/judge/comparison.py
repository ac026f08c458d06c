"""The original model's effects beside the repaired model's."""

from dataclasses import dataclass

from ..effects.change import Change, turn
from ..effects.questions import Targets, coefficients
from ..effects.results import Effect
from ..fit.base import Fit
from ..text import capitalised, listing


@dataclass(frozen=True)
class Comparison:
    """`after` is from the last model on the original scale, and `rescaled` from one on another."""

    name: str
    before: Effect
    after: Effect | None
    rescaled: Effect | None


def _effects(targets: Targets) -> dict[str, Effect]:
    return {target.name: targets.fit.contrast(target.weights[0]) for target in targets.effects}


def compare(targets: Targets, repaired: list[Fit]) -> list[Comparison]:
    start = targets.fit
    shown = {target.name: target for target in (*coefficients(start), *targets.effects)}
    carried = original = Targets(start, tuple(shown.values()))
    same_scale = None
    for fit in repaired:
        carried = carried.on(fit)
        if fit.model.formula.response == start.model.formula.response:
            same_scale = carried
    after = _effects(same_scale) if same_scale else {}
    rescaled = _effects(carried) if repaired and carried is not same_scale else {}
    return [
        Comparison(name, before, after.get(name), rescaled.get(name))
        for name, before in _effects(original).items()
    ]


def conclusion(comparisons: list[Comparison], ratio: str | None, misshapen: bool) -> str:
    """Whether a verdict at the 5% level turned, and whether an estimate or its error moved.

    `misshapen` says that the final model's mean still has a material fault.
    """
    turned = [
        f"{c.name} {how}"
        for c in comparisons
        if (final := c.rescaled or c.after) and (how := turn(c.before, final, ratio))
    ]
    changes = [Change(c.name, c.before, c.after, ratio) for c in comparisons if c.after]
    notable = sorted((c for c in changes if c.notable), key=lambda change: -change.severity)
    shifted = sorted((c for c in notable if c.shifts), key=lambda change: -change.shift)
    if turned:
        sentences = [f"A conclusion moved: at the 5% level, {listing(turned, 4)}."]
    elif shifted:
        sentences = ["Every verdict at the 5% level stands, but an estimate moved."]
    else:
        sentences = ["No conclusion moved at the 5% level."]
    movements = [change.movement() for change in (shifted or notable)[:3]]
    rescaled = any(c.rescaled for c in comparisons)
    if rescaled and movements:
        movements[0] = f"before the change of scale, {movements[0]}"
    sentences += [f"{capitalised(movement)}." for movement in movements]
    if rescaled:
        sentences.append(
            "On the new scale the effects have other units, so only their signs and their "
            "verdicts are compared."
        )
    elif shifted and misshapen:
        sentences.append(
            "The mean is still wrong, so the estimates depend on how the model weighs the rows. "
            "The original model's checked intervals answer the original question."
        )
    return " ".join(sentences)
