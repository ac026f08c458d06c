"""An R script that fits the model, and repeats its checked results and their sensitivity table."""

import math
import textwrap
from collections.abc import Sequence
from typing import Any, Literal

import numpy as np

from ...arrays import Floats
from ...effects.questions import Question
from ...effects.results import Effect
from ...fit.base import Fit
from ...formula import Name
from ...judge.conclusions import Conclusion, Conclusions
from ...judge.errors import Honest, Obstacle
from ...judge.rows import Answer
from ...model.spec import Model
from ...rivals.rival import Estimate
from ..effects import EffectScale
from . import r_text
from .r import Statements, confirmation, lmer_call, statements, suits_nlme, usual_fitting
from .r_generalised import Fitting
from .r_mmrm import held_by_gls, mmrm_call
from .r_nlme import nlme_call
from .r_variables import Variables

Need = Literal["estimates", "satterthwaite", "kenward-roger", "robust"]

# Each gives the standard error and df of one row of L, or else the F test of several.
_HELPERS = {
    "estimates": """estimates <- function(fit) {
  b <- switch(class(fit)[1], glmmTMB = fixef(fit)$cond, gls = , mmrm = coef(fit),
              clmm = c(0, fit$beta), nlme::fixef(fit))
  b[!is.na(b)]
}""",
    "by_lmertest": """by_lmertest <- function(fit, L, ddf) {
  if (ddf == "Kenward-Roger" && !isREML(fit)) fit <- update(fit, data = fit@frame, REML = TRUE)
  test <- contest(fit, L, joint = nrow(L) > 1, ddf = ddf)
  c(se = test$`Std. Error`, df = c(test$df, test$DenDF), F = test$`F value`)
}""",
    "by_mmrm": """by_mmrm <- function(fit, L) {
  test <- if (nrow(L) > 1) df_md(fit, L) else df_1d(fit, c(L))
  c(se = test$se, df = c(test[["df"]], test$denom_df), F = test$f_stat)
}""",
    "by_cr2": """by_cr2 <- function(model, L) {
  if (nrow(L) > 1) return(with(Wald_test(model$fit, L, model$cr2), c(df = df_denom, F = Fstat)))
  with(linear_contrast(model$fit, model$cr2, L), c(se = SE, df = df))
}""",
    "result": """result <- function(question, values, errors, reported_p, back = identity) {
  df <- errors[["df"]]
  single <- length(values) == 1
  f <- if (single) c(values / errors[["se"]])^2 else errors[["F"]]
  limits <- if (single) back(c(values) + c(0, -1, 1) * qt(0.975, df) * errors[["se"]]) else NA
  p <- pf(f, length(values), df, lower.tail = FALSE)
  data.frame(question, estimate = limits[1], lower = limits[2], upper = limits[3],
             df, p, reported_p)
}""",
}


def _number(value: float) -> str:
    return "Inf" if value == math.inf else f"{value:.10g}"


def _matrix(weights: Floats, fit: Fit) -> str:
    """Without what is only round-off."""
    sizes = np.abs(weights) * fit.vcov.diagonal() ** 0.5
    weights = np.where(sizes > 1e-9 * sizes.max(axis=1, keepdims=True), weights, 0)
    rows = (f"c({', '.join(map(_number, row))})" for row in weights)
    wrapped = (textwrap.fill(row, 96, subsequent_indent="    ") for row in rows)
    return "rbind(" + ",\n  ".join(wrapped) + ")"


def _package_for(fit: Fit, need: Need) -> str | None:
    """The one that gives these errors for this model, if any does."""
    model, errors = fit.model, fit.model.correlation
    if model.generalised:
        return None
    plain = not (errors or model.variance)
    if need == "robust":  # clubSandwich mishandles lmer's weights and offsets.
        simple = plain and not (model.weights or model.formula.offsets)
        return "lmerTest" if simple else "nlme" if suits_nlme(fit) else None
    if plain:
        return None if model.weights and need == "kenward-roger" else "lmerTest"
    alone = errors and not (model.formula.random or model.variance or errors.kind == "order")
    return "mmrm" if alone and (fit.reml or need != "kenward-roger") else None


def _fitting(fit: Fit, variables: Variables, package: str | None, adjusted: bool) -> Fitting:
    if package == "lmerTest":
        return Fitting([package], lmer_call(fit, variables), fit.loglik)
    if package == "nlme" and fit.design.visits_alone and not fit.model.weights:
        before, call = held_by_gls(fit, variables)
        return Fitting(["mmrm", package], call, fit.loglik, before)
    if package == "nlme":
        return Fitting([package], nlme_call(fit, variables), fit.loglik)
    if package == "mmrm":
        how = ['method = "Kenward-Roger", vcov = "Kenward-Roger-Linear"'] * adjusted
        return Fitting([package], mmrm_call(fit, variables, *how), fit.loglik)
    return usual_fitting(fit, variables)


class _Script:
    def __init__(self, root: Fit) -> None:
        self._root, self._helpers = root, dict.fromkeys(["estimates", "result"])
        self._in_r: dict[Model, bool] = {}
        self._names: dict[tuple[Model, str | None, object], str] = {}
        self._setup, self._opening, self.body = set[str](), list[str](), list[str]()

    def _is_in_r(self, fit: Fit) -> bool:
        if fit.model not in self._in_r:
            self._in_r[fit.model] = usual_fitting(fit, Variables(fit)).same
        return self._in_r[fit.model]

    def _load(self, lines: list[str]) -> None:
        """Where a package is first needed, so that the lack of a rare one spoils only the end."""
        self.body += [line for line in lines if line not in self._setup]
        self._setup.update(lines)

    def _add(self, own: Statements) -> None:
        self._load(own.setup)
        self.body += own.fitting if own.opening == self._opening else own.opening + own.fitting
        self._opening = own.opening

    def model(self, fit: Fit, need: Need, label: str | None = None) -> str:
        """The name of a list that holds this fit. `label` names clusters that the model lacks."""
        known = (name for (model, *_), name in self._names.items() if model == fit.model)
        if need == "estimates" and (name := next(known, None)):
            return name
        package = _package_for(fit, need)
        adjusted, robust = package == "mmrm" and need == "kenward-roger", need == "robust"
        if (key := (fit.model, package, (label,) if robust else adjusted)) not in self._names:
            name = self._names[key] = f"model{len(self._names) + 1}"
            variables = Variables(fit, [Name(label)] if label else [])
            fitting = _fitting(fit, variables, package, adjusted)
            whose = "The model as fitted" if fit.model == self._root.model else "For checking"
            self.body += ["", r_text.comment(f"{whose}: {fit.model}")]
            self._add(statements(fit, variables, fitting))
            self.body += ["print(summary(fit))"] * (len(self._names) == 1)
            if package == "nlme":  # clubSandwich looks the data up by name, after d has changed.
                self.body += [f"{name}_data <- d", f"fit$call$data <- quote({name}_data)"]
            cluster = f", cluster = d${variables.names[label]}" if label else ""
            sandwich = f', cr2 = vcovCR(fit{cluster}, type = "CR2")' * robust
            self._load(["library(clubSandwich)"] if robust else [])
            self.body += [
                confirmation(fit, fitting.loglik),
                f"{name} <- list(fit = fit{sandwich})",
            ]
        return self._names[key]

    def _call(self, helper: str, *arguments: str) -> str:
        self._helpers[helper] = None
        return f"{helper}({', '.join(arguments)})"

    def _errors(self, fit: Fit, need: Need, weights: str, label: str | None = None) -> str | None:
        package = _package_for(fit, need)
        if package is None or (label and fit.design.frame.table.column(label).missing.any()):
            return None
        name = self.model(fit, need, label)
        if need == "robust":
            return self._call("by_cr2", name, weights)
        if package == "mmrm":
            return self._call("by_mmrm", f"{name}$fit", weights)
        return self._call("by_lmertest", f"{name}$fit", weights, r_text.string(need.title()))

    def _widest(self, question: Question, how: Honest) -> tuple[list[str], str | None]:
        """The statements that the errors need, and the call that gives them."""
        if how.widest == "fitted":
            return [], self._errors(how.fit, "satterthwaite", "L")
        if how.widest == "robust":
            label = how.clusters[0] if how.clusters and how.borrowed else None
            return [], None if how.crossed else self._errors(how.fit, "robust", "L", label)
        own, weights = question.ask(how.wider.cautious), question.weights_on(how.wider)
        assert weights is not None
        spared = question.ask(how.wider) == own  # As it is where df are ample.
        need: Need = "satterthwaite" if spared else "kenward-roger"
        if how.wider is how.fit:
            return [], self._errors(how.fit, need, "L")
        lines = [f"L0 <- {_matrix(weights, how.wider)}"]
        if isinstance(own, Effect) and isinstance(how.result, Effect):
            lines += [
                "# Its error grows with the distance between the two models' estimates.",
                f"L0 <- {_number(how.result.se / own.se)} * L0",
            ]
        return lines, self._errors(how.wider, need, "L0")

    def answer(self, into: str, title: str, question: Question, how: Answer) -> None:
        """Adds a line to the data frame `into`."""
        if isinstance(how, Obstacle):
            self.body += ["", r_text.comment(f"{title}: this has no answer.")]
            return
        if isinstance(how, Estimate) or not self._is_in_r(how.fit) or how.fit.design.outcome.limits:
            self.body += ["", r_text.comment(f"{title}: no package in R repeats this.")]
            return
        result, weights = how.result, question.weights_on(how.fit)
        assert weights is not None
        lines, errors = self._widest(question, how)
        if errors is None:
            given = (
                {"se": result.se, "df": result.df}
                if isinstance(result, Effect)
                else {"F": result.f, "df": result.df2}
            )
            errors = f"c({', '.join(f'{name} = {_number(v)}' for name, v in given.items())})"
            lines = ["# No package in R gives these errors for this model, so they are copied."]
        base, name = EffectScale.of(how.fit).base, self.model(how.fit, "estimates")
        back = [] if base is None else ["exp" if base == math.e else f"function(x) {base:g}^x"]
        arguments = [r_text.string(title), "values", errors, f"{result.pvalue:.4g}", *back]
        self.body += [
            "",
            f"L <- {_matrix(how.unit * weights, how.fit)}",
            f"values <- L %*% estimates({name}$fit)",
            *lines,
            f"{into} <- rbind({into}, {r_text.call('result', arguments)})",
        ]

    def show(self, name: str) -> None:
        self.body += ["", f"print({name}, digits = 4, right = FALSE)"]

    @property
    def helpers(self) -> list[str]:
        return [
            "# Each result is a weighted sum L of a model's coefficients. Its interval is the",
            "# widest of the honest ones, and only that one is repeated here.",
            *(_HELPERS[name] for name in self._helpers),
            "checked <- sensitivity <- NULL",
        ]


def r_script(conclusions: Conclusions, shown: Sequence[Conclusion[Any]]) -> str:
    """Those that are `shown` get their sensitivity tables."""
    script = _Script(conclusions.fit)
    plain = _package_for(conclusions.fit, "satterthwaite") == "lmerTest"
    script.model(conclusions.fit, "satterthwaite" if plain else "estimates")
    opening, script.body = script.body[1:], []
    if not conclusions.every:
        return "\n".join([*opening, ""])
    for c in conclusions.every:
        script.answer("checked", c.question.title, c.question, c.how)
    script.show("checked")
    for c in (c for c in shown if c.rows):
        script.answer("sensitivity", f"{c.question.title}: the first model", c.question, c.own)
        for row in c.rows:
            script.answer("sensitivity", f"{c.question.title}: {row.label}", c.question, row.answer)
    if any(c.rows for c in shown):
        script.show("sensitivity")
    return "\n".join([*opening, "", *script.helpers, *script.body, ""])
