"""An R script that reads the data and fits the model, or says what it cannot do."""

import numpy as np

from ...fit.base import Fit
from ...formula import Call, Name, columns_of
from ...formula.syntax import walk
from ...variants.elsewhere import Elsewhere
from . import r_text
from .r_data import reading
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
    if model.generalised:
        package, call = "glmmTMB", _glmmtmb_call(repair or Elsewhere(fit), variables)
    elif grouped and not model.formula.random:
        package, call = "mmrm", mmrm_call(fit, variables)
    elif in_nlme:
        package, call = "nlme", nlme_call(fit, variables)
    else:
        reml = f"REML = {str(model.reml).upper()}"
        response = variables.spell(model.formula.response)
        package, call = "lme4", r_text.call("lmer", [*_arguments(response, variables), reml])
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
            f"library({package})",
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
            f"fit <- {call}",
            "print(summary(fit))",
            _gain(fit) if repair else _confirmation(fit),
            "",
        ]
    )


def _confirmation(fit: Fit) -> str:
    return (
        f"if (!isTRUE(abs(logLik(fit) - {fit.loglik:.3f}) <= 0.01))\n"
        '  warning("This is not the fit that was reported, whose log-likelihood is '
        f'{fit.loglik:.3f}.")'
    )


def _gain(fit: Fit) -> str:
    return f'cat("The BIC is", BIC(fit), "with this repair, and {fit.bic:.2f} without it.\\n")'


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


def _arguments(response: str, variables: Variables, *more_terms: str) -> list[str]:
    """The formula, the data and the weights, as lme4 and glmmTMB take them."""
    model, formula = variables.model, variables.model.formula
    right = [variables.terms(formula.fixed)]
    right += [f"offset({variables.spell(offset)})" for offset in formula.offsets]
    for term in formula.random:
        group = ":".join(variables.names[column.name] for column in term.group)
        right.append(f"({variables.terms(term.effects)} | {group})")
    weights = [f"weights = {variables.names[model.weights]}"] if model.weights else []
    return [f"{response} ~ {' + '.join([*right, *more_terms])}", "data = d", *weights]


def _events(fit: Fit, variables: Variables) -> str:
    """The response as glmmTMB needs it: labels as 0 and 1, and proportions of whole counts."""
    model, event = fit.model, fit.design.outcome.event
    node, response = model.formula.response, variables.spell(model.formula.response)
    if event is not None:
        labelled = variables.frame.is_factor(node)
        if not labelled and (event, fit.design.outcome.other) == ("1", "0"):
            return response
        value = r_text.string(event) if labelled else event
        return variables.derive("event", f"as.numeric(({response}) == {value})")
    if model.weights:
        total = variables.names[model.weights]
        return variables.derive("share", f"round(({response}) * {total}) / {total}")
    return response


def _glmmtmb_call(repair: Elsewhere, variables: Variables) -> str:
    terms = []
    if process := repair.process:
        cluster = [variables.names[column.name] for column in process.cluster]
        visit = variables.spell(process.time)
        if process.by_rank:
            rank = 'function(t) rank(t, ties.method = "first")'
            visit = f"ave(xtfrm({visit}), {', '.join(cluster)}, FUN = {rank})"
        visit = variables.derive("visit", f"factor({visit})")
        terms.append(f"ar1({visit} + 0 | {':'.join(cluster)})")
    arguments = _arguments(_events(repair.fit, variables), variables, *terms)
    arguments.append(f"family = {repair.family or repair.fit.model.law.in_r}")
    arguments += ["ziformula = ~ 1"] * repair.zeros
    if repair.dispersion:
        arguments.append(f"dispformula = ~ {variables.spell(repair.dispersion)}")
    return r_text.call("glmmTMB", arguments)
