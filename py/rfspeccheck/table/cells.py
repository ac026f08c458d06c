"""Decide what a column of text cells holds, and turn it into a Column."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from string import ascii_letters

import numpy as np

from ..arrays import Flags, Floats
from ..errors import InputError
from .column import Column, labels_of
from .dates import ORDERS, likely_orders, parse_date
from .labels import BOOLEANS, Factor, Order, encode
from .numerals import decimal_evidence, plain_numbers, plain_point, standard_numeral, unit_of
from .options import Context, Kind, ReadOptions, question

UNCALCULATED = "#FORMULA!"  # Stands for a workbook's formula that has no stored value.
MISSING = frozenset(
    [
        UNCALCULATED,
        *("", "NA", "<NA>", "N/A", "n/a", "NaN", "nan", "NULL"),
        *("#N/A", "#NV", "#NULL!", "#DIV/0!", "#VALUE!", "#NUM!", "#REF!"),
        *(".", "._", *(f".{letter}" for letter in ascii_letters)),  # SAS, SPSS and Stata
    ]
)
# Among labels these may mean something: Na is sodium.
_MISSING_AMONG_NUMBERS = frozenset(
    ["na", "Na", "n.a.", "N.A.", "NAN", "null", "Null", "None", "NaT", "\\N"]
)
_ID_LIKE = re.compile(r"^(0[0-9]+|[-+]?[0-9]{16,})$", re.MULTILINE)
_CODES = frozenset([-9, -99, -999, -9999, -88, -77, 99, 999, 9999, 99999])
_BAND = re.compile(
    r"(?P<below>(<=?|≤|under|less than|up to) ?)?(>=?|≥|over|more than)? ?(?P<first>\d+)"
    r"( ?(\+|[-–] ?\d+|to \d+|(or|and) (more|less|fewer|over|above|older)))?",
    re.IGNORECASE,
)
_ESCAPE = re.compile(r"(^|[;\t\r\n])'(?=[-=+@])")
_MOST_BANDS = 12
_SAMPLE = 300  # Cells enough to tell that a column holds no dates, or no numbers.


@dataclass
class _Reading:
    """The distinct cells of a column, read as one kind. A cell that is not of it is NaN."""

    kind: Kind
    values: Floats
    labels: Sequence[str] | None = None  # Numerals in standard spelling, if not as written.
    doubt: InputError | None = None
    notes: list[str] = field(default_factory=list)


def column_from_cells(
    name: str, cells: Callable[[], Sequence[str | None]], context: Context
) -> Column:
    """Type a column. `cells` is called again for labels, so that no strings need be kept."""
    options = context.options
    if name in options.verbatim:
        return _verbatim(name, encode(cells()), options)
    codes = options.missing_codes(name)
    absent = MISSING.union(codes)
    found = encode(cells())
    written = _without(found, absent)
    reading = _read(name, _without(written, _MISSING_AMONG_NUMBERS), context)
    rule = options.labels.get(name)
    uncalculated = _uncalculated(name, found, context)
    matched = frozenset(codes).intersection(found.levels)
    bands = None if name in (*options.types, *options.stray_as_missing) else _bands(written)
    if bands or not reading or (context.literal and not written.levels and "NA" in found.levels):
        labels = _without(found, frozenset(["", *codes])) if context.literal else written
        notes = [uncalculated.details["problem"]] if uncalculated else []
        notes += idle_code_notes(name, matched, options)
        if bands and reading:
            notes.append(f"'{name}' was read as categories: {', '.join(bands.levels)}.")
        column = Column(name, "text", labels.codes < 0, _truths(labels), lambda: labels, None, rule)
        listed = bands if bands and len(bands.levels) == len(labels.levels) else None
        return replace(column, notes=tuple(notes), listed=listed, matched=matched)

    written = _without(written, _MISSING_AMONG_NUMBERS)
    values = np.append(reading.values, np.nan)[written.codes]
    stray = np.isnan(values) & (written.codes >= 0)
    holders = {code: _holds(values, float(n)) for code in codes if (n := _as_numeral(code))}
    coded = np.any([np.zeros(len(values), dtype=bool), *holders.values()], axis=0)
    matched |= {code for code, rows in holders.items() if rows.any()}
    values[coded] = np.nan
    missing = (written.codes < 0) | coded
    if uncalculated:  # Such rows must not be dropped unseen.
        missing &= found.codes != found.levels.index(UNCALCULATED)
    doubt, notes = uncalculated or reading.doubt, reading.notes
    if matched:
        count = sum(cell in codes for cell in cells()) + coded.sum()
        held = " or ".join(code for code in codes if code in matched)
        notes.append(f"Cells of '{name}' that hold {held} are missing: {count:,}.")
    notes += idle_code_notes(name, matched, options)
    if stray.any() and name in options.stray_as_missing:
        missing |= stray
        notes.append(f"Stray cells in '{name}' were taken as missing: {stray.sum():,}.")
    elif stray.any():
        doubt = doubt or _stray_question(name, reading.kind, written, stray, context)
    if note := suspect_note(name, values):
        notes.append(note)
    standard, kind = reading.labels, reading.kind

    def spelled() -> Factor:
        if kind == "date" and not doubt:
            return labels_of(values, missing, kind)
        again = _without(encode(cells()), absent | _MISSING_AMONG_NUMBERS)
        again = again.relabel(standard) if standard and not doubt else again
        return Factor(np.where(missing, -1, again.codes), again.levels)

    exact = kind == "date" or not _ID_LIKE.search("\n".join(written.levels))
    column = Column(name, kind, missing, values, spelled, doubt, rule, exact=exact)
    return replace(column, notes=tuple(notes), matched=matched)


def _verbatim(name: str, found: Factor, options: ReadOptions) -> Column:
    """Labels lose the apostrophe that kept a spreadsheet from running them."""
    labels = found.relabel([_ESCAPE.sub(r"\1", cell) or None for cell in found.levels])
    rule, ordered = options.labels.get(name), name in options.levels
    return Column(name, "text", labels.codes < 0, None, lambda: labels, None, rule, ordered)


def idle_code_notes(name: str, matched: frozenset[str], options: ReadOptions) -> list[str]:
    """On the codes that were given for this very column, and that none of its cells holds."""
    codes = options.missing_codes(name) if isinstance(options.missing, Mapping) else []
    idle = [code for code in codes if code not in matched]
    return [f"No cell of '{name}' holds the code {' or '.join(idle)}."] if idle else []


def _truths(labels: Factor) -> Floats | None:
    """As in R, a boolean is a factor by itself, and 0 or 1 in arithmetic."""
    if not labels.levels or not set(labels.levels[:3]) <= set(BOOLEANS):
        return None
    return np.array([*map(BOOLEANS.index, labels.levels), np.nan])[labels.codes]


def _holds(values: Floats, code: float) -> Flags:
    """A fraction also matches as single precision stored it: 99.9 as 99.90000153."""
    return np.isclose(values, code, rtol=2.0**-24 if code % 1 > 0 else 0, atol=0)


def _bands(written: Factor) -> Order | None:
    """A few whole numbers and ranges, such as 0, 1, 2 and 3+, from the lowest."""
    levels = written.levels
    if len(levels) > min(_MOST_BANDS, len(written.codes) / 2) or any(
        is_value(level) for level in levels if not level.isdecimal()
    ):
        return None
    bands = [band for level in levels if (band := _BAND.fullmatch(level))]
    if len(bands) < len(levels) or all(map(str.isdecimal, levels)):
        return None
    bands.sort(key=lambda band: (int(band["first"]), not band["below"], len(band[0])))
    return Order(tuple(band[0] for band in bands), "labels")


def is_value(cell: str) -> bool:
    """Whether a cell, by itself, is a number or a date."""
    return bool(_as_numeral(cell)) or any(parse_date(cell, o) is not None for o in ("dmy", "mdy"))


def suspect_code(values: Floats) -> float | None:
    """A customary code for a missing value, such as -9 or 999, that lies apart from the rest."""
    present = values[np.isfinite(values)]
    for code in _CODES.intersection((present.min(initial=0), present.max(initial=0))):
        rest = present[present != code]
        low, high = (rest.min(), rest.max()) if len(rest) else (code, code)
        if (code < 0 <= low) or max(low - code, code - high) > (high - low) / 2 > 0:
            return float(code)
    return None


def suspect_note(name: str, values: Floats | None) -> str | None:
    """A remark on a column's `suspect_code`, if it has one."""
    code = None if values is None else suspect_code(values)
    return None if code is None else f"'{name}' holds {code:g}, which may be a code for missing."


def _as_numeral(cell: str) -> str | None:
    return standard_numeral(cell, ".") or standard_numeral(cell, ",")


def _without(written: Factor, absent: frozenset[str]) -> Factor:
    if absent.isdisjoint(written.levels):
        return written
    kept = np.array([label not in absent for label in written.levels] + [False])
    codes = np.where(kept, np.cumsum(kept) - 1, -1)[written.codes]
    return Factor(codes, tuple(label for label in written.levels if label not in absent))


def _read(name: str, written: Factor, context: Context) -> _Reading | None:
    """The column as numbers or dates, if the user says so or most of it is; None for text."""
    cells = list(written.levels)
    wanted = context.options.types.get(name)
    if wanted == "text":
        return None
    if wanted:
        return (_as_dates if wanted == "date" else _as_numbers)(name, cells, context)
    sample = cells[:: len(cells) // _SAMPLE + 1]
    if cells and not any(map(is_value, sample)):
        return None
    counts = np.bincount(written.codes + 1)[1:]
    # 20240131 is a number, unless the column's name says otherwise.
    readers = (_as_dates, _as_numbers) if "dat" in name.lower() else (_as_numbers, _as_dates)
    for reader in readers:
        if (
            cells
            and np.isnan(reader(name, sample, replace(context, decimal_marks=set)).values).all()
        ):
            continue
        reading = reader(name, cells, context)
        read = ~np.isnan(reading.values)
        if 2 * counts[read].sum() >= counts.sum() or read.mean() > 0.5:
            return reading
    return None


def _as_numbers(name: str, cells: list[str], context: Context) -> _Reading:
    decimal, doubt = _decimal_mark(name, cells, context)
    if decimal == "." and (plain := plain_numbers(cells)) is not None:
        return _Reading("number", np.array(plain, dtype=np.float64), doubt=doubt)
    numerals = [standard_numeral(cell, decimal) for cell in cells]
    values = np.array([float(numeral or "nan") for numeral in numerals])
    notes = []
    if re.search("[$€£¥%]", "".join(cells)):
        # One cell in percent among plain numbers is on another scale, so it is a stray.
        units = np.array([unit_of(cell) for cell in cells])
        found, counts = np.unique(units[~np.isnan(values)], return_counts=True)
        unit = found[counts.argmax()] if len(found) else ""
        values[units != unit] = np.nan
        notes += [f"'{name}' was read without its {unit} sign."] if unit else []
    labels = [
        cell if np.isnan(v) else n or cell
        for cell, n, v in zip(cells, numerals, values, strict=True)
    ]
    return _Reading("number", values, labels, doubt, notes)


def _decimal_mark(name: str, cells: list[str], context: Context) -> tuple[str, InputError | None]:
    """The column's own evidence decides, then the table's. Failing both, ask."""
    if "," not in "".join(cells) and plain_point(cells):
        return ".", None
    if context.options.decimal:
        return context.options.decimal, None
    marks, two_way = decimal_evidence(cells)
    if marks or two_way is None:
        return ("," if marks == {","} else "."), None
    marks = context.decimal_marks()
    if marks == {"."} or (marks == {","} and "," in two_way):
        return min(marks), None
    if not marks and "." in two_way and context.separator != ";":
        return ".", None
    readings = {mark: standard_numeral(two_way, mark) for mark in ".,"}
    return ".", question(
        f"Column '{name}' has values such as '{two_way}', which could be {readings['.']} or "
        f"{readings[',']}: it is not clear whether the decimal mark is a point or a comma.",
        {f"Read it as {number}": {"decimal": mark} for mark, number in readings.items()},
        column=name,
        value=two_way,
    )


def _as_dates(name: str, cells: list[str], context: Context) -> _Reading:
    orders = [context.options.dates] if context.options.dates else likely_orders(cells)
    days = {
        order: np.array([parse_date(cell, order) for cell in cells], dtype=np.float64)
        for order in orders
    }
    failures = {order: np.isnan(days[order]).sum() for order in orders}
    best, *rivals = [order for order in orders if failures[order] == min(failures.values())]
    differ = [row for o in rivals for row in np.flatnonzero(abs(days[o] - days[best]) > 0)[:1]]
    if not differ:
        notes = [f"Dates in '{name}' were read {ORDERS[best].lower()}."] if len(orders) > 1 else []
        return _Reading("date", days[best], notes=notes)
    doubt = question(
        f"Column '{name}' has dates such as '{cells[differ[0]]}', in which the day and the month "
        "are ambiguous.",
        {f"Read {ORDERS[order].lower()}": {"dates": order} for order in (best, *rivals)},
        column=name,
        value=cells[differ[0]],
    )
    return _Reading("date", days[best], doubt=doubt)


def _uncalculated(name: str, found: Factor, context: Context) -> InputError | None:
    if name in context.options.stray_as_missing or UNCALCULATED not in found.levels:
        return None
    rows = np.flatnonzero(found.codes == found.levels.index(UNCALCULATED))
    return question(
        f"Column '{name}' has formulas with no stored value: {len(rows):,}, from "
        f"{context.place(int(rows[0]))}. Open the workbook in a spreadsheet program and save it, "
        "so that they are calculated.",
        {"Treat them as missing": {"stray_as_missing": [name]}},
        column=name,
    )


def _stray_question(
    name: str, kind: Kind, written: Factor, stray: Flags, context: Context
) -> InputError:
    row, others = int(stray.argmax()), int(stray.sum()) - 1
    value = written.levels[written.codes[row]]
    more = (
        f" {others:,} more {'cell is' if others == 1 else 'cells are'} not either."
        if others
        else ""
    )
    fixes: list[tuple[str, dict[str, object]]] = [
        (f"Treat {'them' if others else 'it'} as missing", {"stray_as_missing": [name]}),
        ("Use the column as categories", {"types": {name: "text"}}),
    ]
    like_a_level = len(written.levels) <= _MOST_BANDS and stray.mean() > 0.1
    return question(
        f"Column '{name}' holds {kind}s, but {context.place(row)} has '{value[:60]}', "
        f"which is not a {kind}.{more}",
        dict(fixes[::-1] if like_a_level else fixes),
        column=name,
        row=row + 1,
        value=value,
    )
