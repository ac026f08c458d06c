"""The study, said back in a sentence."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any

from ..names import suggests
from ..study.facts import Part, Study
from ..table.table import ROW
from ..text import capitalised, listing, paragraph

_MOST_ARMS = 4
_IRREGULAR = {"child": "children", "person": "people", "mouse": "mice", "woman": "women"}
_PARTS = {
    "response": "the response",
    "covariates": "the covariates",
    "cluster": "who was measured",
    "groups": "the grouping",
    "exposure": "the exposure",
    "time": "the time",
    "kind": "the response’s kind",
}
_KINDS = {"count": "a count", "rating": "a rating"}


@dataclass(frozen=True)
class Phrase:
    """One that was guessed has its `evidence`."""

    text: str
    evidence: str | None = None


def _plural(name: str) -> str | None:
    """None for a name that is no plain word, as id and age2 are not."""
    word = name.lower()
    if not (word.isascii() and word.isalpha() and len(word) > 2 and name[1:].islower()):
        return None
    if word.endswith(("id", "ary")) or not set(word) & set("aeiouy"):
        return None
    if word.endswith("y") and word[-2] not in "aeiou":
        return f"{word[:-1]}ies"
    ending = "es" if word.endswith(("ss", "ch", "sh", "x")) else "" if word[-1] == "s" else "s"
    return _IRREGULAR.get(word, word + ending)


def _counted(study: Study, name: str) -> str:
    return f"{study.sizes[name]:,} {_plural(name) or 'levels of ' + name.replace(':', ' × ')}"


def _when(study: Study, time: str) -> str:
    if not study.visits:
        return f"over {time}"
    noun = _plural(time) if suggests("time", time) else None
    return f"at {len(study.visits):,} {noun or f'values of {time}'}"


def _exposure(study: Study) -> str:
    name, arms = study.exposure, study.arms
    levels = f"{name} {listing(arms, conjunction='or')}" if 0 < len(arms) <= _MOST_ARMS else name
    if not study.randomised:
        return f"compared by {name}" + (
            ", which was only observed" if study.randomised is False else ""
        )
    if study.randomised == study.cluster[0]:
        return f"randomised to {levels}"
    return (
        f"with each {'row' if study.randomised == ROW else study.randomised} randomised to {levels}"
    )


def _parts(study: Study) -> Iterator[tuple[Part, str]]:
    yield "cluster", _counted(study, ":".join(study.cluster))
    if study.groups:
        yield "groups", f"with {listing(_counted(study, name) for name in study.groups)}"
    if study.exposure:
        yield "exposure", _exposure(study)
    if study.time:
        yield "time", f"measured {_when(study, study.time)}"
    if "kind" in study.guessed:
        yield "kind", f"with {_KINDS[study.kind]} as the response"


def phrases(study: Study) -> list[Phrase]:
    return [Phrase(text, study.guessed.get(part)) for part, text in _parts(study)]


def facts(study: Study) -> str:
    """As the object of a sentence in a paper."""
    return ", ".join(text for part, text in _parts(study) if part != "kind")


def sentence(study: Study) -> str:
    said = f"{capitalised(', '.join(phrase.text for phrase in phrases(study)))}."
    guessed = listing(_PARTS[part] for part, _ in _parts(study) if part in study.guessed)
    return f"{said} We guessed {guessed}." if guessed else said


def text(study: Study) -> str:
    guesses = [f"We guessed {_PARTS[part]}, as {why}." for part, why in study.guessed.items()]
    asked = [doubt.question for doubt in study.doubts]
    return "\n\n".join(
        paragraph(" ".join(p)) for p in ([f"{capitalised(facts(study))}."], guesses, asked) if p
    )


def record(study: Study) -> dict[str, Any]:
    said = {"sentence": sentence(study), "phrases": list(map(asdict, phrases(study)))}
    doubts = [
        asdict(doubt) | {"answers": [{"label": k, "settings": v} for k, v in doubt.answers.items()]}
        for doubt in study.doubts
    ]
    return asdict(study) | {"control": study.control, "doubts": doubts, **said}
