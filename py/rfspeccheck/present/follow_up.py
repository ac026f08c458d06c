"""Who remains at each visit."""

from ..layout.follow_up import FollowUp
from ..text import p_value, percent
from .blocks import Section, TextTable


def ending_sentence(follow_up: FollowUp) -> str:
    """The data shows that a series ends, and not that anybody dropped out."""
    return (
        f"The series of those with {'higher' if follow_up.z > 0 else 'lower'} responses tended to "
        f"end sooner ({p_value(follow_up.pvalue)})."
    )


def section(follow_up: FollowUp) -> Section:
    lost = f"Series that end early lack {percent(follow_up.lost)} of all the possible rows."
    paragraphs = [f"{lost} That shows no clear relation to earlier responses."]
    if follow_up.related:
        paragraphs = [
            f"{ending_sentence(follow_up)} {lost}",
            "That is no fault in the model, which stays valid if its mean and covariance are right "
            "and if leaving depends only on what was recorded. It can mislead a shuffle, so each "
            "finding also had to be confirmed by the likelihood. No check of this data can show "
            "whether leaving depends on responses that were never recorded.",
        ]
    arms = [f"{follow_up.arm} {name}" if follow_up.arm else name for name in follow_up.remaining]
    counts = zip(follow_up.visits, *follow_up.remaining.values(), strict=True)
    table = TextTable(
        f"The levels of {follow_up.cluster} that remain at each visit",
        [follow_up.time, *arms],
        "<" + ">" * len(arms),
        [list(map(str, row)) for row in counts],
    )
    return Section(
        "Dropout", "small" if follow_up.related else "clear", "dropout", paragraphs, [table]
    )
