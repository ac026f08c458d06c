"""From a table and settings to a verdict: the one path of the page, the command and `check`."""

from dataclasses import asdict, dataclass, replace

from .diagnose.rule.procedure import observe, permute
from .diagnose.rule.residuals import NothingToShuffle, Residuals, from_column, from_fit
from .diagnose.rule.result import RuleResult
from .diagnose.scale import ResponseScale, assess_scale, kind_of
from .diagnose.screening.findings import ScreenResult
from .diagnose.screening.procedure import screen_sample
from .diagnose.unusual.search import Unusual, find_unusual
from .effects.questions import Targets, targets_of
from .fit.adopted.adopt import require_convergence
from .fit.base import Fit
from .fit.fitting import fit_model
from .judge.conclusions import Conclusions
from .judge.headline import Headline, reconcile
from .judge.procedure import conclude
from .judge.working_model import WorkingModel, working_model
from .layout.layout import Sample, take_sample
from .result import Result
from .settings import Settings
from .steps import Progress, Steps
from .table import Table
from .variants.repairs import Refitter


@dataclass(frozen=True, repr=False, eq=False)
class Analysis(Result):
    """Bare residuals have the `rule` alone. Where it cannot run, `rule_not_run` says why."""

    presenter = "analysis"

    settings: Settings
    fit: Fit | None = None
    residuals: Residuals | None = None
    rule: RuleResult | None = None
    rule_not_run: str | None = None
    screen: ScreenResult | None = None
    scale: ResponseScale | None = None
    unusual: Unusual | None = None
    conclusions: Conclusions | None = None

    @property
    def headline(self) -> Headline:
        return reconcile(self.rule, self.screen, self.scale, self.unusual, self.conclusions)

    @property
    def methods(self) -> str:
        """A methods paragraph for a paper."""
        return str(self._present("methods_paragraph"))

    @property
    def results(self) -> str:
        """A results paragraph for a paper."""
        return str(self._present("results_paragraph"))

    def redecide(self, threshold: float) -> "Analysis":
        """The same draws, judged at another threshold."""
        return replace(
            self,
            settings=replace(self.settings, threshold=threshold),
            rule=self.rule and self.rule.redecide(threshold),
            screen=self.screen and self.screen.redecide(threshold),
        )


def clean_sample(fit: Fit, settings: Settings, targets: Targets) -> tuple[Unusual, Sample]:
    """Gross values would blind the screen or mislead it, so it looks at the rows without them."""
    kind = kind_of(fit)
    unusual = find_unusual(fit, settings, in_response=not (kind and kind.family))
    sample = take_sample(unusual.clean, settings, targets)
    if unusual.clean is fit:
        return unusual, sample
    note = f"The screen ran without {unusual.set_aside}, so as not to be misled."
    return unusual, replace(sample, notes=(note, *sample.notes))


def _with_rule(analysis: Analysis, sample: Sample, drawn: RuleResult | None) -> Steps[Analysis]:
    """The rule's observed forest, on every row of the fit and within the screen's clusters."""
    settings = analysis.settings
    assert analysis.fit is not None
    try:
        residuals = from_fit(analysis.fit, replace(settings, cluster=sample.cluster.name))
    except NothingToShuffle as error:
        if not settings.screen:
            raise
        return replace(analysis, rule_not_run=str(error))
    if settings.screen and not sample.within and not sample.fit.design.crossed:
        # Only nested labels vary, and the fit has removed their effects: the rule cannot flag.
        why = f"Only the model's own grouping factors vary within {sample.cluster.name}."
        return replace(analysis, rule_not_run=why)
    rule = drawn or (yield from observe(residuals, settings))
    return replace(analysis, residuals=residuals, rule=rule)


def _with_screen(analysis: Analysis, sample: Sample, refitter: Refitter) -> Steps[Analysis]:
    screen = yield from screen_sample(sample, refitter)
    return replace(analysis, screen=screen, scale=assess_scale(refitter, sample.targets))


def recheck(fit: Fit, settings: Settings, targets: Targets) -> Steps[Analysis]:
    """What a step of a repair needs: the observed forest, the screen and the scale."""
    sample = take_sample(fit, settings, targets)
    analysis = yield from _with_rule(Analysis(settings, fit), sample, None)
    return (yield from _with_screen(analysis, sample, Refitter(sample.fit)))


def answer_of(fit: Fit, settings: Settings, drawn: RuleResult | None = None) -> Steps[Analysis]:
    """All but the rule's permutations. `drawn` is the rule's result, if that was stored."""
    targets = targets_of(require_convergence(fit), settings.effects)
    sample, unusual, working = take_sample(fit, settings, targets), None, WorkingModel(fit)
    analysis = yield from _with_rule(Analysis(settings, fit), sample, drawn)
    if settings.screen:
        yield Progress("screen")
        unusual, sample = clean_sample(fit, settings, targets)
        analysis = yield from _with_screen(analysis, sample, refitter := Refitter(sample.fit))
        assert analysis.screen is not None
        working = working_model(analysis.screen, refitter, settings.keep_mean)
    conclusions = yield from conclude(targets, sample, working, unusual)
    return replace(analysis, unusual=unusual, conclusions=conclusions)


def answer(table: Table, settings: Settings, drawn: RuleResult | None = None) -> Steps[Analysis]:
    """Fit the model and answer for it, or begin the rule alone on a column of residuals."""
    if settings.residual is not None:
        residuals = from_column(table, settings)
        rule = drawn or (yield from observe(residuals, settings))
        return Analysis(settings, None, residuals, rule)
    model = settings.model
    yield Progress("fit")
    return (yield from answer_of(fit_model(model, table), settings, drawn))


def complete(analysis: Analysis) -> Steps[Analysis]:
    """Announce the answer, then draw the rule's null behind it."""
    yield Progress("answer", details={"headline": asdict(analysis.headline)})
    if not (analysis.residuals and analysis.rule and analysis.rule.pending):
        return analysis
    return replace(analysis, rule=(yield from permute(analysis.residuals, analysis.rule)))


def examine(fit: Fit, settings: Settings) -> Steps[Analysis]:
    return (yield from complete((yield from answer_of(fit, settings))))


def analyse(table: Table, settings: Settings, drawn: RuleResult | None = None) -> Steps[Analysis]:
    return (yield from complete((yield from answer(table, settings, drawn))))
