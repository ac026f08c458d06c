"""The one reader behind the page, the command and the library."""

import os
from pathlib import Path
from typing import IO, Any, TypeAlias

from ..errors import InputError
from .limits import MAX_BYTES, check_bytes
from .options import ReadOptions
from .table import Table

Source: TypeAlias = str | os.PathLike[str] | bytes | IO[bytes] | IO[str]


def read_table(source: Source, **options: Any) -> Table:
    """Read text, a workbook or an SPSS, Stata or SAS file from a path, bytes or an open file.

    What the file leaves unclear is found out from its contents or, where that would be a guess,
    raised as an InputError that names the option to set. The options are those of `ReadOptions`:
    sheet, encoding, separator, decimal, header, skip, skip_last, rename, missing, dates, types,
    stray_as_missing, labels, levels, keep_summaries and verbatim.
    """
    settings = ReadOptions.of(options)
    from . import parse  # Not at the top: the page's first run reads no file.

    layout = parse.find_layout(_contents(source), settings)
    name = source if isinstance(source, str | os.PathLike) else getattr(source, "name", None)
    file = os.fspath(name) if isinstance(name, str | os.PathLike) and name != "<stdin>" else None
    return parse.typed_table(layout, settings, file)


def _contents(source: Source) -> bytes | str:
    contents: bytes | str
    if isinstance(source, bytes | bytearray | memoryview):
        contents = bytes(source)
    elif isinstance(source, str | os.PathLike):
        contents = _read_path(source)
    elif hasattr(source, "read"):
        try:
            contents = source.read(MAX_BYTES + 1)
        except UnicodeError as error:
            raise InputError("The file is not in the encoding it was opened with.") from error
    else:
        raise InputError(f"Expected a path, bytes or an open file, not {type(source).__name__}.")
    return contents


def _read_path(path: str | os.PathLike[str]) -> bytes:
    if "\n" in str(path):
        raise InputError("A string is taken as a path. To read text, pass io.StringIO(text).")
    try:
        with Path(path).expanduser().open("rb") as file:
            check_bytes(os.fstat(file.fileno()).st_size)
            return file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot read '{path}': {error.strerror}.") from error
