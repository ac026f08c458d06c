"""Python and R code that repeats a fit or an analysis. Users' text is only ever inside strings."""

from .python import analysis_script, python_code
from .r import r_code
from .r_checked import r_script
from .recipes import RESIDUAL_RECIPES

__all__ = ["RESIDUAL_RECIPES", "analysis_script", "python_code", "r_code", "r_script"]
