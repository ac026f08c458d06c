"""The author's published figures, and our own stored runs."""

import csv
from functools import cache
from pathlib import Path

from .generators import Cell

CREDIT = "Published figures are Katherine Delno's (University of Washington, 2025)."


def data_text(name: str) -> str:
    return (Path(__file__).parent / "data" / name).read_text(encoding="utf-8")


def published_rows(name: str) -> list[dict[str, str]]:
    return list(csv.DictReader(data_text(f"published_{name}.csv").splitlines()))


@cache
def published_rates() -> dict[Cell, float]:
    """The rule's flag rate in each of the 162 cells, from 100 replicates each."""
    return {
        Cell(
            row["study"],
            int(row["clusters"]),
            int(row["size"]),
            float(row["sigma"]),
            float(row["effect"]),
        ): float(row["flagged"])
        for row in published_rows("power")
    }
