"""The methods and results paragraphs for a paper, with the citation and the versions."""

import platform
from typing import Any

import numpy as np

from .. import __version__
from ..analysis import Analysis
from ..diagnose.rule.result import RuleResult
from ..diagnose.screening.checks import CHECKS
from ..effects.results import Effect, FTest
from ..fit.base import Fit
from ..fit.generalised.fit import GeneralisedFit
from ..formula import label
from ..judge.basis import Basis, Obstacle
from ..judge.conclusions import Conclusion, Conclusions
from ..judge.findings import ScreenResult
from ..text import listing, p_value
from . import follow_up
from .conclusion import errors_text, grounds, rows_text, split_sentence
from .effects import EffectScale, f_text
from .generalised import approximation
from .response_words import a_model, kind_advice, kind_text
from .unusual_words import omitted_text

CITATION = (
    "Delno, K. (2025). RandomForestSpecCheck: Random Forest Model Specification Diagnostic for "
    "LMMs [R function]. University of Washington."
)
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
        _model(fit),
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
    if analysis.conclusions:
        sentences += _intervals(analysis.conclusions)
    return " ".join(
        [*sentences, f"The analysis used {software}, with seed {analysis.settings.seed}."]
    )


def _intervals(conclusions: Conclusions) -> list[str]:
    bases = [c.how for c in conclusions.every if isinstance(c.how, Basis)]
    ways = dict.fromkeys(map(errors_text, bases))
    shared = dict.fromkeys(sentence for basis in bases for sentence in grounds(basis))
    checked = [f"They were checked by {'; or by '.join(ways)}.", *shared] if ways else []
    linear = not conclusions.fit.model.generalised
    fitted = "Satterthwaite’s degrees of freedom" if linear else "Wald’s method"
    return [f"Intervals as fitted used {fitted}.", *checked]


def _result(conclusion: Conclusion[Any], scale: EffectScale, discredited: bool) -> str:
    def prose(result: Effect | FTest) -> str:
        if isinstance(result, Effect):
            return scale.in_prose(result)
        return f"{f_text(result)} ({p_value(result.pvalue)})"

    whole = isinstance(conclusion.fitted, FTest)
    subject = (
        f"The test of {conclusion.name} as a whole gave"
        if whole
        else f"The effect of {conclusion.name} was"
    )
    if conclusion.turns is not None:
        return f"The response followed a curve in {conclusion.name}, which no one slope sums up."
    if conclusion.checked is None and discredited:
        return f"{conclusion.name} gets no figure: the model has a fault, and it was not checked."
    if conclusion.checked is None:
        return f"{subject} {prose(conclusion.fitted)} as fitted; this could not be checked."
    sentence = f"{subject} {prose(conclusion.checked)}"
    if conclusion.status != "holds":
        sentence += f", against {prose(conclusion.fitted)} as first fitted"
    shown = [o for o in conclusion.omissions if o.grave]
    others = (f"; without {rows_text(o, conclusion)}, {prose(o.result)}" for o in shown)
    return "".join([sentence, *others, ".", f" {split_sentence(conclusion)}".rstrip()])


def results(analysis: Analysis) -> str:
    """Empty for bare residuals, which have no effects."""
    conclusions, screen, scale = analysis.conclusions, analysis.screen, analysis.scale
    if not conclusions:
        return ""
    if scale and scale.kind and scale.unsuited and not analysis.suited:
        kind = scale.kind
        return f"{kind_text(kind)}, so this model has no results to report. {kind_advice(kind)}"
    faulty = analysis.matter.status == "flag" or any(
        isinstance(c.how, Obstacle) and c.how.cause in ("lag", "doubt") for c in conclusions.every
    )
    sentences = [_result(c, EffectScale.of(conclusions.fit), faulty) for c in conclusions.every]
    if any(c.checked for c in conclusions.every):
        sentences.append("Unless marked as fitted, these are the checked results.")
    if analysis.suited and scale and scale.kind and scale.suited:
        model = a_model(scale.suited.family)
        sentences.append(f"{kind_text(scale.kind)}, so they were checked on {model} mixed model.")
    faults = [finding.check.fault for finding in screen.material] if screen else []
    faults += ["a better fit on another scale of the response"] * bool(scale and scale.material)
    if faults:
        sentences.append(f"Checks of the model as first fitted indicated {listing(faults)}.")
    if screen and screen.follow_up and screen.follow_up.related:
        sentences.append(follow_up.sentence(screen.follow_up))
    return " ".join(sentences)


def _model(fit: Fit | None) -> str:
    if fit is None:
        return "Residuals were taken from a linear mixed model fitted in another program."
    model, design = fit.model, fit.design
    parts = [f"error correlation {model.correlation.spell()}"] if model.correlation else []
    if design.visits and model.correlation:
        form, subject = design.visits.form.name, design.chain[0].name
        parts = [f"{form} covariance over {label(model.correlation.time)} within {subject}"]
        if by := model.correlation.by:
            parts[0] += f", estimated for each {listing(map(label, by))}"
    parts += [f"variance function {model.variance.spell()}"] if model.variance else []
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
            f"by {criterion} to {fit.n_obs:,} observations"
            f"{f', after dropping {dropped:,} with missing values' if dropped else ''}.",
            *design.left_out.notes,
            *design.outcome.notes,
            *["The fit was singular."] * fit.singular,
        ]
    )


def _rows(count: int, fit: Fit | None) -> str:
    return f" on {count:,} of the observations" if fit and count != fit.n_obs else ""


def _procedure(rule: RuleResult, fit: Fit | None) -> str:
    stopped = f" (of a planned {rule.settings.B:,})" * (len(rule.null) < rule.settings.B)
    return (
        f"A random forest of {rule.settings.trees:,} trees predicted the {rule.residual_kind} "
        f"residuals from {listing(rule.predictors)}{_rows(rule.n_obs, fit)}, and its out-of-bag R² "
        f"was compared with those from {len(rule.null):,} permutations{stopped} of the residuals "
        f"within {rule.cluster}. A model is flagged if R² exceeds both the permutations’ 97.5th "
        f"percentile and a practical threshold of {rule.threshold:g}."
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
        f"{f.check.fault} ({', '.join([*f.variables, 'material' if f.material else 'small'])})"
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
