"""What a result says, as a paper would say it."""

from collections.abc import Sequence
from typing import Any, cast

from ..effects.change import verdict
from ..effects.results import Effect, FTest
from ..effects.topics import Move, Topic
from ..fit.base import Fit
from ..judge.conclusions import Conclusion
from ..text import capitalised, listing, p_value
from .effects import EffectScale, f_text, response_words


def _fit_of(conclusion: Conclusion[Any]) -> Fit:
    return cast(Fit, conclusion.question.fit)


def _mean_of(fit: Fit) -> str:
    """It never begins with the user's own name, whose case must stay."""
    name, model = response_words(fit), fit.model
    if fit.design.trials is not None:
        return f"the probability of {name}"
    if fit.design.outcome.labels:
        return f"the {name}" if "rating" in name.lower() else f"the rating of {name}"
    # Only an exposure, or a rule for the zeros, parts a count's rate from its mean.
    if model.law.ratio == "rate ratio" and (model.formula.offsets or model.zeros):
        return f"the {name} rate" if name.lower().endswith("count") else f"the rate of {name}"
    return f"mean {name}"


def _outcome(fit: Fit, further: Sequence[Move]) -> str:
    """An interaction is an effect on another effect."""
    outcome = _mean_of(fit)
    for move in further:
        if move.levels:
            outcome = "the difference in {} between {} and {}".format(outcome, *move.sides)
        else:
            outcome = f"the change in {outcome} for {move.each}"
    return outcome


def _where(topic: Topic) -> str:
    return topic.where.replace(", at ", " at ", 1).replace(", at ", " and ") + (
        " on average" * topic.averaged
    )


def _measure(scale: EffectScale, topic: Topic) -> str:
    if scale.base:
        return (
            scale.name
            if len(topic.moves) == 1
            else f"ratio of {scale.name.replace('ratio', 'ratios')}"
        )
    return "difference"


def _of_whole(fit: Fit, topic: Topic, result: Effect | FTest, randomised: bool) -> str:
    (first, *others), mean = [move.name for move in topic.moves], _mean_of(fit)
    test = f"{f_text(result)}, " if isinstance(result, FTest) else ""
    link = f"effect of {first} on {mean}" if randomised else f"association of {first} with {mean}"
    if verdict(result):
        claim = (
            f"the {link} depended on {listing(others)}" if others else f"{mean} varied with {first}"
        )
    else:
        link = f"interaction of {listing([first, *others])}" if others else link
        claim = f"there was no clear {link}"
    return f"{claim}{topic.where}, {test}{p_value(result.pvalue)}"


def _of_single(fit: Fit, topic: Topic, result: Effect) -> str:
    scale, sign = EffectScale.of(fit), verdict(result)
    if not topic.moves:
        estimate, lower, upper = scale.figures(result)
        measure = (
            f"the baseline {scale.name.removesuffix(' ratio')}"
            if fit.model.generalised
            else _mean_of(fit)
        )
        return f"{measure} was {estimate} (95% CI {lower} to {upper})"
    (move, *further), where = topic.moves, _where(topic)
    outcome, measure = _outcome(fit, further), f"{_measure(scale, topic)} {{}}"
    if move.levels:
        later, earlier = move.sides
        claim = f"{outcome} was {'higher' if sign > 0 else 'lower'} for {later} than for {earlier}"
        claim = claim if sign else f"{outcome} did not clearly differ between {later} and {earlier}"
    else:
        claim = f"{outcome} {'rose' if sign > 0 else 'fell'} with {move.name}"
        claim = claim if sign else f"{outcome} did not clearly change with {move.name}"
        measure = f"{measure if scale.base else '{}'} for each {move.unit}"
    estimate, rest = scale.stated(result)
    return f"{claim}{where} ({measure.format(estimate)}, {rest})"


def claim(conclusion: Conclusion[Any]) -> str:
    """One sentence on the result to report, without its full stop."""
    fit, topic, result = _fit_of(conclusion), conclusion.question.topic, conclusion.reported
    if topic is None and isinstance(result, FTest):
        return f"The test of {conclusion.name} gave {f_text(result)}, {p_value(result.pvalue)}"
    if topic is None:
        return f"The estimate for {conclusion.name} was {EffectScale.of(fit).in_prose(result)}"
    return capitalised(
        _of_whole(fit, topic, result, conclusion.randomised)
        if topic.is_whole
        else _of_single(fit, topic, result)
    )


def joint_claim(family: Sequence[Conclusion[Any]]) -> str | None:
    """Comparisons with one level, in one sentence. None if they do not run in parallel."""
    topics = [c.question.topic for c in family if c.question.topic and c.question.topic.moves]
    firsts = [topic.moves[0] for topic in topics if topic.moves[0].levels and not topic.is_whole]
    if (
        len(firsts) < max(2, len(family))
        or len({(t.moves[0].sides[1], t.moves[1:]) for t in topics}) > 1
    ):
        return None
    fit, first = _fit_of(family[0]), topics[0]
    scale, wheres = EffectScale.of(fit), [_where(topic) for topic in topics]
    laters, shared = [move.sides[0] for move in firsts], len(set(wheres)) == 1
    one = len(set(laters)) == 1
    items = (
        f"{scale.bracketed(c.reported)}{f' for {later}' * (not one)}{where * (not shared)}"
        for c, later, where in zip(family, laters, wheres, strict=True)
    )
    move, outcome = firsts[0], _outcome(fit, first.moves[1:])
    assert move.levels
    against = f"For {move.first}" if one else f"Against {move.levels[0].text}"
    if fit.model.law.ratio and len(first.moves) == 1:
        outcome = response_words(fit)
    return (
        f"{against}, the {_measure(scale, first)} {'for' if scale.base else 'in'} {outcome}"
        f"{wheres[0] * shared} was {listing(items)}"
    )
