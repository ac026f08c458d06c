"""The five published models of the Framingham cholesterol extract, which the user must supply."""

import os
from dataclasses import dataclass, replace
from typing import Any

from ..analysis import Analysis, analyse
from ..errors import InputError
from ..result import Result
from ..settings import Settings
from ..steps import Progress, Steps
from ..table import Table, read_table, wide_to_long
from .published import published_rows

_BASE = "cholesterol ~ time + age + sex + bmi"
_SEEN = "~ time + age + sex + bmi + id"
MODELS = {
    "random intercepts": Settings(f"{_BASE} + (1 | id)", _SEEN),
    "random slopes": Settings(f"{_BASE} + (time | id)", _SEEN),
    "AR(1) errors": Settings(f"{_BASE} + (1 | id)", _SEEN, correlation="ar1(time)"),
    "quadratic in time": Settings(f"{_BASE} + I(time^2) + (1 | id)", f"{_SEEN} + I(time^2)"),
    "time omitted": Settings("cholesterol ~ age + sex + bmi + (1 | id)", _SEEN),
}
AR1_NOTE = (
    "The published AR(1) row is a fit that never left its start, φ = 0: visits are two years "
    "apart, so every lag is even and the gradient vanishes there. Ours is the true optimum."
)
_YEARS = range(0, 11, 2)
_VISITS = [f"year{year}" for year in _YEARS]
_WIDE_COLUMNS = ["age", "sex", "bmi", "bmi10", "cigarettes", *_VISITS, "dead"]
_FIGURES = ("aic", "bic", "observed_r2", "null_lower", "null_upper")


def read_framingham(source: str | os.PathLike[str] | bytes) -> Table:
    """The extract in long form, or as it is handed out: wide, with no header and -9 for missing."""
    table = read_table(source, missing=["-9"])
    if {"cholesterol", "time", "age", "sex", "bmi", "id"} <= set(table):
        return table
    if len(table) != len(_WIDE_COLUMNS):
        raise InputError(
            "This is not the Framingham extract. It needs the columns id, time, cholesterol, age, "
            f"sex and bmi, or the {len(_WIDE_COLUMNS)} unnamed columns of the wide file."
        )
    wide = read_table(source, missing=["-9"], header=False)
    named = dict(zip(_WIDE_COLUMNS, wide.values(), strict=True))
    return wide_to_long(named, _VISITS, times=list(_YEARS), value="cholesterol")


def _row(name: str, analysis: Analysis, published: dict[str, str]) -> dict[str, Any]:
    fit, check, screen = analysis.fit, analysis.rule, analysis.screen
    assert fit is not None and check is not None and screen is not None
    ours = (fit.aic, fit.bic, check.observed, check.lower, check.upper)
    return {
        "model": name,
        "formula": str(fit.model),
        "n_obs": fit.n_obs,
        "ours": {**dict(zip(_FIGURES, ours, strict=True)), "flagged": check.flagged},
        "published": {
            **{figure: float(published[figure]) for figure in _FIGURES},
            "flagged": published["flagged"] == "true",
        },
        "findings": [
            {
                key: value
                for key, value in finding.to_dict().items()
                if key not in ("repair", "picture")
            }
            for finding in screen.findings
        ],
    }


@dataclass(frozen=True, repr=False)
class Comparison(Result):
    """Our table beside the published one. It holds nothing of the data but these figures."""

    presenter = "framingham"

    rows: list[dict[str, Any]]
    B: int
    trees: int
    seed: int


def framingham_steps(table: Table, B: int, trees: int, seed: int) -> Steps[Comparison]:
    """After each model, a "framingham" progress has the comparison so far as its details."""
    published = {row["model"]: row for row in published_rows("framingham")}
    comparison = Comparison([], B, trees, seed)
    for name, settings in MODELS.items():
        analysis = yield from analyse(table, replace(settings, B=B, trees=trees, seed=seed))
        comparison.rows.append(_row(name, analysis, published[name]))
        yield Progress("framingham", len(comparison.rows), len(MODELS), comparison.to_dict())
    return comparison
