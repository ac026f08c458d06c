"""What a numeric column means when some or all of its codes have labels, as in an SPSS file."""

import re
from collections.abc import Mapping
from dataclasses import replace
from itertools import pairwise

import numpy as np

from ..errors import InputError
from ..text import listing
from .column import Column
from .labels import Factor, encode, number_label
from .options import ReadOptions, question

_NO_ANSWER = re.compile(
    r"(refus\w*|declined|(do ?n.?t|does not) know|dk|n/?a|inapplicable|no (answer|response|data)"
    r"|not (applicable|asked|answered|known|done|stated|recorded|available|assessed)|missing"
    r"|unknown|prefer not|keine angabe|wei(ß|ss) nicht|fehlend|ne sait pas|no (sabe|contesta))\b",
    re.IGNORECASE,
)
_CUSTOMARY_CODE = re.compile(r"9*[6-9]|77+|88+")


def with_value_labels(column: Column, labels: Mapping[str, str], options: ReadOptions) -> Column:
    """`labels` is by each code's text. Categories keep their codes, and a scale stays a number."""
    wanted = options.types.get(column.name)
    if column.values is None or column.is_boolean:
        return _as_categories(column, labels, options)
    by_value = {float(code): label for code, label in labels.items() if _is_number(code)}
    used = np.unique(column.values[~column.missing]).tolist()
    kept = options.labels.get(column.name) == "keep"
    absent = {} if kept else _no_answers(used, by_value)
    column = replace(column, doubt=column.doubt or _ask_if_missing(column.name, absent))
    if wanted or not used:
        return _as_categories(column, labels, options) if wanted == "text" else column
    answers = {code: label for code, label in by_value.items() if not _NO_ANSWER.match(label)}
    values = [value for value in used if value not in absent]
    named = sum(value in by_value for value in values)
    if named < len(values) and _is_a_scale(values, answers):
        return column
    if named == len(values) or 2 * named > len(values):
        return _as_categories(column, labels, options)
    return replace(column, doubt=column.doubt or _ask_for_type(column.name, values, answers))


def _is_number(code: str) -> bool:
    return bool(re.fullmatch(r"-?[\d.]+(e[-+]\d+)?", code))


def _no_answers(used: list[float], labels: Mapping[float, str]) -> dict[float, str]:
    """Codes such as -1 "Refused": by their words or, in any language, by lying apart."""
    plain = [value for value in used if value not in labels]

    def lies_apart(code: float) -> bool:
        if len(plain) < 3:
            return False
        customary = _CUSTOMARY_CODE.fullmatch(number_label(code))
        far = code - plain[-1] > max((plain[-1] - plain[0]) / 2, 2)
        return code < 0 <= plain[0] or bool(customary and far)

    labelled = ((code, labels[code]) for code in used if code in labels)
    return {code: text for code, text in labelled if _NO_ANSWER.match(text) or lies_apart(code)}


def _is_a_scale(values: list[float], labels: Mapping[float, str]) -> bool:
    """A measure has a label at one point, or at its ends and perhaps at points between."""
    named = [value for value in values if value in labels]
    if len(named) < 2 or any(value % 1 for value in values):
        return True
    neighbours = any(b - a == 1 for a, b in pairwise(named))
    return not neighbours and min(labels) <= values[0] and values[-1] <= max(labels)


def _ask_if_missing(name: str, absent: Mapping[float, str]) -> InputError | None:
    if not absent:
        return None
    codes, them = list(map(number_label, absent)), "them" if len(absent) > 1 else "it"
    shown = listing((f"{number_label(code)} ('{text}')" for code, text in absent.items()), 4)
    return question(
        f"Column '{name}' holds {shown}, which the file does not declare as missing.",
        {
            f"Treat {them} as missing": {"missing": {name: codes}},
            f"Keep {them} in the data": {"labels": {name: "keep"}},
        },
        column=name,
    )


def _ask_for_type(name: str, values: list[float], labels: Mapping[float, str]) -> InputError:
    code = next(value for value in values if value in labels)
    return question(
        f"Only some values of column '{name}' have labels, such as {number_label(code)} "
        f"('{labels[code]}'), so it could hold categories or numbers.",
        {
            "Use it as categories": {"types": {name: "text"}},
            "Use it as numbers": {"types": {name: "number"}},
        },
        column=name,
    )


def _as_categories(column: Column, labels: Mapping[str, str], options: ReadOptions) -> Column:
    """In the order of the codes. A code with no label of its own stands for itself."""
    name, (rows, codes) = column.name, replace(column, label_rule="keep").factor()
    if not codes:
        return column
    texts = [labels.get(code, code) for code in codes]
    shared = np.bincount(repeats := encode(texts).codes)[repeats] > 1
    levels = tuple(
        f"{text} ({code})" if is_shared else text
        for text, code, is_shared in zip(texts, codes, shared, strict=True)
    )
    notes = column.notes
    if column.is_numeric:
        notes = (*notes, f"'{name}' has value labels, so it was read as categories.")
        notes += (column.doubt.details["problem"],) if column.doubt else ()
    return replace(
        column,
        kind="text",
        values=None,
        spelled=lambda: Factor(rows, levels),
        label_rule=options.labels.get(name),
        ordered=True,
        notes=notes,
        coded=dict(zip(levels, map(float, codes), strict=True)) if column.is_numeric else None,
    )
