"""A study's results, and the versioned file that holds them as they arrive.

The file is JSON lines: a header with the plan, then one line for each finished replicate. Lines
are only ever appended, so a kill can damage the last one at most. Each names the version of the
screen that judged it, and one that names none is from version 1.
"""

import json
from collections import Counter
from dataclasses import asdict, dataclass, field
from typing import Any

from ..errors import InputError
from ..result import Result
from .generators import Cell
from .plan import Plan
from .published import published_rates
from .rates import Tally, Verdicts

FORMAT, VERSION = "rfspeccheck-study", 1

Key = tuple[int, int]  # A cell's place in the plan, and the replicate's index.


def header_line(plan: Plan) -> str:
    return json.dumps({"format": FORMAT, "version": VERSION, "plan": plan.to_dict()}) + "\n"


def verdicts_line(key: Key, outcome: Verdicts) -> str:
    return json.dumps({"cell": key[0], "index": key[1], **asdict(outcome)}) + "\n"


def _plan_of(line: str) -> Plan:
    header = json.loads(line)
    if header["format"] != FORMAT:
        raise ValueError
    if header["version"] != VERSION:
        raise InputError(
            f"This study was saved in version {header['version']} of the format, and this release "
            f"reads version {VERSION}. Update rfspeccheck."
        )
    return Plan.from_dict(header["plan"])


@dataclass(frozen=True)
class CellResult:
    cell: Cell
    tally: Tally
    published: float | None

    def to_dict(self) -> dict[str, Any]:
        return {**asdict(self.cell), **self.tally.to_dict(), "published": self.published}


@dataclass(frozen=True, repr=False)
class StudyResult(Result):
    presenter = "simulation"

    plan: Plan
    verdicts: dict[Key, Verdicts] = field(default_factory=dict)

    @classmethod
    def parse(cls, text: str) -> "StudyResult":
        """Read a saved study. A last line that was cut short is left out."""
        number = 1
        try:
            first, *lines = text.removeprefix("\ufeff").split("\n")
            study = cls(_plan_of(first))
            for number, line in enumerate(lines, 2):
                if not line.strip() or (number > len(lines) and not line.rstrip().endswith("}")):
                    continue
                record = {"screen": 1, **json.loads(line)}
                key = record.pop("cell"), record.pop("index")
                if key[0] not in range(len(study.plan.cells)) or key[1] not in range(
                    study.plan.replicates
                ):
                    raise ValueError
                study.verdicts[int(key[0]), int(key[1])] = Verdicts(**record)
        except InputError:
            raise
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise InputError(f"This is not a saved study: line {number} cannot be read.") from error
        return study

    def saved(self) -> str:
        """The text of its file."""
        lines = (verdicts_line(key, self.verdicts[key]) for key in sorted(self.verdicts))
        return header_line(self.plan) + "".join(lines)

    @property
    def screens(self) -> dict[int, int]:
        """How many replicates each version of the screen judged."""
        return dict(sorted(Counter(own.screen for own in self.verdicts.values()).items()))

    def pending(self) -> list[Key]:
        return [key for key in self.plan.schedule() if key not in self.verdicts]

    @property
    def cells(self) -> list[CellResult]:
        by_cell: list[list[Verdicts]] = [[] for _ in self.plan.cells]
        for (cell, _), outcome in self.verdicts.items():
            by_cell[cell].append(outcome)
        return [
            CellResult(cell, Tally.of(verdicts), published_rates().get(cell))
            for cell, verdicts in zip(self.plan.cells, by_cell, strict=True)
        ]
