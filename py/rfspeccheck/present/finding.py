"""One finding of the screen."""

import textwrap
from typing import Any

from ..judge.findings import Finding
from ..text import p_value, paragraph
from .change import movement
from .repair import advice, barred_text, unfitted_text


def title(finding: Finding) -> str:
    return ": ".join(filter(None, [finding.check.label, ", ".join(finding.variables)]))


def size_text(finding: Finding) -> str:
    if finding.noise:
        return (
            "That makes the response vary too much as well, which looks like overdispersion. "
            f"Independent noise explains the data less well ({p_value(finding.over_noise)})"
        )
    return finding.check.units.sentence(finding.size)


def consequence(finding: Finding) -> str:
    if finding.turns:
        return "The curve turns inside the data, so one slope is no summary of it."
    if finding.change is None:
        return "Its effect on the estimates could not be measured."
    if finding.moves:
        return f"Once it is mended, {movement(finding.change)}."
    return "Mending it moves no standard error by a tenth, and no estimate by half of one."


def suggestion(finding: Finding) -> str:
    failures, repair = list(map(unfitted_text, finding.unfitted)), finding.repair
    if repair is None:
        return " ".join(failures) or "None of the usual repairs applies; see the picture."
    if not finding.material:
        return " ".join(["This is too small to be a reason to change the model.", *failures])
    if finding.advised:  # That the fitter refused some other repair is then of no use to know.
        others = [unfitted_text(own) for own in finding.unfitted if own.why.cause != "refused"]
        return " ".join([advice(repair), *others])
    why = barred_text(repair) if finding.barred else advice(repair)
    return " ".join([f"Keep the model, and report the checked intervals. {why}", *failures])


def _sentence(finding: Finding) -> str:
    what = f"{finding.description} ({p_value(finding.pvalue)})."
    return f"{what} {finding.size_text}. {finding.consequence}"


def brief(finding: Finding) -> dict[str, Any]:
    """All but the repair and the picture."""
    plain = "kind variables pvalue size size_text material description consequence suggestion"
    return {
        **{name: getattr(finding, name) for name in plain.split()},
        "label": title(finding),
        "manual": finding.check.manual,
        "sentence": _sentence(finding),
        "p_text": p_value(finding.pvalue),
    }


def r(finding: Finding) -> str:
    from .code import r_code  # Few results need it, and the live panel starts sooner without.

    assert finding.elsewhere is not None
    return r_code(finding.elsewhere.fit, finding.elsewhere)


def record(finding: Finding) -> dict[str, Any]:
    repair = finding.repair and finding.repair.to_dict()
    picture = dict(vars(finding.picture))
    futile = bool(finding.repair and not finding.repair.helps)
    return brief(finding) | {"repair": repair, "futile": futile, "r": finding.r, "picture": picture}


def text(finding: Finding) -> str:
    grade = "material" if finding.material else "small"
    body = f"{finding.description}. {finding.size_text}. {finding.consequence} {finding.suggestion}"
    lines = [f"{title(finding)} ({grade}, {p_value(finding.pvalue)})", paragraph(body, "   ")]
    if finding.advised:
        lines.append(f"   {finding.advised.model}")
    if script := finding.r:
        lines += ["", textwrap.indent(script.rstrip(), "       ")]
    return "\n".join(lines)
