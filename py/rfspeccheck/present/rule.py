"""The published rule's report."""

import math
from typing import Any

import numpy as np

from ..diagnose.rule.result import VERDICTS, RuleResult
from ..settings import MIN_PERMUTATIONS, Settings
from ..text import columns, p_digits, paragraph
from .figures import draw_null as plot

__all__ = ["interpretation", "plot", "record", "text", "verdict"]

TITLE = "RandomForestSpecCheck: Random Forest Model Specification Diagnostic for LMMs"
_IMPORTANCE = "Variable importance (rise in out-of-bag MSE when shuffled):"


def text(result: RuleResult) -> str:
    null = "not yet drawn"
    if result.flagged is None and len(result.null):
        null = "too few drawn"
    elif len(result.null):
        null = f"{result.null_mean: .3f} ({result.lower:.3f}, {result.upper:.3f})"
    figures = {
        "Practical threshold:": f"{result.threshold: g}",
        "Observed R-squared:": f"{result.observed: .3f}",
        "Permutation mean R-squared and 95% CI:": null,
    }
    by_size = sorted(result.importance.items(), key=lambda item: -item[1])
    ranked = [[name, f"{value:.4g}"] for name, value in by_size]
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
            *([f"{_IMPORTANCE}\n{columns(ranked, '<>')}"] if ranked else []),
            *map(paragraph, (settings, *result.notes)),
        ]
    )


def _figures(result: RuleResult) -> list[tuple[str, str]]:
    """The few numbers that decide, each with its name."""
    drawn, enough = len(result.null), result.flagged is not None
    return [
        ("Observed R²", f"{result.observed:.3f}"),
        ("97.5th percentile", f"{result.upper:.3f}" if enough else "–"),
        ("Permutation p", p_digits(result.pvalue) if enough else "–"),
        ("Permutations", f"{drawn:,}{' (stopped)' * result.stopped}"),
    ]


def record(result: RuleResult) -> dict[str, Any]:
    summaries = {name: getattr(result, name) for name in ("null_mean", "lower", "upper")}
    plain = "flagged withdrawn verdict threshold predictors cluster n_obs stopped pending"
    return {
        "observed": result.observed,
        "null": result.null.tolist(),
        **{name: value if len(result.null) else None for name, value in summaries.items()},
        **{name: getattr(result, name) for name in plain.split()},
        "pvalue": None if result.flagged is None else result.pvalue,
        "p_text": "" if result.flagged is None else p_digits(result.pvalue),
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
    empty = RuleResult(math.nan, nothing, nothing, [], {}, "", 0, "conditional", (), settings)
    unknown = dict.fromkeys(["observed"])
    texts = dict.fromkeys(["interpretation", "report"], "")
    own = {"verdict": "The rule did not run", "stopped": False}
    return record(empty) | unknown | texts | own


_PENDING = "The permutations have not been drawn"

_NOT_PROOF = (
    "This does not show that the model is right: the rule misses many faults, above all in small "
    "or noisy studies."
)


def interpretation(result: RuleResult) -> str:
    r2, tau = f"R² = {result.observed:.3f}", f"{result.threshold:g}"
    if result.pending:
        outlook = (
            f"passes the threshold of {tau}, so the rule flags the model unless shuffled residuals "
            "are predicted as well"
            if result.undecided
            else f"does not pass the threshold of {tau}, so the rule cannot flag the model"
        )
        return f"The forest's {r2} {outlook}."
    if result.flagged is None:
        return (
            f"The run was stopped after {len(result.null)} permutations. A 97.5th percentile needs "
            f"at least {MIN_PERMUTATIONS}."
        )
    if result.flagged:
        lead = max(result.importance, key=result.importance.__getitem__)
        return (
            f"The forest predicts the residuals ({r2}) better than it predicts shuffled ones, and "
            f"by more than the threshold of {tau}. The model leaves structure in its residuals, "
            f"and the forest leans most on {lead}. Extend the model and check that the flag clears."
        )
    if result.withdrawn:
        return (
            f"The forest reaches {r2}, but only with the ids of {result.cluster} in their given "
            f"order; in random orders its median is {np.median(result.reordered):.3f}. So the "
            "order of the ids predicts the residuals: the clusters were sorted by their response, "
            f"or there is a drift over enrolment. {_NOT_PROOF}"
        )
    if result.observed > result.upper:
        return (
            f"The forest predicts the residuals ({r2}) better than it predicts shuffled ones, but "
            f"does not pass the threshold of {tau}. {_NOT_PROOF}"
        )
    return (
        f"The forest predicts the residuals ({r2}) no better than it often predicts shuffled "
        f"ones. {_NOT_PROOF}"
    )


def verdict(result: RuleResult) -> str:
    return _PENDING if result.pending else VERDICTS[result.flagged]
