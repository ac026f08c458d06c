"""The times that the names of wide data's columns hold, as in bp_w0 and bp_w4."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from ..text import listing
from .timeline import days_in

NUMBER = re.compile(r"((?<![^\W_])-)?\d+([.,]\d+)?")
TIME_WORD = re.compile(
    r"(time|day|week|wk|month|mo|year|yr|visit|wave|occasion|session|hour|minute)s?"
    r"|zeit|tag|woche|temps",
    re.IGNORECASE,
)

_BASELINE = re.compile(r"base(line)?|bl|pre", re.IGNORECASE)
_SPANS = (
    re.compile(r"(?P<unit>[A-Z]?[a-z]+|[A-Z]+)[ _.]?(?P<time>\d+([.,]\d+)?)"),
    re.compile(r"(?P<time>\d+([.,]\d+)?)[ _]?(?P<unit>[A-Za-z]+)"),
)
_WORD = re.compile(r"(?:[A-Z]+\d*(?![a-z])|[A-Z]?[^\W\dA-Z_]+\d*|\d+)")


@dataclass(frozen=True)
class Family:
    """Columns that hold one measure. `stem` is a name with # for its time."""

    stem: str
    times: dict[str, float]

    @property
    def measure(self) -> str:
        """The stem without its words for time."""
        return " ".join(_measure_words(self.stem))

    @property
    def unit(self) -> str | None:
        return next(filter(TIME_WORD.fullmatch, _WORD.findall(self.stem)), None)


def families(names: Sequence[str]) -> list[Family]:
    """The sets of names that differ only in a time, largest first. No name is in two."""
    by_stem: defaultdict[str, dict[str, tuple[str, str]]] = defaultdict(dict)
    for name in names:
        for stem, time in _splits(name):
            # Stems that differ, as in day7 and month1, are different units.
            by_stem[stem.casefold().replace("s", "")][name] = stem, time
    found, free = [], dict.fromkeys(names)
    for members in sorted([*by_stem.values(), *_in_mixed_units(names)], key=len, reverse=True):
        splits = {name: split for name, split in members.items() if name in free}
        if not splits or _ends_a_name(list(splits.values())):
            continue
        stem = next(iter(splits.values()))[0]
        times = {name: float(time.replace(",", ".")) for name, (_, time) in splits.items()}
        if len(splits) > 1 and 0 not in times.values():
            times |= dict.fromkeys([name for name in free if _is_baseline(name, stem)][:1], 0.0)
        if len(times) == len(set(times.values())) > 1:
            found.append(Family(stem, dict(sorted(times.items(), key=lambda pair: pair[1]))))
            free = {name: None for name in free if name not in times}
    return found


def _in_mixed_units(names: Sequence[str]) -> Iterator[dict[str, tuple[str, str]]]:
    """Names such as score_week2 and score_month3, with their times in the shortest unit."""
    by_measure: defaultdict[str, dict[str, tuple[float, re.Match[str]]]] = defaultdict(dict)
    for name in names:
        for span in (span for pattern in _SPANS for span in pattern.finditer(name)):
            if days := days_in(span["unit"]):
                rest = f"{name[: span.start()]} {name[span.end() :]}"
                by_measure[" ".join(_WORD.findall(rest)).casefold()].setdefault(name, (days, span))
    for measure, spans in by_measure.items():
        shortest, first = min(spans.values(), key=lambda pair: pair[0])
        worded = measure or all(span["unit"][1:] for _, span in spans.values())
        if worded and any(days > shortest for days, _ in spans.values()):
            stem = f"{first.string[: first.start('time')]}#{first.string[first.end('time') :]}"
            yield {
                name: (stem, _rounded(float(span["time"].replace(",", ".")) * days / shortest))
                for name, (days, span) in spans.items()
            }


def _rounded(time: float) -> str:
    """Three months are 13 weeks, as a protocol would have it."""
    return str(round(time, 0 if abs(time - round(time)) < time / 100 else 2))


def left_behind(measures: Mapping[str, Sequence[str]], kept: Sequence[str]) -> list[str]:
    """A note on the columns that are not stacked, though they seem to hold a repeated measure."""
    stacked = [name for names in measures.values() for name in names]
    stems = [family.measure.casefold().split() for family in families(stacked) if family.measure]
    timed = {name for f in families([*stacked, *kept]) if f.unit for name in f.times}

    def seems_repeated(name: str) -> bool:
        words = [word.casefold() for word in _WORD.findall(name)]
        return name in timed or any(set(stem) < set(words) for stem in stems)

    left = listing((f"'{name}'" for name in kept if seems_repeated(name)), 6)
    return [f"Not stacked, and so the same in all of a person's rows: {left}."] if left else []


def times_in_names(names: Sequence[str]) -> list[float | str] | None:
    """Each name's time, or None if the names are not one family."""
    from .cells import is_value  # Not at the top: the page's first run reads no text.

    if all(map(is_value, names)) and not all(map(NUMBER.fullmatch, names)):
        return list(names)  # Dates.
    for family in families(names):
        if len(family.times) == len(names):
            return [family.times[name] for name in names]
    return None


def _splits(name: str) -> Iterator[tuple[str, str]]:
    """Each way to take a time from a name. FEV1.3 could be at 1.3 or at 3."""
    for number in NUMBER.finditer(name):
        yield f"{name[: number.start()]}#{name[number.end() :]}", number[0]
        if number[2]:
            yield f"{name[: number.start(2) + 1]}#{name[number.end() :]}", number[2][1:]


def _ends_a_name(splits: list[tuple[str, str]]) -> bool:
    """Whether the digits before the points belong to measures, as in FEV1.0 and FEV1.3."""
    start = splits[0][0].partition("#")[0]
    if not start[-1:].isalpha() or _measure_words(f"{start}#")[-1:] != _WORD.findall(start)[-1:]:
        return False
    wholes = Counter(time.partition(".")[0] if "." in time else "0" for _, time in splits)
    return "0" not in wholes and len(set(wholes.values())) == 1 and max(wholes.values()) > 1


def _measure_words(stem: str) -> list[str]:
    """Without words for time, or the letter that stands for one in bp_w4, y_t1 or "0,5 h"."""
    bare = re.sub(r"(?<=[\W_])[A-Za-z]#|^[tT]#|# ?(?:[a-z]|hrs?|min)\b", " ", stem)
    return [word for word in _WORD.findall(bare) if not TIME_WORD.fullmatch(word)]


def _is_baseline(name: str, stem: str) -> bool:
    words = [word.casefold() for word in _measure_words(name)]
    others = [word for word in words if not _BASELINE.fullmatch(word)]
    return len(others) < len(words) and others == [w.casefold() for w in _measure_words(stem)]
