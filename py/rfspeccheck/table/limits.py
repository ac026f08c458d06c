"""The largest input that is read. Anything past a limit is refused before memory is spent on it."""

from ..errors import InputError

MAX_BYTES = 100_000_000
MAX_UNPACKED_BYTES = 200_000_000
MAX_LINE = 1_000_000
MAX_ROWS = 1_000_000
MAX_COLUMNS = 5_000
MAX_CELLS = 20_000_000
MAX_LEVELS = 200_000


def check_shape(rows: int, columns: int) -> None:
    """Refuse a table that is too long, too wide or both."""
    for count, limit, unit, advice in (
        (columns, MAX_COLUMNS, "columns", "Keep only the columns that the model uses."),
        (rows, MAX_ROWS, "rows", "Check a random sample of the clusters."),
        (rows * columns, MAX_CELLS, "cells", "Keep only the columns that the model uses."),
    ):
        if count > limit:
            raise InputError(f"The table is over the limit of {limit:,} {unit}. {advice}")


def check_bytes(size: int) -> None:
    """Refuse a file that is too large."""
    if size > MAX_BYTES:
        raise InputError(
            f"The file is over the limit of {MAX_BYTES // 1_000_000} MB. "
            "Keep only the columns that the model uses."
        )
