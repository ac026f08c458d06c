"""The published rule's report."""

import math
from typing import Any

import numpy as np

from ..diagnose.rule.result import RuleResult
from ..settings import Settings
from ..text import columns, p_digits, paragraph
from .figures import draw_null as plot

__all__ = ["plot", "record", "text"]

TITLE = "RandomForestSpecCheck: Random Forest Model Specification Diagnostic for LMMs"


def text(result: RuleResult) -> str:
    null = "not yet drawn"
    if len(result.null):
        null = f"{result.null_mean: .3f} ({result.lower:.3f}, {result.upper:.3f})"
    figures = {
        "Practical threshold:": f"{result.threshold: g}",
        "Observed R-squared:": f"{result.observed: .3f}",
        "Permutation mean R-squared and 95% CI:": null,
    }
    ranked = sorted(result.importance.items(), key=lambda item: -item[1])
    settings = (
        f"{len(result.null)} permutations within {result.cluster}"
        f"{f' (stopped before {result.settings.B})' if result.stopped else ''}, "
        f"{result.settings.trees} trees, {result.n_obs:,} {result.residual_kind} residuals, "
        f"seed {result.settings.seed}."
    )
    return "\n\n".join(
        [
            TITLE,
            "\n".join(f"{name:<43}{value}" for name, value in figures.items()),
            f"Result: {result.verdict}",
            paragraph(result.interpretation),
            "Variable importance (rise in out-of-bag MSE when shuffled):\n"
            + columns([[name, f"{value:.4g}"] for name, value in ranked], "<>"),
            *map(paragraph, (settings, *result.notes)),
        ]
    )


def _figures(result: RuleResult) -> list[tuple[str, str]]:
    """The few numbers that decide, each with its name."""
    drawn = len(result.null)
    return [
        ("Observed R²", f"{result.observed:.3f}"),
        ("97.5th percentile", f"{result.upper:.3f}" if drawn else "–"),
        ("Permutation p", p_digits(result.pvalue) if drawn else "–"),
        ("Permutations", f"{drawn:,}{' (stopped)' * result.stopped}"),
    ]


def record(result: RuleResult) -> dict[str, Any]:
    summaries = {name: getattr(result, name) for name in ("null_mean", "lower", "upper")}
    plain = "pvalue flagged withdrawn verdict threshold predictors cluster n_obs stopped pending"
    return {
        "observed": result.observed,
        "null": result.null.tolist(),
        **{name: value if len(result.null) else None for name, value in summaries.items()},
        **{name: getattr(result, name) for name in plain.split()},
        "p_text": p_digits(result.pvalue),
        "figures": _figures(result),
        "importance": dict(result.importance),
        "reordered": result.reordered.tolist(),
        "residual_kind": result.residual_kind,
        "B": len(result.null),
        "trees": result.settings.trees,
        "seed": result.settings.seed,
        "engine": result.settings.engine,
        "notes": list(result.notes),
        "interpretation": result.interpretation,
        "report": text(result),
    }


def absent(settings: Settings) -> dict[str, Any]:
    """The same keys, for an analysis in which the rule could not run."""
    nothing = np.empty(0)
    empty = RuleResult(math.nan, nothing, nothing, {"": 0}, "", 0, "conditional", (), settings)
    unknown = dict.fromkeys(["observed", "pvalue"])
    texts = dict.fromkeys(["p_text", "interpretation", "report"], "")
    own = {"verdict": "The rule did not run", "stopped": False, "importance": {}, "predictors": []}
    return record(empty) | unknown | texts | own
