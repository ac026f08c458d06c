"""`repair`: mend the likeliest cause, check again, and say whether any of it mattered."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

from .analysis import Analysis, Settings, examine
from .diagnose import consequences
from .diagnose.options import whole_number
from .diagnose.predictors import PredictorList
from .diagnose.screening import Finding, Repair, ScreenResult
from .errors import InputError
from .lmm import Fit, adopt, fit_model
from .lmm.code import python_code, r_code
from .progress_bar import ProgressOption, run_showing
from .steps import Progress, Steps
from .text import Report, p_value, paragraph

MAX_STEPS = 4
CAVEAT = (
    "A model chosen by looking at the data is exploratory: its p-values and intervals do not allow "
    "for the search."
)


@dataclass(frozen=True, repr=False, eq=False)
class Step(Report):
    """A model with both checks' results. The path's start has no `kind` and no `repair`."""

    analysis: Analysis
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

    def to_dict(self) -> dict[str, Any]:
        brief = ("kind", "variables", "material")
        return {
            **self.fit.model.to_dict(),
            "kind": self.kind,
            "description": self.repair.action if self.repair else "The original model",
            "bic": self.fit.bic,
            "delta_bic": self.delta_bic,
            "singular": self.fit.singular,
            "observed": self.analysis.check.observed,
            "flagged": self.analysis.check.flagged,
            "screen_pvalue": self.screen.pvalue,
            "findings": [{key: getattr(f, key) for key in brief} for f in self.screen.findings],
            "alternatives": [{**r.to_dict(), "description": r.action} for r in self.alternatives],
        }

    def __str__(self) -> str:
        check, screen = self.analysis.check, self.screen
        found = ", ".join(
            f"{f.kind} ({'material' if f.material else 'small'})" for f in screen.findings
        )
        title = (
            f"{self.repair.action} (BIC {self.repair.delta_bic:+,.1f})"
            if self.repair
            else "The original model"
        )
        lines = [
            f"{self.fit.model}{' (singular)' * self.fit.singular}",
            f"Published rule: R² = {check.observed:.3f}. {check.verdict}.",
            f"Screen: {p_value(screen.pvalue)}; {found or 'nothing found'}.",
            *(f"Alternative: {r.action} (BIC {r.delta_bic:+,.1f})" for r in self.alternatives),
        ]
        return "\n   ".join([title, *lines])


@dataclass(frozen=True, repr=False, eq=False)
class RepairPath(Report):
    """`stopped` says why there are no more `steps`. `source` is the file that the code reads."""

    start: Step
    steps: list[Step]
    stopped: str
    source: str = "data.csv"

    @property
    def final(self) -> Fit:
        return (self.steps[-1] if self.steps else self.start).fit

    @property
    def _compared(self) -> int:
        """The last step with the original response, since a transform changes every coefficient."""
        response = self.start.fit.model.formula.response
        same = sum(step.fit.model.formula.response == response for step in self.steps)
        return same or len(self.steps)

    @property
    def changes(self) -> list[consequences.Change]:
        return consequences.compare(self.start.fit, [self.start, *self.steps][self._compared].fit)

    @property
    def conclusion(self) -> str:
        if not self.steps:
            return "The model is unchanged."
        sentence = consequences.sentence(self.changes)
        if self._compared < len(self.steps):
            sentence += (
                f" This compares step {self._compared}, the last on the original scale: the log "
                "changes the meaning of every coefficient."
            )
        return sentence

    @property
    def python(self) -> str:
        return python_code(self.final, self.source)

    @property
    def r(self) -> str:
        return r_code(self.final, self.source)

    def to_dict(self) -> dict[str, Any]:
        return {
            "start": self.start.to_dict(),
            "steps": [step.to_dict() for step in self.steps],
            "stopped": self.stopped,
            "matter": {"rows": [asdict(c) for c in self.changes], "sentence": self.conclusion},
            "final": self.final.to_dict(),
            "code": {"python": self.python, "r": self.r},
            "caveat": CAVEAT,
        }

    def __str__(self) -> str:
        parts = [f"{i}. {step}" for i, step in enumerate([self.start, *self.steps])]
        parts.append(paragraph(self.stopped))
        if self.steps:
            parts += [
                f"Does it matter?\n{consequences.table(self.changes)}",
                paragraph(self.conclusion),
                f"In Python:\n\n{self.python}\nIn R:\n\n{self.r}".rstrip(),
                paragraph(CAVEAT),
            ]
        return "\n\n".join(parts)


def _apply(finding: Finding, last: Step, settings: Settings) -> Steps[Step | None]:
    """The step that mends `finding`, or None if the mended model does not converge."""
    assert finding.repair is not None
    yield Progress("repair")
    fit = fit_model(finding.repair.model, last.fit.design.frame.table, finding.repair.fit)
    if not fit.converged:
        return None
    helpful = {r.action: r for f in last.screen.findings if (r := f.repair) and r.delta_bic < 0}
    alternatives = tuple(r for action, r in helpful.items() if action != finding.repair.action)
    return Step((yield from examine(fit, settings)), finding.kind, finding.repair, alternatives)


def _begin(analysis: Analysis, settings: Settings) -> Steps[Step]:
    """If the screen dropped rows, start from the model on its rows, so that only repairs differ."""
    start = Step(analysis)
    if start.screen.n_obs == start.fit.n_obs:
        return start
    return Step((yield from examine(start.screen.fit, settings)))


def follow_repairs(
    analysis: Analysis, settings: Settings, limit: int = MAX_STEPS
) -> Steps[RepairPath]:
    start = last = yield from _begin(analysis, settings)
    steps: list[Step] = []
    while last.screen.material:
        if len(steps) == limit:
            return RepairPath(
                start, steps, f"A material finding remains after {limit} of {limit} steps."
            )
        step = None
        for finding in last.screen.material:  # They are in order of BIC.
            if step is None and finding.repair and finding.repair.delta_bic < 0:
                step = yield from _apply(finding, last, settings)
        if step is None:
            return RepairPath(
                start, steps, "A material finding remains, but no repair lowers the BIC."
            )
        steps.append(last := step)
    ending = "The screen finds nothing material now, which does not show that the model is right."
    if last.analysis.check.flagged:
        ending = (
            "The screen finds nothing material to mend, but the published rule flags the model."
        )
    return RepairPath(start, steps, ending)


def try_repair(
    analysis: Analysis, settings: Settings, chosen: Mapping[str, Any]
) -> Steps[RepairPath]:
    """Just one repair. `chosen` is the `repair` of a finding's `to_dict()`."""
    start = yield from _begin(analysis, settings)
    for finding in start.screen.findings:
        if finding.repair and finding.repair.action == chosen.get("action"):
            if step := (yield from _apply(finding, start, settings)):
                left = (
                    "A material finding remains."
                    if step.screen.material
                    else "Nothing material remains."
                )
                return RepairPath(start, [step], left)
            raise InputError("The repaired model did not converge, so it gets no verdict.")
    raise InputError("That repair is not among the screen's findings. Run the check again.")


def repair(
    fit: object,
    data: object,
    formula_rf: PredictorList = None,
    time: str | None = None,
    cluster: str | None = None,
    threshold: float = 0.05,
    seed: int = 1,
    workers: int | None = None,
    progress: ProgressOption = None,
    *,
    max_steps: int = MAX_STEPS,
    B: int = 500,
    trees: int = 500,
) -> RepairPath:
    """Mend the screen's findings one at a time, each time taking the repair with the best BIC.

    `B` and `trees` are for the published rule, which is run on every model along the way.
    """
    start, limit = adopt(fit, data), whole_number("max_steps", max_steps, 1, 20)
    settings = Settings(
        start.formula,
        formula_rf,
        cluster=cluster,
        time=time,
        B=B,
        threshold=threshold,
        trees=trees,
        seed=seed,
    )

    def steps() -> Steps[RepairPath]:
        analysis = yield from examine(start, settings)
        return (yield from follow_repairs(analysis, settings, limit))

    return run_showing(steps(), workers, progress)
