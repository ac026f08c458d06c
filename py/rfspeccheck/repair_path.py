"""`repair`: mend the likeliest cause, check again, and say whether any of it mattered."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from .analysis import Analysis, clean_sample, recheck
from .diagnose.rule.procedure import permute
from .diagnose.screening.findings import ScreenResult
from .effects.questions import Targets, targets_of
from .errors import InputError
from .fit.base import Fit
from .fit.fitting import fit_model
from .judge.comparison import Comparison, compare, conclusion
from .model.spec import Model
from .result import Result
from .settings import MIN_PERMUTATIONS, Settings
from .steps import Progress, Steps
from .variants.edits import changes_mean
from .variants.repairs import Repair, gain, precedence

MAX_STEPS = 5


@dataclass(frozen=True, repr=False, eq=False)
class RepairStep(Result):
    """A model with its checks. The path's start has no `kind` and no `repair`.

    `targets` are the original model's effects, as this one expresses them.
    """

    presenter = "repair_step"

    analysis: Analysis
    targets: Targets
    kind: str | None = None
    repair: Repair | None = None
    alternatives: tuple[Repair, ...] = ()

    @property
    def fit(self) -> Fit:
        assert self.analysis.fit is not None
        return self.analysis.fit

    @property
    def screen(self) -> ScreenResult:
        assert self.analysis.screen is not None
        return self.analysis.screen

    @property
    def delta_bic(self) -> float | None:
        return self.repair.delta_bic if self.repair else None

    def offers(self, material: bool) -> list[tuple[str, Repair]]:
        """The repairs that its checks propose, with their kinds, the best first."""
        findings, scale = self.screen.findings, self.analysis.scale
        found = [(f.kind, f.repair) for f in findings if f.repair and (f.material or not material)]
        if scale and scale.repair and (scale.material or not material):
            found.append(("scale", scale.repair))
        if self.repair:  # The model is no longer the user's own, so no part of it is spared.
            return sorted(found, key=lambda offer: -gain(offer[1]))
        return sorted(found, key=lambda offer: precedence(offer[1]))

    @property
    def is_mended(self) -> bool:
        scale = self.analysis.scale
        return not (self.screen.material or (scale and scale.material))


@dataclass(frozen=True, repr=False, eq=False)
class RepairPath(Result):
    """`stopped` says why there are no more `steps`."""

    presenter = "repair_path"

    start: RepairStep
    steps: list[RepairStep]
    stopped: str

    @property
    def final(self) -> Fit:
        return (self.steps[-1] if self.steps else self.start).fit

    @cached_property
    def changes(self) -> list[Comparison]:
        """Each coefficient, and each named comparison, before and after."""
        return compare(self.start.targets, [step.fit for step in self.steps])

    @property
    def conclusion(self) -> str:
        wanted = {target.name for target in self.start.targets}
        changes = [change for change in self.changes if change.name in wanted]
        if not self.steps:
            return "The model is unchanged."
        final = self.steps[-1]
        misshapen = any(
            finding.repair and changes_mean(final.fit.model, finding.repair.model)
            for finding in final.screen.material
        )
        return conclusion(changes, final.fit.model.law.ratio, misshapen)

    @property
    def python(self) -> str:
        return str(self._present("python"))

    @property
    def r(self) -> str:
        return str(self._present("r"))


def _checked(fit: Fit, settings: Settings, targets: Targets) -> Steps[Analysis]:
    """The rule gets permutations only if R² passes τ, and then the fewest that give a verdict."""
    analysis = yield from recheck(fit, replace(settings, screen=True), targets)
    if not (analysis.residuals and analysis.rule and analysis.rule.undecided):
        return analysis
    brief = replace(analysis.rule, settings=replace(settings, B=MIN_PERMUTATIONS))
    return replace(analysis, rule=(yield from permute(analysis.residuals, brief)))


def _apply(kind: str, repair: Repair, last: RepairStep) -> Steps[RepairStep | str]:
    """The step that makes this repair, or why it cannot be made."""
    yield Progress("repair")
    fit = fit_model(repair.model, last.fit.design.frame.table, repair.fit)
    if not fit.converged or (
        fit.singular and not (last.fit.singular or repair.singular or repair.candidate.adds_noise)
    ):
        return f"“{repair.action}” {'is singular' if fit.converged else 'does not converge'}."
    others = {r.action: r for _, r in last.offers(False) if r.helps and r.action != repair.action}
    targets = last.targets.on(fit)
    analysis = yield from _checked(fit, last.analysis.settings, targets)
    return RepairStep(analysis, targets, kind, repair, tuple(others.values()))


def _begin(analysis: Analysis) -> Steps[RepairStep]:
    """If the screen set rows aside, start from its rows, so that only the repairs differ."""
    assert analysis.fit is not None and analysis.screen is not None
    fit, notes = analysis.screen.fit, analysis.screen.notes
    targets = targets_of(analysis.fit, analysis.settings.effects).on(fit)
    if fit.n_obs != analysis.fit.n_obs:
        analysis = yield from _checked(fit, analysis.settings, targets)
        analysis = _noting(analysis, notes)
    return RepairStep(analysis, targets)


def _noting(analysis: Analysis, notes: tuple[str, ...]) -> Analysis:
    assert analysis.screen is not None
    return replace(analysis, screen=replace(analysis.screen, notes=notes))


def _only_refines(original: Model, current: Model, repair: Repair) -> bool:
    """Whether it is a step, a kink or a knot on top of a repair of the same part of the model."""
    new, rough = repair.model, bool(repair.candidate.knots)
    mean = changes_mean(current, new) and current.formula.fixed != original.formula.fixed
    return rough and (mean or new.variance != current.variance != original.variance)


def _next_step(last: RepairStep, original: Model) -> Steps[RepairStep | str]:
    """The best repair that can be made, or why there is none."""
    reasons = [str(failure) for finding in last.screen.material for failure in finding.unfitted]
    for kind, repair in last.offers(True):
        if last.analysis.settings.keep_mean and changes_mean(last.fit.model, repair.model):
            reasons.append(f"“{repair.action}” would change the mean, which is to be kept.")
        elif _only_refines(original, last.fit.model, repair):
            reasons.append(f"“{repair.action}” would tailor an earlier repair to this data.")
        elif not repair.helps:
            fault = "is singular" if repair.delta_bic < 0 else "does not lower the BIC"
            reasons.append(f"“{repair.action}” {fault}.")
        elif isinstance(step := (yield from _apply(kind, repair, last)), str):
            reasons.append(step)
        else:
            return step
    return " ".join(["A material finding remains, but no repair of it can be made.", *reasons])


def _follow(start: RepairStep, limit: int) -> Steps[RepairPath]:
    last, steps, scale = start, list[RepairStep](), start.analysis.scale
    if scale and scale.kind and scale.family:
        unsuited = f"{scale.kind.description}, so no repair of a linear model suits it."
        return RepairPath(start, steps, f"{unsuited} {scale.kind.advice}")
    while not last.is_mended:
        if len(steps) == limit:
            return RepairPath(start, steps, f"A material finding remains after step {limit}.")
        if isinstance(step := (yield from _next_step(last, start.fit.model)), str):
            return RepairPath(start, steps, step)
        steps.append(last := step)
    ending = "The screen finds nothing material now, which does not show that the model is right."
    if last.analysis.rule and last.analysis.rule.flagged:
        ending = "The screen finds nothing material, but the published rule flags the model."
    return RepairPath(start, steps, ending)


def follow_repairs(analysis: Analysis, limit: int = MAX_STEPS) -> Steps[RepairPath]:
    return (yield from _follow((yield from _begin(analysis)), limit))


def try_repair(analysis: Analysis, chosen: Mapping[str, Any]) -> Steps[RepairPath]:
    """Just one repair. `chosen` is the `repair` of a finding's `to_dict()`."""
    start = yield from _begin(analysis)
    for kind, repair in RepairStep(analysis, start.targets).offers(False):
        if repair.action == chosen.get("action"):
            if isinstance(step := (yield from _apply(kind, repair, start)), str):
                raise InputError(f"{step} So it gets no verdict.")
            left = "Nothing material remains." if step.is_mended else "A material finding remains."
            return RepairPath(start, [step], left)
    raise InputError("That repair is not among the screen's findings. Run the check again.")


def mend(fit: Fit, settings: Settings, limit: int) -> Steps[RepairPath]:
    _, sample = clean_sample(fit, settings, targets_of(fit, settings.effects))
    analysis = yield from _checked(sample.fit, settings, sample.targets)
    start = RepairStep(_noting(analysis, sample.notes), sample.targets)
    return (yield from _follow(start, limit))
