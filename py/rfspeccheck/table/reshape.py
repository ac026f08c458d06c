"""Wide data, with a column for each occasion, as long data, with a row for each."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ..arrays import Groups, Ints
from ..errors import InputError
from ..text import capitalised
from .column import Column
from .frames import as_table
from .labels import Factor, Order, arrange, encode
from .limits import check_shape
from .occasions import NUMBER, left_behind, times_in_names
from .options import plain, question
from .origin import Stacked
from .table import Table

_FEWEST_WITNESS_VALUES = 5


def wide_to_long(
    data: Any,
    columns: Sequence[str] | Mapping[str, Sequence[str]],
    *,
    times: Sequence[float | str] | None = None,
    value: str = "value",
    time: str = "time",
    id: str | None = None,
    number_rows: bool | None = None,
) -> Table:
    """Stack the repeated `columns` into one named `value`, and record their `times` in `time`.

    For several repeated measures, map each new name to its columns. `times` defaults to the numbers
    in the columns' names. `id` names the column that tells rows apart; if there is none by that
    name ("id" by default), it is made by numbering the rows. Other columns are repeated.

    Rows that share an id are different people if `number_rows` is True, and one person if it is
    False. By default they are one person only if another column, such as age, bears that out.
    """
    table = as_table(data)
    for argument, given in {"value": value, "time": time, "id": id or "id"}.items():
        if not isinstance(given, str):
            raise InputError(f"{argument} must be a column's name, not {given!r}.")
    if number_rows not in (None, True, False):
        raise InputError(f"number_rows must be True or False, not {number_rows!r}.")
    by_measure = columns if isinstance(columns, Mapping) else {value: columns}
    measures = {
        str(new): list(map(str, _listed("columns", old))) for new, old in by_measure.items()
    }
    stacked = _check_measures(table, measures)
    first = next(iter(measures.values()))
    times = times_in_names(first) if times is None else _listed("times", times)
    if times is None:
        raise InputError("The columns' names do not give their times. Give a time for each.")
    occasions = _occasions(time, times, len(first))
    kept = [name for name in table if name not in stacked]
    check_shape(table.n_rows * len(first), len(kept) + len(measures) + 1)

    rows = np.repeat(np.arange(table.n_rows), len(first))
    makers: dict[str, Callable[[], Column]] = {}
    names, notes = _identify(table, kept, id, number_rows)
    notes += left_behind(measures, kept)
    if (identifier := id or "id") not in names.values():
        makers[identifier] = partial(as_table({identifier: rows + 1}).column, identifier)
    for old, new in names.items():
        makers[new] = partial(
            lambda old, new: replace(table.column(old).take(rows), name=new), old, new
        )
    made = [(time, partial(occasions.take, np.tile(np.arange(len(first)), table.n_rows)))]
    made += [(name, partial(_stack, name, table, names)) for name, names in measures.items()]
    for name, maker in made:
        if name in makers or not name.strip():
            raise InputError(f"The new column '{name}' needs a name of its own.", column=name)
        makers[name] = maker
    keywords = plain({"columns": measures, "times": times, "time": time, "id": id})
    keywords |= {} if number_rows is None else {"number_rows": number_rows}
    stack = Stacked(table.origin.rows, measures, time, {new: old for old, new in names.items()})
    origin = replace(table.origin, rows=stack).then("wide_to_long", keywords)
    return Table(makers, len(rows), [*table.layout_notes, *notes], table.layout, origin)


def _identify(
    table: Table, kept: list[str], id: str | None, number_rows: bool | None
) -> tuple[dict[str, str], list[str]]:
    """Each kept column's name in the long table, and notes. Different people never share an id."""
    names, identifier = {name: name for name in kept}, id or "id"
    if identifier not in kept:
        if identifier != "id" and not number_rows:
            table.column(identifier)  # A misspelt name must not quietly become row numbers.
        return names, []
    old = f"{identifier}_in_file"
    while old in table:
        old += "_"
    renumbered = f"the rows were numbered afresh. The old column is '{old}'."
    if number_rows:
        return names | {identifier: old}, [capitalised(renumbered)]
    if not (repeat := repeated_id(table.column(identifier))):
        return names, []
    if number_rows is False:
        return names, [f"{repeat}, which were taken as one person."]
    if witness := witness_of(table.column(identifier), map(table.column, kept)):
        return names, [f"{repeat}, which were taken as one person, since '{witness}' agrees."]
    if id is not None:
        raise InputError(
            f"{repeat}. If they are different people, give number_rows=True, and each row gets its "
            "own number. If they are one person, give number_rows=False.",
            column=id,
        )
    return names | {identifier: old}, [f"{repeat}, so {renumbered}"]


def repeated_id(ids: Column) -> str | None:
    """A clause that names an id which several rows share, if there is one."""
    codes, labels = ids.spelled()
    counts = np.bincount(codes[codes >= 0], minlength=1)
    if counts.max() <= 1:
        return None
    return f"'{labels[counts.argmax()]}' is the {ids.name} of {counts.max():,} rows"


def witness_of(ids: Column, columns: Iterable[Column]) -> str | None:
    """A column that shows rows with one id to be one person."""
    codes, others = ids.spelled().codes, (column for column in columns if column.name != ids.name)
    return next((column.name for column in others if _identifies(column, codes)), None)


def _identifies(column: Column, ids: Ints) -> bool:
    """Whether a column, such as age, agrees within ids by neither chance nor design.

    Sex, cages and litters may well be laid out alike in each arm: in few values, or in blocks.
    """
    codes, people = column.spelled().codes, Groups.of(ids)
    if not people.holds_constant(codes):
        return False
    shared = np.sort(people.first[people.sizes > 1])
    own = shared[codes[shared] >= 0]
    distinct = len(np.unique(codes[own]))
    if distinct < max(_FEWEST_WITNESS_VALUES, min(len(own) / 2, 20)):
        return False
    texts = column.texts(own)
    steps = np.diff(column.values[own] if column.values is not None else encode(texts).codes)
    counts_up = column.values is not None or all(re.search(r"\d", text) for text in texts)
    return not ((steps >= 0).all() and (counts_up or distinct < len(own)))


def _listed(argument: str, value: Any) -> list[Any]:
    if not isinstance(value, Iterable) or isinstance(value, str | Mapping):
        raise InputError(f"{argument} must be a list of two or more, not {value!r}.")
    return list(value)


def _check_measures(table: Table, measures: Mapping[str, Sequence[str]]) -> set[str]:
    lengths = {len(names) for names in measures.values()}
    if len(lengths) > 1:
        raise InputError("Every repeated measure needs the same number of columns.")
    if max(lengths, default=0) < 2:
        raise InputError("Choose at least two repeated columns.")
    stacked: set[str] = set()
    for name in (name for names in measures.values() for name in names):
        table.column(name)
        if name in stacked:
            raise InputError(f"Column '{name}' is listed twice.", column=name)
        stacked.add(name)
    return stacked


def _occasions(name: str, times: Sequence[float | str], count: int) -> Column:
    if len(times) != count:
        raise InputError(f"There are {count} repeated columns but {len(times)} times.")
    cells = [str(time) for time in times]
    kind = {name: "number"} if all(NUMBER.fullmatch(cell.strip()) for cell in cells) else {}
    column = as_table({name: cells}, types=kind).column(name)
    if column.missing.any() or len(column.factor().levels) < count:
        raise InputError("Each repeated column needs a time of its own.")
    if column.kind == "text":  # Such as before and after, which must keep that order.
        return replace(column, ordered=True, listed=Order(column.spelled().levels, "given"))
    if column.doubt:
        raise InputError(
            "Write every time as a plain number, as a date like 2024-01-31, or as a word."
        )
    return column


def _stack(name: str, table: Table, names: Sequence[str]) -> Column:
    """Interleave columns, so that each subject's occasions are adjacent."""
    parts = [table.column(source) for source in names]
    filled = [part for part in parts if not part.missing.all()] or parts
    missing = np.column_stack([part.missing for part in parts]).ravel()

    def spelled() -> Factor:
        factors = [part.spelled() for part in parts]
        merged = encode([label for factor in factors for label in factor.levels])
        starts = np.cumsum([0, *(len(factor.levels) for factor in factors)])
        codes = [
            np.where(f.codes < 0, -1, f.codes + s) for f, s in zip(factors, starts, strict=False)
        ]
        return Factor(np.append(merged.codes, -1)[np.column_stack(codes).ravel()], merged.levels)

    rule = next((part.label_rule for part in parts if part.label_rule), None)
    doubt = next((part.doubt for part in parts if part.doubt), None)
    blank = np.full(table.n_rows, np.nan)
    values = np.column_stack([blank if p.values is None else p.values for p in parts]).ravel()
    lead = next((part for part in filled if part.is_numeric), None)
    if lead is None:
        truths = values if all(part.is_boolean for part in filled) else None
        return _ordered_like(filled, Column(name, "text", missing, truths, spelled, doubt, rule))
    if odd := next((part for part in filled if part.kind != lead.kind), None):
        doubt = question(
            f"Column '{odd.name}' does not hold {lead.kind}s, unlike '{lead.name}'.",
            {f"Read it as {lead.kind}s": {"types": {odd.name: lead.kind}}},
            column=odd.name,
        )
    notes = tuple(note for part in parts for note in part.notes)
    column = Column(name, lead.kind, missing, values, spelled, doubt, rule, notes=notes)
    return replace(column, listed=_common_order(filled))


def _common_order(parts: Sequence[Column]) -> Order | None:
    """The order that was listed for the columns, if one list has all that the others have."""
    orders = [part.listed for part in parts if part.listed]
    longest = max(orders, key=lambda order: len(order.levels), default=None)
    covers = longest and all(set(part.factor().levels) <= set(longest.levels) for part in parts)
    return longest if covers else None


def _ordered_like(parts: Sequence[Column], column: Column) -> Column:
    """A stacked column of labels, with the codes and the order that its parts have."""
    column = replace(column, ordered=all(p.ordered for p in parts), listed=_common_order(parts))
    coded = {label: code for part in parts for label, code in (part.coded or {}).items()}
    if not all(part.coded and part.coded.items() <= coded.items() for part in parts):
        return replace(column, ranked=all(part.ranked for part in parts))
    # The first column need not hold every code.
    stacked = arrange(column.name, column.spelled(), sorted(coded, key=coded.__getitem__))
    return replace(column, spelled=lambda: stacked, coded=coded)
