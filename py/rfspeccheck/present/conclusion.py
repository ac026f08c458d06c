"""One conclusion in words: how it was checked, and what that did."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any, cast

from ..effects.change import verdict
from ..effects.predictors import words
from ..effects.results import Effect
from ..fit.base import Fit
from ..judge.basis import Basis, Obstacle
from ..judge.conclusions import Conclusion, Omission
from ..judge.uneven import UNEVEN
from ..text import capitalised, listing, number, p_value, uncapitalised
from ..variants.edits import changes_mean
from ..variants.omissions import Lack
from .change import movement, turn_text
from .effects import EffectScale, plain
from .repair import failure_text
from .response_words import a_model
from .standing import checking, evidence
from .unusual_words import omitted_text

if TYPE_CHECKING:
    from ..analysis import Analysis


def _obstacle(obstacle: Obstacle) -> str:
    about = obstacle.about
    if family := obstacle.family:
        own = _obstacle(replace(obstacle, family=None))
        return f"It needs {a_model(family)} model, on which the check fails too. {own}"
    if obstacle.failure:
        why = failure_text(obstacle.failure)
        return f"The model for checking, {about}, could not be fitted. {why}"
    return {
        "response": "A linear model does not suit this response.",
        "unmended": f"{about}. That can bias the estimates, and its repair cannot be fitted here.",
        "lag": f"{about} is an earlier response. Beside a random effect that biases its own "
        "estimate and those that go with it, so model the errors' correlation instead.",
        "unanswered": "The repaired model has no such effect.",
        "gaps": f"It compares whole levels of {about}, which is missing in some of the rows.",
        "separated": "The data determines the response almost exactly, so its size is open. "
        "Report its limits, which are from the likelihood ratio.",
        "few": "Too few clusters inform it.",
    }.get(obstacle.cause, about)


def _names(lack: Lack) -> str:
    return (" × " if lack.kind == "between" else " and ").join(map(words, lack.about))


def allowance(lack: Lack) -> str:
    """What a rival adds, as the object of "allows for"."""
    names, level = _names(lack), lack.grouping.name if lack.grouping else ""
    return {
        "between": f"each {level}'s mean of {names}",
        "curve": f"a curve in {names}",
        "times": f"any course over {names}",
        "product": f"an interaction of {names}",
        "dropout": f"dropout (by a free mean and covariance over {names})",
        "lag": f"the bias of a lagged response, by putting correlated errors in place of {names}",
    }[lack.kind]


def allowances(rivals: Iterable[Lack]) -> str:
    """Each has its own "for", as an allowance may itself hold an "and"."""
    return listing(f"for {text}" for text in dict.fromkeys(map(allowance, rivals)))


def precautions(analysis: "Analysis") -> dict[str, str]:
    """The repairs that checking made though no finding calls for them, each with its reason."""
    screen, conclusions = (analysis.suited or analysis).screen, analysis.conclusions
    if not (screen and conclusions):
        return {}
    bases = (c.how for c in conclusions.every if isinstance(c.how, Basis))
    made = {repair.action for how in bases for repair in how.repairs}
    made -= {finding.repair.action for finding in screen.material if finding.repair}
    return {
        action: f"As a precaution against {suspicion.check.fault}, checking used a repair that "
        f"clearly improved the fit: {uncapitalised(action)}."
        for suspicion in screen.suspicions
        if suspicion.repair and (action := suspicion.repair.action) in made
    }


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
    if how.crossed:
        both = " and ".join(grouping.name for grouping in how.crossed)
        return f"two-way cluster-robust errors over {both}, or {own} if wider"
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
    if how.uneven:
        yield f"{UNEVEN}, so the check used a Poisson model, whose estimate does not depend on it."
    if how.integrated:
        yield "The check used adaptive quadrature, with as many points as it needed."
    if how.borrowed and how.clusters:
        yield f"The model lacks {how.clusters[0]}, but the effect compares whole levels of it."
    if how.repairs:
        repairs = "; ".join(uncapitalised(repair.action) for repair in how.repairs)
        yield f"The check rests on the repaired model ({repairs})."
    if how.rivals:
        yield f"It allows {allowances(how.rivals)}."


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
    if change.overturns and change.by_shift and mended:
        repairs = "; ".join(uncapitalised(repair.action) for repair in mended)
        return f" The estimate moves once the mean is repaired ({repairs})."
    if change.overturns and how.causes:
        rests = listing(dict.fromkeys(map(assumption, how.causes[:2])))
        return f" The fitted result rests on {rests}, which the data neither shows nor rules out."
    if change.overturns and conclusion.real:
        return " The fitted interval was too narrow." * (change.turn == "lost" and change.grows)
    if change.overturns and how.widest == "own" and change.grows:
        return " Few clusters inform it, and the fitted interval makes too little of that."
    return " Chance alone could explain that change."


def split_sentence(conclusion: Conclusion[Any]) -> str:
    split, scale = conclusion.split, EffectScale.of(cast(Fit, conclusion.question.fit))
    if split is None or not isinstance(conclusion.checked, Effect):
        return ""
    return (
        f"Within each {split.grouping}, the effect of {conclusion.name} is "
        f"{scale.in_prose(conclusion.checked)}; between them it is {scale.in_prose(split.between)}."
    )


def _once_checked(conclusion: Conclusion[Any]) -> str:
    """The evidence comes first, and then whether checking changed it."""
    name, change = conclusion.question.title, conclusion.change
    if conclusion.checked is None:
        return f"{name}: this could not be checked. {conclusion.basis}"
    if conclusion.turns is not None:
        return (
            f"{name}: the response follows a curve that turns back near "
            f"{number(conclusion.turns, 3)}, so one slope is no summary of it."
        )
    after, before = p_value(change.after.pvalue), p_value(change.before.pvalue)
    now = f"{name}: {'an effect is found' if verdict(change.after) else 'no clear effect'}"
    if change.turn:
        was = {"lost": "found one", "gained": "found none", "reversed": "had the opposite sign"}
        return (
            f"{now} once checked ({after}), though the model as fitted {was[change.turn]} "
            f"({before}).{_why_it_turned(conclusion)}"
        )
    moved = f", but {movement(change, named=False)}" if conclusion.real and change.notable else ""
    return f"{now} ({after}). Checking agrees{moved}."


def rows_text(omission: Omission[Any], conclusion: Conclusion[Any]) -> str:
    return omitted_text(omission.omitted, conclusion.question.fit.design)


def _without(conclusion: Conclusion[Any]) -> Iterator[str]:
    for omission in sorted(conclusion.omissions, key=lambda o: not o.change.turn):
        change, without = omission.change, f"Without {rows_text(omission, conclusion)}"
        if change.turn:
            yield f"{without}, it {turn_text(change)} ({p_value(change.after.pvalue)})."
        elif omission.grave and change.notable:
            yield f"{without}, {movement(change, named=False)}."


def sentence(conclusion: Conclusion[Any]) -> str:
    split = filter(None, [split_sentence(conclusion)])
    return " ".join([_once_checked(conclusion), *split, *_without(conclusion)])


def gist(conclusion: Conclusion[Any]) -> str:
    """Just what puts it in doubt."""
    if conclusion.change.turn or conclusion.turns is not None:
        return _once_checked(conclusion)
    found = "an effect is found" if verdict(conclusion.reported) else "no clear effect"
    start = f"{conclusion.question.title}: {found} ({p_value(conclusion.reported.pvalue)})."
    return f"{start} {next(_without(conclusion), '')}".rstrip()


text = sentence


def record(conclusion: Conclusion[Any]) -> dict[str, Any]:
    words = {name: getattr(conclusion, name) for name in ("name", "status", "sentence", "basis")}
    results = {"fitted": plain(conclusion.fitted), "checked": plain(conclusion.checked)}
    standing = f"{evidence(conclusion)}. Checking: {uncapitalised(checking(conclusion))}"
    return {**words, "title": conclusion.question.title, "status_text": standing, **results}
