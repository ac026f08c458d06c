"""The operation behind the buttons that try repairs."""

from typing import Any

from ..present.spreadsheet import export_name, table_csv
from ..repair_path import follow_repairs, try_repair
from ..steps import Steps
from .subject import Simulation, Subject


def path(
    source: dict[str, Any],
    settings: dict[str, Any],
    result: dict[str, Any],
    only: dict[str, Any] | None,
) -> Steps[dict[str, Any]]:
    """The repair `only`, or the whole path. Simulated data comes as the `file` that code reads."""
    subject = Subject.of(source, settings)
    analysis = yield from subject.analysis(result)
    found = yield from try_repair(analysis, only) if only else follow_repairs(analysis)
    table, simulated = subject.source.table, isinstance(subject.source, Simulation)
    file = {"name": export_name(table), "text": table_csv(table)} if simulated else None
    return found.to_dict() | {"file": file}


OPERATIONS = {"path": path}
