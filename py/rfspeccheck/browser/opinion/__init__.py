"""A second opinion from statsmodels and scikit-learn.

The page's own Python writes a case. A worker that has those packages hands it to `peers.compare`.
"""

from typing import Any

from ...steps import Steps
from ..core import inputs
from ..workbench.source import Source, analysis_settings
from .case import write_case


def panel(**request: Any) -> Steps[str]:
    """Takes the arguments of `core.check`."""
    table, settings = yield from inputs(**request)
    return write_case(table, settings)


def workbench(source: dict[str, Any], settings: dict[str, Any]) -> str:
    return write_case(Source.of(source).table, analysis_settings(settings))


OPERATIONS = {"panel": panel, "workbench": workbench}
