"""From a table and settings to a verdict: the one path of the page and the command."""

from dataclasses import asdict, dataclass, replace
from typing import Any

from .diagnose.headline import Headline, reconcile
from .diagnose.options import Options
from .diagnose.predictors import PredictorList
from .diagnose.residuals import from_column, from_fit
from .diagnose.result import CheckResult
from .diagnose.rule import published_rule
from .diagnose.screening import ScreenResult, screen_sample, take_sample
from .lmm import Fit, Model, fit_model, require_convergence
from .steps import Progress, Steps, side_by_side
from .table import Table
from .text import DIVIDER, Report, paragraph

# On small data the screen is mostly Python, which would idle during the permutations. On large
# data it is mostly forests, which would only delay the provisional verdict.
_MAX_OVERLAP_ROWS = 5_000


@dataclass(frozen=True)
class Settings:
    """The model, and how to check it. Empty text means the default."""

    formula: str
    predictors: PredictorList = None
    correlation: str | None = None
    variance: str | None = None
    reml: bool = True
    complete: tuple[str, ...] = ()
    cluster: str | None = None
    time: str | None = None
    B: int = 500
    threshold: float = 0.05
    trees: int = 500
    seed: int = 1
    engine: str = "builtin"
    screen: bool = True

    @property
    def model(self) -> Model:
        return Model.parse(self.formula, self.correlation, self.variance, self.reml, self.complete)

    @property
    def options(self) -> Options:
        return Options(self.B, self.threshold, self.trees, self.seed, self.engine)


@dataclass(frozen=True, repr=False, eq=False)
class Analysis(Report):
    """Bare residuals have no `fit` and no `screen`."""

    check: CheckResult
    fit: Fit | None = None
    screen: ScreenResult | None = None

    @property
    def headline(self) -> Headline:
        return reconcile(self.check, self.screen)

    def redecide(self, threshold: float) -> "Analysis":
        """The same draws, judged at another threshold."""
        screen = self.screen and self.screen.redecide(threshold)
        return replace(self, check=self.check.redecide(threshold), screen=screen)

    def to_dict(self) -> dict[str, Any]:
        return {
            **self.check.to_dict(),
            "headline": asdict(self.headline),
            "fit": self.fit and self.fit.to_dict(),
            "screen": self.screen and self.screen.to_dict(),
        }

    def __str__(self) -> str:
        headline = self.headline
        top = [headline.title, paragraph(headline.text), paragraph(f"Next: {headline.next_step}")]
        parts = [
            "\n\n".join(top),
            *(str(part) for part in (self.screen, self.check, self.fit) if part),
        ]
        return DIVIDER.join(parts)


def examine(fit: Fit, settings: Settings) -> Steps[Analysis]:
    """Both checks of a model that is already fitted."""
    options, cluster, time = settings.options, settings.cluster or None, settings.time or None
    residuals = from_fit(require_convergence(fit), settings.predictors, cluster, time)
    # Taken first, so that a mistake in the screen's settings shows before the long wait.
    sample = take_sample(fit, settings.predictors, time, cluster) if settings.screen else None
    ruling = published_rule(residuals, options)
    if sample is None:
        return Analysis((yield from ruling), fit)
    screening = screen_sample(sample, options.threshold, options.seed)
    if fit.n_obs > _MAX_OVERLAP_ROWS:
        return Analysis((yield from ruling), fit, (yield from screening))
    check, screen = yield from side_by_side(ruling, screening)
    yield Progress("screen", screen.draws + 1, screen.draws + 1)
    return Analysis(check, fit, screen)


def analyse(table: Table, settings: Settings) -> Steps[Analysis]:
    model, _ = settings.model, settings.options  # Both are checked before any work is done.
    yield Progress("fit")
    return (yield from examine(fit_model(model, table), settings))


def analyse_residuals(
    table: Table,
    residual: str,
    cluster: str,
    predictors: PredictorList,
    errors: str,
    options: Options,
) -> Steps[Analysis]:
    residuals = from_column(table, residual, cluster, predictors, errors)
    return Analysis((yield from published_rule(residuals, options)))
