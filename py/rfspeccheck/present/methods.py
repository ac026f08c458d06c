"""The methods paragraph for a paper, with the citation and the versions."""

import platform
from collections.abc import Iterator

import numpy as np

from .. import __version__
from ..analysis import Analysis
from ..diagnose.rule.result import RuleResult
from ..diagnose.screening.checks import CHECKS
from ..diagnose.unusual.words import omitted_text
from ..effects.predictors import words
from ..fit.base import Fit
from ..fit.generalised.fit import GeneralisedFit
from ..formula import label
from ..judge.errors import Honest, Obstacle
from ..judge.findings import ScreenResult
from ..rivals.rival import Estimate
from ..text import counted, listing, p_value, uncapitalised
from ..variants.edits import without_terms
from .basis import errors_text
from .effects import interval_method
from .generalised import approximation
from .study import facts

CITATION = (
    "Delno, K. (2025). RandomForestSpecCheck: Random Forest Model Specification Diagnostic for "
    "LMMs [R function]. University of Washington."
)
_MOST_CHANGES = 8
_VARIOUS = "cluster-robust errors, or else the errors of a refit with each result’s random slopes"
_EXTENSION = (
    "The rule was published for linear models; its use on randomised quantile residuals is the "
    "software’s extension."
)


def versions() -> dict[str, str]:
    return {
        "rfspeccheck": __version__,
        "Python": platform.python_version(),
        "NumPy": np.__version__,
    }


def methods(analysis: Analysis) -> str:
    rule, screen, fit = analysis.rule, analysis.screen, analysis.fit
    software = listing(f"{name} {version}" for name, version in versions().items())
    sentences = [
        *(
            [f"The data were {fit.n_obs:,} observations of {facts(analysis.study)}."]
            if analysis.study and fit
            else []
        ),
        _model(fit),
        *_missing(analysis),
        "We checked its specification with RandomForestSpecCheck (Delno, 2025).",
    ]
    if rule:
        extended = [_EXTENSION] * bool(fit and fit.model.generalised)
        sentences += [_procedure(rule, fit), *extended, _verdict(rule)]
    else:
        sentences.append(
            "Its published rule did not apply, as no predictor varied within clusters."
        )
    if (unusual := analysis.unusual) and unusual.set_aside:
        rows = omitted_text(unusual.gross, unusual.fit.design)
        sentences.append(f"Owing to gross values, the further checks omitted {rows}.")
    if screen and fit:
        sentences.append(_screen(screen, fit))
        if screen.follow_up and screen.follow_up.related:
            sentences.append(
                "Since dropout was related to earlier responses, each finding also had to pass a "
                "likelihood-ratio test."
            )
    sentences += _intervals(analysis)
    return " ".join(
        [*sentences, f"The analysis used {software}, with seed {analysis.settings.seed}."]
    )


def _missing(analysis: Analysis) -> Iterator[str]:
    """What a likelihood takes for granted of those who left."""
    if analysis.measured and (follow_up := analysis.measured.layout.follow_up):
        yield (
            f"Not every {follow_up.cluster} had rows to the end, and we assumed that the later "
            "responses were missing at random, given the earlier ones and the predictors."
        )


def _intervals(analysis: Analysis) -> Iterator[str]:
    """It names every model behind a figure."""
    if not (conclusions := analysis.conclusions):
        return
    every = conclusions.every
    if errors := dict.fromkeys(errors_text(c.own) for c in every if isinstance(c.own, Honest)):
        few = "; or else ".join(errors) if len(errors) <= 2 else _VARIOUS
        yield f"Intervals used {few}, and were never narrower than the model’s own."
    if any(isinstance(c.own, Obstacle) for c in every):
        yield f"Where that was not possible, they used {interval_method(conclusions.fit)}."
    if labels := dict.fromkeys(uncapitalised(r.alternative.label) for c in every for r in c.rows):
        shown = "; ".join(list(labels)[:_MOST_CHANGES])
        more = f"; and {len(labels) - _MOST_CHANGES} more" if len(labels) > _MOST_CHANGES else ""
        yield f"A sensitivity analysis made one change at a time: {shown}{more}."
    replaced = dict[str, list[str]]()
    for conclusion in (c for c in every if c.chain):
        how = conclusion.how
        source = (
            how.method if isinstance(how, Estimate) else f"the model {_described(conclusion.fit)}"
        )
        replaced.setdefault(source, []).append(f"“{conclusion.question.title}”")
    for source, titles in replaced.items():
        yield f"As the data contradicted our model for {listing(titles, 3)}, we report {source}."
    if analysis.settings.keep_mean:
        yield "Our model’s fixed effects were specified in advance, so no repair changed them."
    yield "We made no adjustment for multiple comparisons."


def _structure(fit: Fit) -> list[str]:
    model, design = fit.model, fit.design
    parts = [f"error correlation {model.correlation.spell()}"] if model.correlation else []
    if design.visits and model.correlation:
        form, subject = design.visits.form.name, design.chain[0].name
        parts = [f"{form} covariance over {words(model.correlation.time)} within {subject}"]
        if by := model.correlation.by:
            parts[0] += f", estimated for each {listing(map(label, by))}"
    return parts + ([f"variance function {model.variance.spell()}"] if model.variance else [])


def _described(fit: Fit) -> str:
    """Without any term that the others wholly determine, as the fit has dropped it."""
    kept = {frozenset(term) for term in fit.design.fixed.terms}
    aliased = [term for term in fit.model.formula.fixed.terms if frozenset(term) not in kept]
    formula = without_terms(fit.model, aliased).text
    link = [f"the {fit.model.law.link} link"] * fit.model.generalised
    parts = listing([*_structure(fit), *link])
    return f"{formula} ({fit.model.law.title}{f', with {parts}' * bool(parts)})"


def _model(fit: Fit | None) -> str:
    if fit is None:
        return "Residuals were taken from a linear mixed model fitted in another program."
    model, design = fit.model, fit.design
    parts = _structure(fit)
    parts += [f"weights {model.weights}"] if model.weights else []
    dropped, criterion = design.n_incomplete, "REML" if fit.reml else "maximum likelihood"
    if isinstance(fit, GeneralisedFit):
        parts.append(f"the {model.law.link} link")
        parts += [f"~ {model.zero_terms.spell()} for the zeros"] if model.zero_terms else []
        criterion += f" ({approximation(fit)})"
    if event := design.outcome.event:
        parts.append(f"{event} as the event")
    return " ".join(
        [
            f"We fitted the {model.law.title} "
            f"{'mixed' if model.formula.random else 'repeated-measures'} model {fit.formula}"
            f"{f', with {listing(parts)},' if parts else ''} "
            f"by {criterion}"
            f"{f', after dropping {dropped:,} rows with missing values' if dropped else ''}.",
            *design.left_out.notes,
            *design.outcome.notes,
            *["The fit was singular."] * fit.singular,
        ]
    )


def _rows(count: int, fit: Fit | None) -> str:
    return f" on {count:,} of the observations" if fit and count != fit.n_obs else ""


def _procedure(rule: RuleResult, fit: Fit | None) -> str:
    stopped = f" (of a planned {rule.settings.B:,})" * (len(rule.null) < rule.settings.B)
    drawn = f"was compared with those from {counted(len(rule.null), 'permutation')}{stopped}"
    return (
        f"A random forest of {rule.settings.trees:,} trees predicted the {rule.residual_kind} "
        f"residuals from {listing(rule.predictors)}{_rows(rule.n_obs, fit)}, and its out-of-bag R² "
        f"{drawn if len(rule.null) else 'has yet to be compared with those from permutations'} of "
        f"the residuals within {rule.cluster}. A model is flagged if R² exceeds both the "
        f"permutations’ 97.5th percentile and a practical threshold of {rule.threshold:g}."
    )


def _verdict(rule: RuleResult) -> str:
    observed = f"The observed R² was {rule.observed:.3f}"
    if rule.flagged is None and not rule.undecided:
        return f"{observed}, under the threshold, so the rule did not flag the model."
    if rule.flagged is None:
        return f"{observed}; there were too few permutations for a verdict."
    outcome = "so the model was flagged" if rule.flagged else "so the rule did not flag the model"
    if rule.withdrawn:
        outcome = "but the flag was withdrawn because it depended on the order of the cluster ids"
    return f"{observed} (97.5th percentile {rule.upper:.3f}, {p_value(rule.pvalue)}), {outcome}."


def _screen(screen: ScreenResult, fit: Fit) -> str:
    ran = [CHECKS[check.kind].fault for check in screen.checks if check.pvalue is not None]
    if screen.pvalue is None:
        return "The design allowed none of the software’s further checks."
    found = [
        f.check.fault
        + f" for {listing(f.variables)}" * bool(f.variables)
        + " (too small to matter)" * (not f.material)
        for f in screen.findings
    ]
    null = "simulation-based" if fit.model.generalised else "permutation"
    outcome = f"indicated {listing(found)}" if found else "found no departure beyond chance"
    return (
        f"A further {null} screen, which is not part of Delno’s method, tested for "
        f"{listing(ran)}{_rows(screen.n_obs, fit)}. "
        f"It {outcome}, with family-wise {p_value(screen.pvalue)}"
        f"{'' if found else '; this does not establish that the model is correct'}."
    )
