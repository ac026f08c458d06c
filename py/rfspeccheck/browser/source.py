"""The table that a file and its recipe give, kept for as long as the page works on it."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from ..table import Table, as_table, wide_to_long
from ..table.dataset import Dataset
from ..table.layout import Layout
from ..table.options import ReadOptions
from ..table.parse import LAYOUT_OPTIONS, find_layout, typed_table
from .upload import Upload


@dataclass(frozen=True)
class Source:
    """The options are held as JSON text so that a Source can key a cache."""

    file: Upload
    options_json: str
    reshape_json: str
    levels_json: str

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> "Source":
        options = {k: v for k, v in given["options"].items() if v not in (None, [], {})}
        levels = json.dumps(ReadOptions(levels=options.pop("levels", {})).levels)
        return cls(given["file"], json.dumps(options), json.dumps(given["reshape"]), levels)

    @property
    def reshape(self) -> dict[str, Any]:
        return dict(json.loads(self.reshape_json) or {})

    @property
    def as_read(self) -> Table:
        return _read(self.file, self.options_json)

    @property
    def table(self) -> Table:
        return _ordered(_reshaped(self.as_read, self.reshape_json), self.levels_json)


@lru_cache(maxsize=1)
def _laid_out(file: Upload, options: tuple[Any, ...]) -> Layout | Dataset:
    return find_layout(file.data, ReadOptions(**dict(zip(LAYOUT_OPTIONS, options, strict=True))))


@lru_cache(maxsize=1)
def _read(file: Upload, options: str) -> Table:
    """As `read_table`, but a new name or type for a column does not parse the file again."""
    settings = ReadOptions.of(json.loads(options))
    layout = _laid_out(file, tuple(getattr(settings, name) for name in LAYOUT_OPTIONS))
    return typed_table(layout, settings, file.name or None)


@lru_cache(maxsize=1)
def _reshaped(table: Table, reshape: str) -> Table:
    arguments = json.loads(reshape)
    return wide_to_long(table, **arguments) if arguments else table


@lru_cache(maxsize=1)
def _ordered(table: Table, levels: str) -> Table:
    """The orders come last, since one may be for a column that only the reshaped table has."""
    own = {name: listed for name, listed in json.loads(levels).items() if name in table}
    return as_table(table, levels=own) if own else table
