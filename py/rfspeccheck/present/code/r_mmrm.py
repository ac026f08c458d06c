"""A model with a covariance over visits and no random effect, as a call of mmrm."""

from ...fit.base import Fit
from ...formula import Name
from . import r_text
from .r_nlme import visit_number
from .r_variables import Variables


def mmrm_call(fit: Fit, variables: Variables, *more: str) -> str:
    model, spec = fit.model, fit.model.correlation
    assert spec is not None

    def factor(wanted: str, columns: tuple[Name, ...]) -> str:
        own = ", ".join(variables.names[column.name] for column in columns)
        return variables.derive(wanted, f"interaction({own}, drop = TRUE)")

    kind, options = spec.kind, ["data = d", f"reml = {str(model.reml).upper()}"]
    if kind == "car1":
        kind, visit = "sp_exp", variables.column(spec.time, "time")
    elif kind == "ar1" and not variables.frame.is_factor(spec.time):
        time = variables.spell(spec.time)  # mmrm counts lags in levels, so each time must be one.
        visit = variables.derive("visit", f"factor({time}, min({time}):max({time}))")
        options.append("drop_visit_levels = FALSE")
    else:
        visit = variables.derive("visit", f"factor({visit_number(spec.time, variables)})")
    response = variables.spell(model.formula.response)
    if offsets := "".join(f" - ({variables.spell(node)})" for node in model.formula.offsets):
        response = variables.derive("response", f"c({response}{offsets})")
    options += [f"weights = d${variables.names[model.weights]}"] if model.weights else []
    groups = f"{factor('group', spec.by)} / " if spec.by else ""
    errors = f"{kind}({visit} | {groups}{factor('subject', spec.group)})"
    fixed = variables.terms(model.formula.fixed)
    return r_text.call("mmrm", [f"{response} ~ {fixed} + {errors}", *options, *more])
