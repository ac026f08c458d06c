"""Files and data frames as typed columns."""

from .column import Column
from .frames import as_table
from .labels import Factor
from .read import read_table
from .reshape import wide_to_long
from .table import Table

__all__ = ["Column", "Factor", "Table", "as_table", "read_table", "wide_to_long"]
