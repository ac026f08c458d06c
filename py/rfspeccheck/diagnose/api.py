"""The diagnostics as plain function calls."""

from ..lmm import adopt
from ..progress_bar import ProgressOption, run_showing
from ..table import as_table
from .options import Options, checked_seed, checked_threshold
from .predictors import PredictorList
from .residuals import from_column, from_fit
from .result import CheckResult
from .rule import published_rule
from .screening import ScreenResult, screen_sample, take_sample


def spec_check(
    fitted_model: object,
    data: object,
    formula_rf: PredictorList = None,
    B: int = 500,
    threshold: float = 0.05,
    cluster: str | None = None,
    trees: int = 500,
    seed: int = 1,
    workers: int | None = None,
    engine: str = "builtin",
    progress: ProgressOption = None,
) -> CheckResult:
    """Delno's published diagnostic, for a fit from `fit_lmm` or statsmodels' MixedLM.

    A forest predicts the residuals from `formula_rf` (default: the model's right-hand side). The
    model is flagged if its R² passes both `threshold` and the 97.5th percentile of `B` forests
    grown on residuals shuffled within each `cluster`.
    """
    options = Options(B, threshold, trees, seed, engine)
    residuals = from_fit(adopt(fitted_model, data), formula_rf, cluster)
    return run_showing(published_rule(residuals, options), workers, progress)


def residual_check(
    data: object,
    residual: str,
    cluster: str,
    formula_rf: PredictorList,
    *,
    errors: str,
    B: int = 500,
    threshold: float = 0.05,
    trees: int = 500,
    seed: int = 1,
    workers: int | None = None,
    engine: str = "builtin",
    progress: ProgressOption = None,
) -> CheckResult:
    """The published diagnostic on a column of residuals from another program.

    `errors` is "independent" if that model had no correlation structure or variance function, and
    "normalized" if it had one and these are its normalized residuals.
    """
    options = Options(B, threshold, trees, seed, engine)
    residuals = from_column(as_table(data), residual, cluster, formula_rf, errors)
    return run_showing(published_rule(residuals, options), workers, progress)


def screen(
    fit: object,
    data: object,
    formula_rf: PredictorList = None,
    time: str | None = None,
    cluster: str | None = None,
    threshold: float = 0.05,
    seed: int = 1,
    workers: int | None = None,
    progress: ProgressOption = None,
) -> ScreenResult:
    """Look for a wrong shape, a missing slope, serial correlation, unequal spread and cluster-level
    effects, under one family-wise p-value. `time` names the column that orders a cluster's rows.
    """
    tau, seed = checked_threshold(threshold), checked_seed(seed)
    sample = take_sample(adopt(fit, data), formula_rf, time, cluster)
    return run_showing(screen_sample(sample, tau, seed), workers, progress)
