"""The screen's result: findings with their sizes and repairs, in data and in words."""

from dataclasses import asdict, dataclass, replace
from typing import Any

from ...lmm import Fit
from ...text import Report, columns, p_value, paragraph, percent
from ..options import checked_threshold
from .pictures import Picture
from .repairs import Repair

ALPHA = 0.05
MATERIAL_SPREAD = 1.25
QUESTIONS = {
    "shape": "Does the mean residual depend on the predictors?",
    "slope": "Does a predictor's effect differ between clusters?",
    "serial": "Are neighbouring residuals alike?",
    "spread": "Does the residuals' size depend on the predictors?",
    "between": "Do cluster effects depend on cluster-level variables?",
}
NOTHING_FOUND = (
    "The screen found nothing. That does not show that the model is right: a fault can be too "
    "small for this design to reveal."
)


def is_material(kind: str, size: float, threshold: float) -> bool:
    return size >= (MATERIAL_SPREAD if kind == "spread" else threshold)


@dataclass(frozen=True)
class Check:
    """`pvalue` is family-wise. A check that did not run has the reason in `not_run`."""

    kind: str
    pvalue: float | None
    not_run: str | None = None

    def to_dict(self) -> dict[str, Any]:
        return {**asdict(self), "question": QUESTIONS[self.kind]}


@dataclass(frozen=True)
class Finding:
    """`size` is a share of variance, ρ² for `serial`, or a ratio of SDs for `spread`."""

    kind: str
    variables: list[str]
    pvalue: float
    size: float
    threshold: float
    description: str
    repair: Repair | None
    picture: Picture

    @property
    def material(self) -> bool:
        return is_material(self.kind, self.size, self.threshold)

    @property
    def size_text(self) -> str:
        if self.kind == "spread":
            return (
                f"The SD is {self.size:.2f} times as large in the widest tenth as in the narrowest"
            )
        whole = (
            "the variance between clusters" if self.kind == "between" else "the residual variance"
        )
        share = "less than 0.1%" if self.size < 0.001 else f"about {percent(self.size)}"
        return f"It accounts for {share} of {whole}"

    @property
    def suggestion(self) -> str:
        if not self.material:
            return "This is too small to be a reason to change the model."
        if self.repair is None:
            return (
                "None of the usual repairs can be fitted to this data; the picture may suggest one."
            )
        action, change = self.repair.action, self.repair.delta_bic
        if change < 0:
            return f"{action} (BIC falls by {-change:,.1f})."
        return f"{action}, though BIC does not favour that (it rises by {change:,.1f})."

    def to_dict(self) -> dict[str, Any]:
        plain = [
            "kind",
            "variables",
            "pvalue",
            "size",
            "size_text",
            "material",
            "description",
            "suggestion",
        ]
        repair = self.repair and self.repair.to_dict()
        return {
            **{name: getattr(self, name) for name in plain},
            "repair": repair,
            "picture": dict(vars(self.picture)),
        }

    def __str__(self) -> str:
        grade = "material" if self.material else "small"
        body = f"{self.description}. {self.size_text}. {self.suggestion}"
        lines = [f"{self.kind}: {', '.join(self.variables)} ({grade}, {p_value(self.pvalue)})"]
        lines.append(paragraph(body, "   "))
        if self.material and self.repair:
            lines.append(f"   {self.repair.model}")
        return "\n".join(lines)


@dataclass(frozen=True, repr=False, eq=False)
class ScreenResult(Report):
    """`findings` are the significant ones, the likeliest cause first."""

    checks: list[Check]
    findings: list[Finding]
    predictors: list[str]
    cluster: str
    time: str | None
    fit: Fit
    draws: int
    seed: int
    notes: tuple[str, ...]

    @property
    def n_obs(self) -> int:
        return self.fit.n_obs

    @property
    def pvalue(self) -> float:
        """Family-wise over every check that ran; 1 if none did."""
        return min((check.pvalue for check in self.checks if check.pvalue is not None), default=1.0)

    @property
    def material(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.material]

    @property
    def not_run(self) -> dict[str, str]:
        return {check.kind: check.not_run for check in self.checks if check.not_run}

    def redecide(self, threshold: float) -> "ScreenResult":
        """The same findings, with their sizes judged at another threshold."""
        tau = checked_threshold(threshold)
        return replace(self, findings=[replace(f, threshold=tau) for f in self.findings])

    def plot(self) -> Any:
        """Draw each finding's picture with matplotlib, and return the figure."""
        from ..figures import draw_findings

        return draw_findings(self)

    def to_dict(self) -> dict[str, Any]:
        return {
            **{
                name: getattr(self, name)
                for name in ["pvalue", "predictors", "cluster", "time", "n_obs", "draws", "seed"]
            },
            "checks": [check.to_dict() for check in self.checks],
            "findings": [finding.to_dict() for finding in self.findings],
            "notes": list(self.notes),
            "report": str(self),
        }

    def __str__(self) -> str:
        table = [
            [c.kind, QUESTIONS[c.kind], "not run" if c.pvalue is None else p_value(c.pvalue)]
            for c in self.checks
        ]
        findings = [f"{i}. {finding}" for i, finding in enumerate(self.findings, 1)]
        notes = [f"{kind} did not run. {reason}" for kind, reason in self.not_run.items()]
        notes += [f"Visits were ordered by {self.time}."] if self.time else []
        if len(self.not_run) == len(self.checks):
            heading = "Screen: no check could run on this design"
        else:
            heading = f"Screen: family-wise {p_value(self.pvalue)} over {self.draws} draws"
            findings = findings or [paragraph(NOTHING_FOUND)]
        return "\n\n".join(
            [heading, columns(table, "<<<"), *findings, *map(paragraph, (*notes, *self.notes))]
        )
