"""The names that `import rfspeccheck as rf` offers."""

from .analysis import Analysis
from .api import check, power, repair, residual_check, screen, spec_check
from .diagnose.rule.result import RuleResult
from .diagnose.unusual.search import Unusual
from .effects.results import Effect, FTest
from .errors import InputError
from .fit.base import Fit
from .fit.fitting import fit_glmm, fit_lmm
from .fit.generalised.fit import GeneralisedFit
from .judge.conclusions import Conclusion, Conclusions
from .judge.findings import Finding, ScreenResult
from .present.headline import Headline
from .present.spreadsheet import write_table
from .repair_path import RepairPath
from .simulation.design_power import PowerResult
from .simulation.generators import simulate
from .simulation.results import StudyResult
from .simulation.runner import run_study
from .study.facts import Study
from .table import Table, as_table, read_table, wide_to_long

__all__ = [
    "Analysis",
    "Conclusion",
    "Conclusions",
    "Effect",
    "FTest",
    "Finding",
    "Fit",
    "GeneralisedFit",
    "Headline",
    "InputError",
    "PowerResult",
    "RepairPath",
    "RuleResult",
    "ScreenResult",
    "Study",
    "StudyResult",
    "Table",
    "Unusual",
    "as_table",
    "check",
    "fit_glmm",
    "fit_lmm",
    "power",
    "read_table",
    "repair",
    "residual_check",
    "run_study",
    "screen",
    "simulate",
    "spec_check",
    "wide_to_long",
    "write_table",
]
