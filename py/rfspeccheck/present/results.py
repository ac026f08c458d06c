"""The results paragraph for a paper."""

from collections.abc import Iterator, Sequence
from typing import Any

from ..analysis import Analysis
from ..effects.results import Effect
from ..judge.conclusions import Conclusion
from ..judge.errors import Honest
from ..text import counted, listing, number, p_value
from .claims import claim, joint_claim
from .conclusion import doubts
from .conclusions import families
from .effects import EffectScale
from .follow_up import ending_sentence
from .model_table import icc_sentence
from .sensitivity import scale_of
from .standing import is_withheld

MOST_WORDS = 200


def count_words(*texts: str) -> int:
    return sum(len(text.split()) for text in texts)


def _short(conclusion: Conclusion[Any]) -> str:
    """Among the comparisons that one sentence has just given."""
    topic = conclusion.question.topic
    assert topic is not None
    return topic.moves[0].sides[0] + "".join(f" at {place.text}" for place in topic.at)


def _caveats(told: Sequence[Conclusion[Any]], scale: EffectScale) -> Iterator[str]:
    """One sentence for each thing that any of these results rests on."""
    others = dict[str, list[str]]()

    def add(lead: str, conclusion: Conclusion[Any], result: Any, own: EffectScale = scale) -> None:
        told_as = own.told(result) if isinstance(result, Effect) else p_value(result.pvalue)
        which = f" for {_short(conclusion)}" if len(told) > 1 else ""
        others.setdefault(lead, []).append(told_as + which)

    for conclusion in told:
        if chain := conclusion.chain:
            assumed = listing(f"that {row.alternative.assumption}" for row in chain)
            lead = f"The data contradicted the assumption {assumed}; under it, the result was"
            own = conclusion.own
            add(lead, conclusion, own.result if isinstance(own, Honest) else conclusion.fitted)
        elif conclusion.change.turn:
            add("With the model’s own errors, the result was", conclusion, conclusion.fitted)
        for row in doubts(conclusion)[:1]:
            lead = f"This assumes that {row.alternative.assumption}"
            if row.turns is not None:
                yield f"This is the mean slope of a curve that turned near {number(row.turns, 3)}."
            elif row.result is None:
                others.setdefault(f"{lead}, which we could not test", [])
            else:
                add(
                    f"{lead}; otherwise the result was",
                    conclusion,
                    row.result,
                    scale_of(row, conclusion),
                )
        for row in conclusion.tried("slip", "rows"):
            if row.change and (row.change.turn or row.change.shifts):
                add(f"{row.alternative.label}, the result was", conclusion, row.result)
    if unchecked := [conclusion for conclusion in told if conclusion.checked is None]:
        which = "this" if len(unchecked) == len(told) else listing(map(_short, unchecked))
        yield f"We could not check {which}, so it is as first fitted."
    yield from (f"{lead} {listing(items)}".rstrip() + "." for lead, items in others.items())


def _of_family(family: Sequence[Conclusion[Any]], scale: EffectScale) -> list[str]:
    """The test as a whole leads, as is usual."""
    singles = [c for c in family if not c.question.whole]
    together = joint_claim(singles)
    sentences = list[str]()
    for conclusion in sorted(family, key=lambda c: not c.question.whole):
        if conclusion.question.whole or not together:
            sentences += [f"{claim(conclusion)}.", *_caveats([conclusion], scale)]
    return sentences + ([f"{together}.", *_caveats(singles, scale)] if together else [])


def _closing(analysis: Analysis) -> Iterator[str]:
    screen, scale, conclusions = analysis.screen, analysis.scale, analysis.conclusions
    assert conclusions is not None
    fit = conclusions.fit
    if not any(fit.design.fixed.terms) and (shares := icc_sentence(fit)):
        yield shares
    faults = [finding.check.fault for finding in screen.material] if screen else []
    faults += ["a better fit on another scale"] * bool(scale and scale.material)
    faults += ["a response that a linear model does not suit"] if scale and scale.unsuited else []
    if faults:
        yield f"Checks of the model indicated {listing(dict.fromkeys(faults))}."
    if screen and screen.follow_up and screen.follow_up.related:
        yield ending_sentence(screen.follow_up)


def _that_fit(
    groups: list[list[Conclusion[Any]]], scale: EffectScale, room: int
) -> tuple[list[str], int]:
    """The sentences, and how many results they omit. After the first, changed ones get the room."""
    kept, left = dict[int, list[str]](), 0
    changed = [any(c.status == "changes" for c in family) for family in groups]
    for place in sorted(range(len(groups)), key=lambda k: (k > 0, not changed[k])):
        family = groups[place]
        for size in range(len(family), len(family) - 1 if kept else 0, -1):
            if count_words(*(own := _of_family(family[:size], scale))) <= room:
                kept[place], room, family = own, room - count_words(*own), family[size:]
                break
        left += len(family)
    return [sentence for place in sorted(kept) for sentence in kept[place]], left


def results(analysis: Analysis) -> str:
    """The questions in order, as many as fit. Empty for bare residuals, which have no effects."""
    conclusions = analysis.conclusions
    if not conclusions or not conclusions.every:
        return ""
    withheld = list(filter(is_withheld, conclusions.every))
    closing = list(_closing(analysis))
    if withheld:
        names = listing((f"“{c.question.title}”" for c in withheld), 1)
        names = "any question" if len(withheld) == len(conclusions.every) else names
        closing.insert(0, f"We give no result for {names}: the model’s likelihood is in doubt.")
    groups = families([c for c in conclusions.every if c not in withheld])
    room = MOST_WORDS - count_words(*closing, "The table gives 9 further results.")
    sentences, left = _that_fit(groups, EffectScale.of(conclusions.fit), room)
    more = [f"The table gives {counted(left, 'further result')}."] * bool(left)
    return " ".join([*sentences, *more, *closing])
