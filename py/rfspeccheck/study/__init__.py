"""Simulation: the published studies, and power for a user's own design."""

from .design_power import PowerResult, power
from .generators import FORMULA, PREDICTORS, STUDIES, Cell, simulate
from .results import StudyResult
from .runner import run_study

__all__ = [
    "FORMULA",
    "PREDICTORS",
    "STUDIES",
    "Cell",
    "PowerResult",
    "StudyResult",
    "power",
    "run_study",
    "simulate",
]
