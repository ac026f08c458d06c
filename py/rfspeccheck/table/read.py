"""Read a file into a Table."""

import csv
import io
from functools import partial
from pathlib import Path
from typing import Any

from .cells import Context, column_from_cells
from .options import ReadOptions
from .table import Table


def read_table(source: Any, **options: Any) -> Table:
    """Read a CSV file from a path, bytes or a file object."""
    data = source.read() if hasattr(source, "read") else source
    if not hasattr(source, "read") and not isinstance(source, bytes):
        data = Path(source).read_bytes()
    text = data if isinstance(data, str) else data.decode("utf-8-sig")
    names, *rows = filter(None, csv.reader(io.StringIO(text, newline="")))
    context = Context(ReadOptions.of(options))
    makers = {
        name: partial(column_from_cells, name, partial(list, cells), context)
        for name, cells in zip(names, zip(*rows, strict=True), strict=True)
    }
    return Table(makers, len(rows))
