"""The published rule's result in words."""

from typing import TYPE_CHECKING

import numpy as np

from ..text import columns, paragraph
from .options import MIN_PERMUTATIONS

if TYPE_CHECKING:
    from .result import CheckResult

TITLE = "RandomForestSpecCheck: Random Forest Model Specification Diagnostic for LMMs"
VERDICTS = {
    True: "Model likely misspecified",
    False: "No strong evidence of model misspecification",
    None: "No verdict: too few permutations",
}
_NOT_PROOF = (
    "This does not show that the model is right: the rule misses many faults, above all in small "
    "or noisy studies."
)


def interpret(result: "CheckResult") -> str:
    r2, tau = f"R² = {result.observed:.3f}", f"{result.threshold:g}"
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


def report(result: "CheckResult") -> str:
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
        f"{f' (stopped before {result.options.B})' if result.stopped else ''}, "
        f"{result.options.trees} trees, {result.n_obs:,} {result.residual_kind} residuals, "
        f"seed {result.options.seed}."
    )
    return "\n\n".join(
        [
            TITLE,
            "\n".join(f"{name:<43}{value}" for name, value in figures.items()),
            f"Result: {result.verdict}",
            paragraph(interpret(result)),
            "Variable importance (rise in out-of-bag MSE when shuffled):\n"
            + columns([[name, f"{value:.4g}"] for name, value in ranked], "<>"),
            *map(paragraph, (settings, *result.notes)),
        ]
    )
