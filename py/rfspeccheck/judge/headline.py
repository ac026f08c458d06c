"""One statement that reconciles every part of an analysis, the gravest matter first."""

from dataclasses import dataclass, replace
from typing import Any

from ..diagnose.rule.result import VERDICTS, RuleResult
from ..diagnose.scale import ResponseScale
from ..diagnose.screening.findings import ScreenResult
from ..diagnose.unusual.search import Unusual
from ..text import listing
from ..variants.repairs import precedence
from .conclusions import Conclusion, Conclusions

_WEAK = "This does not show that the model is right: a small or noisy study can hide a large fault."
_MODELS = {
    "binomial": "a logistic",
    "poisson": "a Poisson",
    "negative_binomial": "a negative binomial",
}
_UNSCREENED = "The screen was not run, so no cause is named."
_OVERTURNED = "A conclusion does not hold"


@dataclass(frozen=True)
class Action:
    """Changes to the settings that follow some advice."""

    label: str
    settings: dict[str, Any]


@dataclass(frozen=True)
class Headline:
    """`status` is "flag", "small", "clear" or "none" (no verdict).

    It is `provisional` while the rule's permutations could still change it.
    """

    status: str
    title: str
    text: str
    next_step: str
    provisional: bool = False
    actions: tuple[Action, ...] = ()


def leaving_out(unusual: Unusual) -> tuple[Action, ...]:
    if unusual.clean is unusual.fit:
        return ()
    model = unusual.clean.model.to_dict()
    settings = {name: model[name] for name in ("leave_out_rows", "leave_out_clusters")}
    return (Action(f"Leave out {unusual.set_aside}", settings),)


def rescaling(scale: ResponseScale) -> tuple[Action, ...]:
    if family := scale.family:
        cleared = {"correlation": None, "variance": None, "weights": None}
        return (Action(f"Refit as {_MODELS[family]} model", {"family": family, **cleared}),)
    if repair := scale.repair:
        model = repair.model.to_dict()
        return (Action(repair.action, {name: model[name] for name in ("formula", "variance")}),)
    return ()


def _wrong_family(scale: ResponseScale) -> Headline | None:
    if not (scale.kind and scale.kind.family):
        return None
    what = "yes/no" if scale.kind.name == "binary" else "count"
    text = (
        f"{scale.kind.description}. A linear model assumes normal errors of one variance, which "
        "such a response cannot have, so no repair of this model will make it right."
    )
    title = f"This is a {what} response"
    return Headline("flag", title, text, scale.kind.advice, actions=rescaling(scale))


def _gross(unusual: Unusual, screen: ScreenResult) -> Headline | None:
    if not unusual.is_gross:
        return None
    found = listing(finding.check.fault for finding in screen.material) or "nothing material"
    text = (
        f"{' '.join(unusual.sentences[:2])} Without {unusual.set_aside}, the screen finds {found}."
    )
    step = "Check the source of the data. Correct what is wrong, or leave it out and say so."
    return Headline("flag", "The data holds a gross value", text, step, False, leaving_out(unusual))


def _rule_on_a_finding(rule: RuleResult | None) -> str:
    if rule is None or rule.undecided:
        return ""
    if rule.flagged:
        return " The published rule flags the model too."
    return " The published rule misses this, as it misses many faults; go by the screen."


def _material(
    screen: ScreenResult, scale: ResponseScale, rule: RuleResult | None
) -> Headline | None:
    repair, findings = scale.repair if scale.material else None, screen.material
    if repair and (not findings or precedence(repair) < precedence(findings[0].repair)):
        title, text = "The response needs another scale", f"{scale.description}."
        if findings:
            text += f" The screen also finds {listing(f.check.fault for f in findings)}."
        return Headline("flag", title, text, repair.advice, actions=rescaling(scale))
    if not findings:
        return None
    lead = findings[0]
    text = f"{lead.description}. {lead.why_material}{_rule_on_a_finding(rule)}"
    if len(findings) > 1:
        text += " One fault can trip several checks, so mend this one first."
    return Headline("flag", lead.check.title, text, lead.suggestion)


def _what_to_report(conclusions: list[Conclusion[Any]]) -> str:
    omitted = (o.what for c in conclusions for o in c.omissions if o.grave or o in c.overturned_by)
    if names := listing(dict.fromkeys(omitted), 3):
        return f"Report the checked intervals, both with and without {names}."
    return "Report the checked intervals, and say how they were made."


def _overturned(conclusions: Conclusions) -> Headline | None:
    if not (changed := conclusions.having("changes")):
        return None
    return Headline("flag", _OVERTURNED, changed[0].sentence, _what_to_report(changed))


def _by_the_rule(rule: RuleResult, screened: bool) -> Headline | None:
    if rule.undecided and rule.pending:
        step = "Wait for the permutations."
        return Headline("flag", VERDICTS[True], rule.interpretation, step, provisional=True)
    if rule.undecided:
        return Headline("none", rule.verdict, rule.interpretation, "Run it again, and for longer.")
    if not rule.flagged:
        return None
    unnamed = " The screen names no material cause, so the pattern may differ between clusters."
    step = "Plot the residuals against the most important predictors, cluster by cluster."
    return Headline("flag", rule.verdict, rule.interpretation + unnamed * screened, step)


def _nothing_ran() -> Headline:
    return Headline(
        "none",
        "No check could run",
        "This model and design leave none of the screen's checks anything to test, so there is no "
        "p-value and no verdict.",
        "Name the predictors that the model might lack, or the column that orders the rows.",
    )


def _minor(
    screen: ScreenResult | None, scale: ResponseScale | None, conclusions: Conclusions | None
) -> Headline | None:
    """Nothing is material. Only conclusions that held still make that no reason to act."""
    sentences = []
    if screen and screen.findings:
        faults = listing(finding.check.fault for finding in screen.findings)
        sentences.append(f"The screen detects {faults}, but on a scale too small to be material.")
    if scale and (scale.kind or scale.repair):
        sentences.append(f"{scale.kind.description if scale.kind else scale.description}.")
    status = conclusions.status if conclusions else "holds"
    if conclusions and status in ("fragile", "moves"):
        title = "A conclusion is borderline" if status == "fragile" else "The figures move"
        quiet = "No check finds a material fault in the model." if screen else _UNSCREENED
        text = " ".join(sentences) or quiet
        return Headline("small", title, text, _what_to_report(conclusions.having(status)))
    if not sentences:
        return None
    compared = status == "holds" and not (screen and any(not f.change for f in screen.findings))
    step = "These are no reason to change the model. Mention them if you report the check."
    if scale and scale.kind:
        step = scale.kind.advice
    elif not compared:
        step = "Not all that these do to the conclusions could be measured, so report with caution."
    return Headline("small", "Only small departures found", " ".join(sentences), step)


def _clear(rule: RuleResult | None, screen: ScreenResult | None) -> Headline:
    if rule is None:
        text = f"The screen finds no fault, and the published rule cannot run here. {_WEAK}"
    elif screen and not rule.withdrawn:
        text = f"Neither the published rule nor the screen finds a fault. {_WEAK}"
    else:
        text = rule.interpretation
    if screen and screen.not_run:
        text += f" The design rules out {len(screen.not_run)} of the {len(screen.checks)} checks."
    step = "A study this size can miss faults, so weigh what it could have found."
    return Headline("clear", VERDICTS[False], text, step)


def reconcile(
    rule: RuleResult | None,
    screen: ScreenResult | None,
    scale: ResponseScale | None,
    unusual: Unusual | None,
    conclusions: Conclusions | None,
) -> Headline:
    if scale and (unsuited := _wrong_family(scale)):
        return unsuited
    headline = (
        (screen and unusual and _gross(unusual, screen))
        or (screen and scale and _material(screen, scale, rule))
        or (conclusions and _overturned(conclusions))
        or (rule and _by_the_rule(rule, screen is not None))
        or (screen and screen.pvalue is None and _nothing_ran())
        or _minor(screen, scale, conclusions)
        or _clear(rule, screen)
    )
    if not conclusions or headline.title == _OVERTURNED or headline.status == "none":
        return headline
    return replace(headline, text=f"{headline.text} {conclusions.summary}")
