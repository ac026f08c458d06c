"""A read-only table whose columns are typed when first asked for."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ..arrays import Floats
from ..errors import InputError
from .column import AnyArray, Column
from .labels import Factor
from .options import unknown_column
from .origin import Origin

ROW = ".row"  # Every table has this column, which it does not list: a label for each row.


def _row_labels(count: int) -> Column:
    labels = Factor(np.arange(count), tuple(map(str, range(1, count + 1))))
    return Column(ROW, "text", np.zeros(count, dtype=bool), None, lambda: labels, ordered=True)


class Table(Mapping[str, AnyArray]):
    """Maps each column's name to a numpy array. `pandas.DataFrame(dict(table))` converts it.

    `layout` says how a file was read: its sheets, separator, header and skipped lines.
    `origin` holds the file's name and the calls that made the table.
    """

    __eq__ = object.__eq__  # Mapping's own would ask arrays for one truth value.
    __hash__ = object.__hash__

    def __init__(
        self,
        makers: Mapping[str, Callable[[], Column]],
        n_rows: int,
        notes: Sequence[str] = (),
        layout: Mapping[str, Any] | None = None,
        origin: Origin | None = None,
    ) -> None:
        self._makers = dict(makers)
        self._columns: dict[str, Column] = {}
        self.n_rows = n_rows
        self.layout_notes = tuple(notes)
        self.layout = dict(layout or {})
        self.origin = origin or Origin()

    def __getstate__(self) -> dict[str, Any]:
        """Closures cannot be pickled, so every column is typed now."""
        columns = {name: self.column(name) for name in self}
        return vars(self) | {"_makers": dict.fromkeys(columns), "_columns": columns}

    def column(self, name: str) -> Column:
        """The named column, or an InputError that suggests the nearest name."""
        if not isinstance(name, str):
            raise InputError(f"A column's name must be text, not {name!r}.")
        if name == ROW and name not in self._makers:
            return _row_labels(self.n_rows)
        if name not in self._makers:
            raise unknown_column(name, list(self._makers))
        if name not in self._columns:
            self._columns[name] = self._makers[name]()
        return self._columns[name]

    @property
    def typed_columns(self) -> list[Column]:
        """The columns that have been asked for."""
        return list(self._columns.values())

    def with_numbers(self, name: str, values: Floats) -> "Table":
        """The same table, with other values in one numeric column."""
        column = replace(self.column(name), values=values, missing=np.isnan(values))
        return self.with_columns([column])

    def with_columns(self, columns: Sequence[Column]) -> "Table":
        """The same table, with these in place of the columns of their names."""
        makers: dict[str, Callable[[], Column]] = {
            name: partial(self.column, name) for name in self
        }
        makers |= {column.name: partial(lambda own: own, column) for column in columns}
        return Table(makers, self.n_rows, self.layout_notes, self.layout, self.origin)

    def place(self, row: int, column: str | None = None) -> str:
        """Where a user finds a 0-based row, such as "line 14 of the file".

        For reshaped data, it also names the wide column that became `column` in that row.
        """
        return self.origin.rows.place(range(self.n_rows)[row], column)

    @property
    def notes(self) -> tuple[str, ...]:
        """What the reader did that a user may want to check."""
        columns = [self.column(name) for name in self]
        given = (step.keywords.get("missing") for step in self.origin.steps[-1:])
        everywhere = [str(code).strip() for own in given if isinstance(own, list) for code in own]
        idle = [code for code in everywhere if not any(code in c.matched for c in columns)]
        return (
            *self.layout_notes,
            *(note for column in columns for note in column.notes),
            *(f"No cell holds the code {code}, so it made nothing missing." for code in idle),
        )

    def __getitem__(self, name: str) -> AnyArray:
        if name not in self:
            raise KeyError(name)
        return self.column(name).array

    def __contains__(self, name: object) -> bool:
        return name in self._makers or name == ROW

    def __iter__(self) -> Iterator[str]:
        return iter(self._makers)

    def __len__(self) -> int:
        return len(self._makers)

    def __repr__(self) -> str:
        return f"<Table of {self.n_rows:,} rows: {', '.join(self)}>"
