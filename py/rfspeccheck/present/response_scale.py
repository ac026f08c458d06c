"""The scale of the response."""

from typing import Any

from ..diagnose.scale import ResponseScale
from ..judge.headline import rescaling
from .blocks import Section


def section(scale: ResponseScale) -> Section:
    paragraphs = [f"{scale.kind.description}. {scale.kind.advice}"] if scale.kind else []
    if repair := scale.repair:
        others = [f"Or: {other.advice}" for other in scale.transforms if other is not repair]
        small = ["The gain is modest, and no conclusion turns on it."] * (not scale.material)
        paragraphs.append(" ".join([f"{scale.description}.", repair.advice, *others, *small]))
    return Section(
        "The scale of the response",
        "flag" if scale.family or scale.material else "small" if paragraphs else "clear",
        "the-scale-of-the-response",
        paragraphs or ["Nothing points to another scale or another family."],
        actions=rescaling(scale),
    )


def record(scale: ResponseScale) -> dict[str, Any]:
    return {
        "kind": scale.kind and scale.kind.name,
        "family": scale.family,
        "material": scale.material,
        "repair": scale.repair and scale.repair.to_dict(),
    }


def text(scale: ResponseScale) -> str:
    return str(section(scale))
