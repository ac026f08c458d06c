"""What the user can tell the reader, and the questions whose answers are such options."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from numbers import Real
from typing import Any, Literal, TypeAlias

from ..errors import InputError, did_you_mean

Kind: TypeAlias = Literal["number", "date", "text"]
LabelRule: TypeAlias = Literal["merge", "keep"]
Code: TypeAlias = str | float

SEPARATORS = ("\t", ";", ",", "|", " ")
# The encodings that are offered, by names that both Python and iconv know.
ENCODINGS = {
    "utf-8": "Unicode (UTF-8)",
    "windows-1252": "Western European (Windows)",
    "windows-1250": "Central European",
    "windows-1251": "Cyrillic",
    "windows-1253": "Greek",
    "windows-1254": "Turkish",
    "windows-1255": "Hebrew",
    "windows-1256": "Arabic",
    "windows-1257": "Baltic",
    "macintosh": "Western European (Mac)",
    "cp949": "Korean",
    "cp932": "Japanese",
    "gb18030": "Chinese (simplified)",
    "big5": "Chinese (traditional)",
}


@dataclass(frozen=True)
class ReadOptions:
    """All JSON-ready. None means: find it out from the file, or ask."""

    sheet: str | None = None
    separator: str | None = None
    decimal: str | None = None
    header: bool | None = None
    skip: int | None = None  # Lines above the table.
    skip_last: int | None = None  # Rows below it, such as totals.
    rename: Mapping[str, str] = field(default_factory=dict)  # The other options use the new names.
    missing: Sequence[Code] | Mapping[str, Sequence[Code]] = ()
    dates: str | None = None
    types: Mapping[str, Kind] = field(default_factory=dict)
    stray_as_missing: Sequence[str] = ()
    labels: Mapping[str, LabelRule] = field(default_factory=dict)
    encoding: str | None = None
    levels: Mapping[str, Sequence[Code]] = field(default_factory=dict)  # From first to last.
    keep_summaries: bool | None = None  # Rows such as Mean and SD between groups are data.
    verbatim: Sequence[str] = ()  # Columns of labels as `write_table` wrote them, NA among them.

    def __post_init__(self) -> None:
        for name in ("missing", "stray_as_missing", "verbatim"):
            if isinstance(getattr(self, name), str | Real):
                object.__setattr__(self, name, [getattr(self, name)])
        if not isinstance(self.sheet, str | None):
            raise InputError(f"sheet must be a sheet's name, not {self.sheet!r}.")
        if not isinstance(self.encoding, str | None):
            raise InputError(f"encoding must be a name such as 'utf-8', not {self.encoding!r}.")
        for name in ("missing", "stray_as_missing", "verbatim"):
            if not isinstance(getattr(self, name), Iterable):
                raise InputError(f"{name} must be a list, not {getattr(self, name)!r}.")
        _allow("separator", [self.separator], (None, *SEPARATORS))
        _allow("decimal", [self.decimal], (None, ".", ","))
        _allow("header", [self.header], (None, True, False))
        _allow("keep_summaries", [self.keep_summaries], (None, True, False))
        _allow("dates", [self.dates], (None, "dmy", "mdy", "ymd"))
        for name in ("rename", "types", "labels", "levels"):
            if not isinstance(getattr(self, name), Mapping):
                raise InputError(f"{name} must map column names to values.")
        for listed in self.levels.values():
            if isinstance(listed, str) or not isinstance(listed, Collection):
                raise InputError(f"levels must give a list for each column, not {listed!r}.")
        _allow("types", list(self.types.values()), ("number", "date", "text"))
        _allow("labels", list(self.labels.values()), ("merge", "keep"))
        for name in ("skip", "skip_last"):
            count = getattr(self, name)
            if count is not None and (not isinstance(count, int) or count < 0):
                raise InputError(f"{name} must be a whole number, 0 or more, not {count!r}.")

    @classmethod
    def of(cls, options: Mapping[str, Any]) -> "ReadOptions":
        """Options from keywords, with a plain message for an unknown one."""
        known = [option.name for option in fields(cls)]
        for name in options:
            if name not in known:
                hint = did_you_mean(name, known)
                raise InputError(f"'{name}' is not an option of the reader.{hint}")
        return cls(**options)

    def given(self) -> dict[str, Any]:
        """The options that were set, as plain values that code can spell."""
        values = {option.name: plain(getattr(self, option.name)) for option in fields(self)}
        return {name: value for name, value in values.items() if value not in (None, [], {})}

    def missing_codes(self, column: str) -> list[str]:
        """The user's own codes for a missing value in one column."""
        codes = self.missing.get(column, ()) if isinstance(self.missing, Mapping) else self.missing
        if isinstance(codes, str) or not isinstance(codes, Iterable):
            return [str(codes).strip()]
        return [str(code).strip() for code in codes]

    def check_columns(self, names: Sequence[str]) -> None:
        """Refuse an option for a column that does not exist: it would silently do nothing."""
        by_column = self.missing if isinstance(self.missing, Mapping) else ()
        named = *by_column, *self.types, *self.stray_as_missing, *self.labels, *self.levels
        for name in (*named, *self.verbatim):
            if name not in names:
                raise unknown_column(name, names)


@dataclass(frozen=True)
class Context:
    """What a column needs to know of the table around it."""

    options: ReadOptions
    place: Callable[[int], str] = lambda row: f"row {row + 1}"
    decimal_marks: Callable[[], set[str]] = set  # Those that the table's other cells prove.
    separator: str | None = None
    literal: bool = False  # The source marks its own missing values, so NA can be a label.


def plain(value: Any) -> Any:
    """A copy made of lists, dicts, text and Python's own numbers."""
    if isinstance(value, Mapping):
        return {key: plain(item) for key, item in value.items()}
    if hasattr(value, "tolist"):
        return plain(value.tolist())
    if isinstance(value, Iterable) and not isinstance(value, str):
        return [plain(item) for item in value]
    return value if isinstance(value, str | int | float | None) else str(value)


def unknown_column(name: str, names: Sequence[str]) -> InputError:
    """The error for a name that is not in the data."""
    shown = ", ".join(names[:12]) + (", …" if len(names) > 12 else "")
    hint = did_you_mean(str(name), names) or f" The columns are: {shown}."
    if f"{name}_1" in names and f"{name}_2" in names:
        hint = f" Columns that repeat a name are numbered: choose '{name}_1' or '{name}_2'."
    return InputError(f"There is no column '{name}' in the data.{hint}", column=name)


def question(problem: str, fixes: Mapping[str, Mapping[str, Any]], **facts: Any) -> InputError:
    """An error that options can answer. `fixes` maps each answer's label to its options.

    The message spells the options out. `details` keeps the parts, for a page to show as buttons.
    """
    ways = [
        f"{label[0].lower()}{label[1:]} with " + ", ".join(f"{k}={v!r}" for k, v in options.items())
        for label, options in fixes.items()
    ]
    return InputError(
        f"{problem} When reading the data, {'; or '.join(ways)}.",
        problem=problem,
        fixes=[{"label": label, "options": options} for label, options in fixes.items()],
        **facts,
    )


def _allow(name: str, values: Sequence[object], allowed: Sequence[object]) -> None:
    for value in values:
        if value not in allowed:
            choices = ", ".join(repr(choice) for choice in allowed if choice is not None)
            raise InputError(f"{name} must be one of {choices}, not {value!r}.")
