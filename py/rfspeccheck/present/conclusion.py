"""One conclusion in words: how it was checked, and what that did."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, cast

from ..effects.change import verdict
from ..effects.results import Effect
from ..fit.base import Fit
from ..formula import label
from ..judge.basis import Basis, Obstacle
from ..judge.conclusions import Conclusion, Omission
from ..text import capitalised, listing, number, p_value, uncapitalised
from ..variants.edits import changes_mean
from ..variants.omissions import Lack
from .change import distinguishable, movement, turn_text
from .effects import EffectScale, plain
from .repair import failure_text
from .response_words import a_model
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
    if family := obstacle.family:
        own = _obstacle(replace(obstacle, family=None))
        return f"It needs {a_model(family)} model, on which the check fails too. {own}"
    if obstacle.failure:
        return f"{about} could not be fitted. {failure_text(obstacle.failure)}"
    return {
        "response": "A linear model does not suit this response.",
        "unmended": f"The model has {about}, and its repair could not be fitted here.",
        "lag": f"{about} is an earlier response. Beside a random effect that biases its own "
        "estimate and those that go with it, so model the errors' correlation instead.",
        "unanswered": "The repaired model has no such effect.",
        "gaps": f"It compares whole levels of {about}, which is missing in some of the rows.",
        "separated": "Separation leaves it no finite estimate, so report its one-sided bound.",
        "few": "Too few clusters inform it.",
    }.get(obstacle.cause, about)


def _names(lack: Lack) -> str:
    return (" × " if lack.kind == "between" else " and ").join(map(label, lack.about))


def allowance(lack: Lack) -> str:
    """What a rival adds, as the object of "allows for"."""
    names, level = _names(lack), lack.grouping.name if lack.grouping else ""
    return {
        "between": f"each {level}'s mean of {names}",
        "curve": f"a curve in {names}",
        "times": f"any course over {names}",
        "product": f"an interaction of {names}",
        "dropout": f"dropout, by a free mean and covariance over {names}",
        "lag": f"the bias of a lagged response, by putting correlated errors in place of {names}",
    }[lack.kind]


def assumption(lack: Lack) -> str:
    """What the user's model takes for granted, as the object of "rests on"."""
    names, level = _names(lack), lack.grouping.name if lack.grouping else ""
    return {
        "between": f"{names} acting between levels of {level} as it does within them",
        "curve": f"a straight line in {names}",
        "times": f"the course over {names} that the model assumes",
        "product": f"there being no interaction of {names}",
        "dropout": "the model's mean and covariance being right for those who left",
        "lag": f"{names} being unrelated to the clusters' own effects",
    }[lack.kind]


def errors_text(how: Basis) -> str:
    """As the object of a sentence."""
    method = "t intervals" if how.fit.model.generalised else "Kenward-Roger errors"
    terms = listing(term.spell() for term in how.added)
    own = f"{method} from a refit with {terms}" if terms else method
    if how.clusters is None:
        return own
    name, groups = how.clusters
    return (
        f"cluster-robust (CR2) errors over the {groups.count:,} levels of {name}, or {own} if wider"
    )


def grounds(how: Basis) -> Iterator[str]:
    """The sentences on what else the check rests on."""
    if how.recast:
        link = f", with the {how.fit.model.law.link} link" * how.recast.converted
        yield f"The check used {a_model(how.fit.model.family)} model{link}."
        if how.recast.converted:
            yield "Its effects are given in points of the rating, at the scale's average steepness."
    if how.integrated:
        yield "The check used adaptive quadrature, with as many points as it needed."
    if how.borrowed and how.clusters:
        yield f"The model lacks {how.clusters[0]}, but the effect compares whole levels of it."
    if how.repairs:
        repairs = "; ".join(uncapitalised(repair.action) for repair in how.repairs)
        yield f"The check rests on the repaired model ({repairs})."
    if how.rivals:
        yield f"It allows for {listing(dict.fromkeys(map(allowance, how.rivals)), 4)}."


def basis(conclusion: Conclusion[Any]) -> str:
    if isinstance(how := conclusion.how, Obstacle):
        return _obstacle(how)
    return " ".join([f"{capitalised(errors_text(how))}.", *grounds(how)])


def _why_it_turned(conclusion: Conclusion[Any]) -> str:
    how, change = conclusion.how, conclusion.change
    assert isinstance(how, Basis)
    if how.recast and how.recast.turns and change.overturns:
        model = f"the {how.fit.model.law.title} model"
        if change.turn == "gained":
            return f" The ends of the recorded scale hid it, and {model} allows for them."
        return (
            " As fitted, it exists only on the recorded scale: an effect looks smaller near that "
            f"scale's end, and {model} allows for it."
        )
    denied = [k for k in how.causes if k in how.contradicted and k.kind != "dropout"]
    mended = [r for r in how.repairs if changes_mean(conclusion.question.fit.design.model, r.model)]
    if change.overturns and denied:
        return f" It rested on {assumption(denied[0])}, which the data contradicts."
    if change.overturns and change.shifts and mended:
        repairs = "; ".join(uncapitalised(repair.action) for repair in mended)
        return f" The estimate moves once the mean is repaired ({repairs})."
    if change.overturns and how.causes:
        rests = listing(dict.fromkeys(map(assumption, how.causes[:2])))
        return f" The fitted result rests on {rests}, which the data neither shows nor rules out."
    if change.overturns and conclusion.real:
        return ""
    return " So small a difference can be chance: treat it as borderline."


def split_sentence(conclusion: Conclusion[Any]) -> str:
    split, scale = conclusion.split, EffectScale.of(cast(Fit, conclusion.question.fit))
    if split is None or not isinstance(conclusion.checked, Effect):
        return ""
    return (
        f"Within each {split.grouping}, the effect of {conclusion.name} is "
        f"{scale.in_prose(conclusion.checked)}; between them it is {scale.in_prose(split.between)}."
    )


def _once_checked(conclusion: Conclusion[Any]) -> str:
    name, change = conclusion.name, conclusion.change
    if conclusion.checked is None:
        return f"{name} cannot be checked. {conclusion.basis}"
    if conclusion.turns is not None:
        return (
            f"The slope of {name} is no summary of its effect: the response follows a curve that "
            f"turns back near {number(conclusion.turns, 3)}."
        )
    if change.turn:
        figures = (
            f"{p_value(change.before.pvalue)} as fitted and {p_value(change.after.pvalue)} checked"
        )
        return f"Once checked, {name} {turn_text(change)} ({figures}).{_why_it_turned(conclusion)}"
    stands = f"{'is' if verdict(change.after) else 'is not'} {distinguishable(change.ratio)}"
    moved = f", but {movement(change, named=False)}" if conclusion.real and change.notable else ""
    return f"{name} {stands}, both as fitted and once checked{moved}."


def rows_text(omission: Omission[Any], conclusion: Conclusion[Any]) -> str:
    return omitted_text(omission.omitted, conclusion.question.fit.design)


def sentence(conclusion: Conclusion[Any]) -> str:
    sentences = [_once_checked(conclusion), *filter(None, [split_sentence(conclusion)])]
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
