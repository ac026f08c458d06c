"""One conclusion in words: how it was checked, and what that did."""

from collections.abc import Iterator
from typing import Any

from ..effects.change import verdict
from ..judge.checking import Basis, Obstacle
from ..judge.conclusions import Conclusion, Omission
from ..text import capitalised, listing, p_value, uncapitalised
from .change import distinguishable, movement, turn_text
from .effects import plain
from .repair import failure_text
from .unusual_words import omitted_text

STATUS_TEXTS = {
    "changes": "Does not hold",
    "fragile": "Borderline",
    "unchecked": "Cannot be checked",
    "moves": "Holds, but the figures move",
    "holds": "Holds",
}


def _obstacle(obstacle: Obstacle) -> str:
    about = obstacle.about
    if obstacle.failure:
        return f"{about} could not be fitted. {failure_text(obstacle.failure)}"
    return {
        "unanswered": "The repaired model has no such effect.",
        "gaps": f"It compares whole levels of {about}, which is missing in some of the rows.",
        "few": f"Too few levels of {about} inform it for robust errors.",
    }.get(obstacle.cause, about)


def errors_text(how: Basis) -> str:
    """As the object of a sentence."""
    if how.clusters:
        name, groups = how.clusters
        return f"cluster-robust (CR2) errors over the {groups.count:,} levels of {name}"
    if how.added:
        terms = listing(term.spell() for term in how.added)
        return f"a refit with {terms}, so that the effect may vary over each factor"
    return "the model's own errors, as it lets the effect vary wherever it can"


def grounds(how: Basis) -> Iterator[str]:
    """The sentences on what else the check rests on."""
    if how.borrowed and how.clusters:
        yield f"The model lacks {how.clusters[0]}, but the effect compares whole levels of it."
    if how.repairs:
        repairs = "; ".join(uncapitalised(repair.action) for repair in how.repairs)
        yield f"The check rests on the repaired model ({repairs})."


def basis(conclusion: Conclusion[Any]) -> str:
    if isinstance(how := conclusion.how, Obstacle):
        return _obstacle(how)
    return " ".join([f"{capitalised(errors_text(how))}.", *grounds(how)])


def _once_checked(conclusion: Conclusion[Any]) -> str:
    name, change = conclusion.name, conclusion.change
    if conclusion.checked is None:
        return f"{name} cannot be checked. {conclusion.basis}"
    if change.turn:
        figures = (
            f"{p_value(change.before.pvalue)} as fitted and {p_value(change.after.pvalue)} checked"
        )
        slight = not (conclusion.real and change.overturns)
        chance = " So small a difference can be chance: treat it as borderline." * slight
        return f"Once checked, {name} {turn_text(change)} ({figures}).{chance}"
    stands = f"{'is' if verdict(change.after) else 'is not'} {distinguishable(change.ratio)}"
    moved = f", but {movement(change, named=False)}" if conclusion.real and change.notable else ""
    return f"{name} {stands}, both as fitted and once checked{moved}."


def rows_text(omission: Omission[Any], conclusion: Conclusion[Any]) -> str:
    return omitted_text(omission.omitted, conclusion.question.fit.design)


def sentence(conclusion: Conclusion[Any]) -> str:
    sentences = [_once_checked(conclusion)]
    for omission in conclusion.omissions:
        change, without = omission.change, f"Without {rows_text(omission, conclusion)}"
        if change.turn:
            sentences.append(f"{without}, it {turn_text(change)} ({p_value(change.after.pvalue)}).")
        elif omission.grave and change.notable:
            sentences.append(f"{without}, {movement(change, named=False)}.")
    return " ".join(sentences)


text = sentence


def record(conclusion: Conclusion[Any]) -> dict[str, Any]:
    words = {name: getattr(conclusion, name) for name in ("name", "status", "sentence", "basis")}
    results = {"fitted": plain(conclusion.fitted), "checked": plain(conclusion.checked)}
    return {**words, "status_text": STATUS_TEXTS[conclusion.status], **results}
