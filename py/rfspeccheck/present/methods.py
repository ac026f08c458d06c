"""The methods paragraph for a paper, with the citation and the versions."""

import platform
from collections.abc import Iterator

import numpy as np

from .. import __version__
from ..analysis import Analysis
from ..diagnose.rule.result import RuleResult
from ..diagnose.screening.checks import CHECKS
from ..effects.predictors import words
from ..fit.base import Fit
from ..fit.generalised.fit import GeneralisedFit
from ..formula import label
from ..judge.basis import Basis
from ..judge.findings import ScreenResult
from ..model.spec import Model
from ..text import counted, listing, p_value, uncapitalised
from ..variants.edits import changes_mean, without_terms
from .conclusion import allowances, precautions
from .effects import interval_method
from .generalised import approximation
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


def _errors(bases: list[Basis]) -> str:
    first = bases[0]
    own = "t interval" if first.fit.model.generalised else "Kenward-Roger interval"
    robust = dict.fromkeys(basis.clusters[0] for basis in bases if basis.clusters)
    crossed = dict.fromkeys(" and ".join(g.name for g in b.crossed) for b in bases if b.crossed)
    some = ", where there were enough clusters," * any(not (b.clusters or b.crossed) for b in bases)
    kinds = {"cluster-robust (CR2)": robust, "two-way cluster-robust": crossed}
    sandwich = some + " or".join(
        f" a {kind} interval over {' or '.join(names)}" for kind, names in kinds.items() if names
    )
    if not (robust or crossed):
        return f"Each interval is the wider of the checking model’s {own} and the first model’s."
    return (
        f"Each interval is the widest of the first model’s, the checking model’s {own} "
        f"and{sandwich}."
    )


def _missing(analysis: Analysis) -> Iterator[str]:
    """What a likelihood takes for granted of those who left."""
    if analysis.measured and (follow_up := analysis.measured.layout.follow_up):
        yield (
            f"Not every {follow_up.cluster} was followed to the end, and we assumed that the later "
            "responses were missing at random, given the earlier ones and the predictors."
        )


def _intervals(analysis: Analysis) -> Iterator[str]:
    """It names every model behind a figure."""
    if not (conclusions := analysis.conclusions):
        return
    fit, every = conclusions.fit, conclusions.every
    yield f"Intervals as first fitted used {interval_method(fit)}."
    by_model, bases = dict[Model, list[str]](), list[Basis]()
    for conclusion in every:
        if isinstance(how := conclusion.how, Basis):
            by_model.setdefault(how.fit.model, []).append(f"“{conclusion.question.title}”")
            bases.append(how)
    if not bases:
        return
    for model, titles in sorted(by_model.items(), key=lambda item: len(item[1])):
        which = "every result" if len(titles) == len(every) else listing(titles)
        if len(titles) > 2 and len(bases) == len(every) > len(titles) > len(every) / 2:
            which = "the other results"
        own = next(basis.fit for basis in bases if basis.fit.model == model)
        name = "the same model" if model == fit.model else f"the model {_described(own)}"
        yield f"We checked {which} with {name}."
    cautious = precautions(analysis)
    made = (r.action for basis in bases for r in basis.repairs)
    if repairs := dict.fromkeys(uncapitalised(action) for action in made if action not in cautious):
        which = "these repairs" if len(repairs) > 1 else "this repair"
        yield f"Checking began with {which}: {'; '.join(repairs)}."
    yield from cautious.values()
    if rivals := [lack for basis in bases for lack in basis.rivals]:
        yield f"Checking allowed {allowances(rivals)}."
    if analysis.settings.keep_mean and any(changes_mean(fit.model, model) for model in by_model):
        yield (
            "The fixed effects were specified in advance, so no repair changed them. The further "
            "terms were chosen from the design, and served only to check the results for bias."
        )
    if any(basis.recast and basis.recast.converted for basis in bases):
        yield "We give its effects in points of the rating, at the scale’s average steepness."
    if any(basis.uneven for basis in bases):
        yield "The dispersion differed with a predictor, so we used a Poisson model’s estimates."
    if any(basis.integrated for basis in bases):
        yield "Checking used adaptive quadrature, with as many points as it needed."
    yield _errors(bases)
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
