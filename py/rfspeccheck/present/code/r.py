"""An R script that reads the data and fits the model, or says what it cannot do."""

import numpy as np

from ...fit.base import Fit
from ...fit.generalised.fit import GeneralisedFit
from ...formula import Call, Name, columns_of
from ...formula.syntax import walk
from ...variants.elsewhere import Elsewhere
from . import r_text
from .r_data import reading
from .r_generalised import Fitting, generalised_fitting
from .r_mmrm import mmrm_call
from .r_nlme import nlme_call
from .r_variables import Variables

_NO_PACKAGE = [
    "# No package in R joins an error structure to crossed, correlated slopes, or a covariance",
    "# for each group to other variances. This is the model WITHOUT what it cannot have.",
]


def r_code(fit: Fit, repair: Elsewhere | None = None) -> str:
    """The script ends by comparing R's fit with ours. It fits the `repair`, if one is given."""
    model, variables = fit.model, Variables(fit, repair.variables if repair else ())
    structured = bool(model.correlation or model.variance)
    in_nlme = structured and all(len(b.names) == 1 for g in fit.design.crossed for b in g.blocks)
    grouped = bool(model.correlation and model.correlation.by)
    in_mmrm = grouped and not (model.formula.random or model.variance)
    in_nlme &= not grouped
    if isinstance(fit, GeneralisedFit):
        fitting = generalised_fitting(fit, repair, variables)
    elif grouped and not model.formula.random:
        fitting = Fitting(["mmrm"], mmrm_call(fit, variables), fit.loglik)
    elif in_nlme:
        fitting = Fitting(["nlme"], nlme_call(fit, variables), fit.loglik)
    else:
        arguments = variables.arguments(variables.spell(model.formula.response))
        call = r_text.call("lmer", [*arguments, f"REML = {str(model.reml).upper()}"])
        fitting = Fitting(["lme4"], call, fit.loglik)
    calls = (
        n
        for variable in (*model.variables, *variables.extra)
        for n in walk(variable)
        if isinstance(n, Call)
    )
    splines = any(node.function in ("ns", "bs") for node in calls)
    summed = model.coding.contrasts == "sum"
    return "\n".join(
        [
            *(f"library({package})" for package in fitting.packages),
            *["library(splines)"] * splines,
            *['options(contrasts = c("contr.sum", "contr.poly"))'] * summed,
            "",
            *reading(variables.frame.table, variables.names, _factors(variables)),
            *_rows_kept(fit, variables),
            *variables.early,
            "d <- droplevels(na.omit(d))",
            *variables.late,
            "",
            *(_NO_PACKAGE if structured and not (in_nlme or in_mmrm) else []),
            *fitting.before,
            f"fit <- {fitting.call}",
            "print(summary(fit))",
            _gain(fit, fitting.loglik) if repair else _confirmation(fit, fitting.loglik),
            "",
        ]
    )


def _confirmation(fit: Fit, loglik: float | None) -> str:
    if loglik is None:
        known = (f"{value:.6g}" if np.isfinite(value) else "NA" for value in fit.fixed.values())
        return (
            f"reported <- {r_text.vector(known)}\n"
            "if (any(abs(fixef(fit) - reported) > 0.05 * sqrt(diag(vcov(fit))), na.rm = TRUE))\n"
            '  warning("This is not the fit that was reported.")'
        )
    return (
        f"if (!isTRUE(abs(logLik(fit) - {loglik:.3f}) <= 0.01))\n"
        f'  warning("This is not the fit that was reported, whose log-likelihood is {loglik:.3f}.")'
    )


def _gain(fit: Fit, loglik: float | None) -> str:
    bic = fit.bic + 2 * (fit.loglik - (loglik or fit.loglik))
    return f'cat("The BIC is", BIC(fit), "with this repair, and {bic:.2f} without it.\\n")'


def _factors(variables: Variables) -> set[str]:
    """Text, and the columns that only group the rows or only have to be there."""
    model, table = variables.model, variables.frame.table
    weights = [Name(model.weights)] if model.weights else []
    others = *model.formula.offsets, *weights, *variables.extra
    computed = columns_of(table, model.formula.response, *model.predictors, *others)

    def is_factor(name: str) -> bool:
        column = table.column(name)
        groups = name in variables.used and name not in computed
        return groups or not column.is_numeric or column.doubt is not None

    return set(filter(is_factor, variables.names))


def _rows_kept(fit: Fit, variables: Variables) -> list[str]:
    left_out, lines = fit.design.left_out, list[str]()
    gone = np.setdiff1d(np.arange(variables.frame.table.n_rows), left_out.kept) + 1
    if len(gone):
        lines += map(r_text.comment, left_out.notes)
        lines.append(f"d <- d[-c({', '.join(r_text.runs(gone))}), ]")
    if fit.model.complete:
        needed = r_text.strings(variables.names[name] for name in fit.model.complete)
        lines.append(f"d <- d[complete.cases(d[{needed}]), ]")
    return lines
