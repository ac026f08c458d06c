"""What labels such as Baseline, Week 2 and 3-month follow-up say about their order in time."""

import re
from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

from ..names import suggests, words_of
from .labels import Order

MAX_VISITS = 200

_DAYS_IN = {
    "min|mins|minutes?": 1 / 1440,
    "h|hrs?|hours?": 1 / 24,
    "d|days?": 1,
    "w|wks?|weeks?": 7,
    "m|mos?|mths?|months?": 30.4375,
    "y|yrs?|years?": 365.25,
}
_BEFORE, _BASELINE, _DURING, _FINAL = 2, 3, 4, 8
_STAGES = {
    "screen(ing)?": 0,
    "runin": 1,
    "pre(test|op|treatment|intervention|dose)?|before": _BEFORE,
    "base(line)?|bl|bsl|start|randomi[sz]ation": _BASELINE,
    "mid(point|test|treatment|intervention)?|during": 5,
    "post(test|op|treatment|intervention|dose)?|after": 6,
    "end|endoftreatment|eot": 7,
    "endpoint|endofstudy|eos|final|last|exit": _FINAL,
    "followup|fu": 9,
}
_YEAR = re.compile(r"(19|20)\d\d\D")  # As in 2015Q4.
_WORD = re.compile(r"[^\W\d_]+")
# A hyphen is a minus sign only where it follows no letter or digit: Day -7, but Visit-2.
_NUMBER = re.compile(r"(?:(?<!\w)-)?\d+(?:\.\d+)?")


class _Moment(NamedTuple):
    """`numbers` can be compared between labels that count the same `series`."""

    stage: float
    numbers: tuple[float, ...]
    series: str


def days_in(unit: str) -> float | None:
    """The length of a unit of time, such as wk or months."""
    return _lookup(_DAYS_IN, unit.casefold())


def _lookup(table: Mapping[str, float], word: str) -> float | None:
    return next((v for pattern, v in table.items() if re.fullmatch(pattern, word)), None)


def _moment(label: str) -> _Moment | None:
    text = label.casefold().replace("\N{MINUS SIGN}", "-")
    numbers, words = tuple(map(float, _NUMBER.findall(text))), _WORD.findall(text)
    series, unit = "".join(words), next(filter(days_in, words), None)
    if unit and len(numbers) == 1:
        words.remove(unit)
        numbers, series = (numbers[0] * (days_in(unit) or 1),), "days"
    stage = _lookup(_STAGES, "".join(word for word in words if word != "visit"))
    if stage is None and numbers:
        # Baseline is time 0, so Day -7 comes before it.
        rest = "".join(word for word in words if word != "visit") if series == "days" else ""
        return _Moment(_BEFORE if numbers[0] < 0 else _DURING, numbers, series + rest)
    if stage == _BEFORE and series == "days":
        numbers = (-abs(numbers[0]),)
    return None if stage is None else _Moment(stage, numbers, series)


def _is_certain(a: _Moment, b: _Moment) -> bool:
    """Whether `a`, which sorts first, cannot but come first."""
    if a.stage == b.stage:
        return a.numbers != b.numbers and (a.series == b.series or not (a.numbers and b.numbers))
    return a.stage <= _BASELINE or not (a.numbers or b.numbers)


def _is_usual(a: _Moment, b: _Moment) -> bool:
    """Week 4 precedes Follow-up, but 3 months may be on either side of Post-treatment."""
    if a.stage == b.stage or (a.series == b.series == "days" and a.numbers > b.numbers):
        return False
    return a.stage != _DURING or b.stage >= _FINAL


def _sorted_moments(labels: Sequence[str]) -> dict[str, _Moment]:
    known = {label: moment for label in labels if (moment := _moment(label))}
    return dict(sorted(known.items(), key=lambda pair: pair[1]))


def order_in_labels(labels: Sequence[str]) -> Order:
    """The labels from first to last. It is a guess if their words leave any pair open."""
    moments = _sorted_moments(labels) if len(labels) <= MAX_VISITS else {}
    pairs = combinations(moments.values(), 2)
    settled = len(moments) == len(labels) and all(_is_certain(*p) or _is_usual(*p) for p in pairs)
    return Order(tuple(dict.fromkeys([*moments, *labels])), "labels" if settled else "guess")


def contradicts_labels(order: Sequence[str]) -> bool:
    """Whether this order cannot be that of time, as when it has Week 4 before Week 2."""
    place = {label: index for index, label in enumerate(order)}
    pairs = combinations(_sorted_moments(order[:MAX_VISITS]).items(), 2)
    return any(place[a] > place[b] and _is_certain(x, y) for (a, x), (b, y) in pairs)


def speaks_of_time(name: str, labels: Sequence[str]) -> bool:
    """Whether a column holds visits, by its name or most of its labels. M1 may be a mouse."""

    def has_time_word(text: str) -> bool:
        words = (word for word in words_of(text) if word[1:])
        return bool(_YEAR.match(text)) or any(suggests("time", w) or days_in(w) for w in words)

    if len(labels) > MAX_VISITS:
        return False
    moments = _sorted_moments(labels)
    worded = any(m.stage != _DURING or has_time_word(label) for label, m in moments.items())
    return has_time_word(name) or (worded and 2 * len(moments) > len(labels))
