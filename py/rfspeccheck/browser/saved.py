"""Results from a saved analysis of version 1, made ready for today's page.

Every stored figure and sentence stays as it was. The page of that time wrote some texts itself, and
these are added; the parts that later releases compute are empty.
"""

from typing import Any

from ..diagnose.screening.checks import CHECKS
from ..text import p_digits, p_value


def upgrade(result: dict[str, Any]) -> dict[str, Any]:
    drawn, screen = len(result["null"]), result["screen"]
    figures = [
        ("Observed R²", f"{result['observed']:.3f}"),
        ("97.5th percentile", f"{result['upper']:.3f}" if drawn else "–"),
        ("Permutation p", p_digits(result["pvalue"]) if drawn else "–"),
        ("Permutations", f"{drawn:,}"),
    ]
    return result | {
        "headline": result["headline"] | {"provisional": False, "actions": []},
        **dict.fromkeys(["conclusions", "unusual", "scale", "rule_not_run"]),
        "sections": [],
        "pending": False,
        "figures": figures,
        "screen": screen and _screen(screen),
    }


def _screen(screen: dict[str, Any]) -> dict[str, Any]:
    return screen | {
        "summary": f"Together the checks give {p_value(screen['pvalue'])}.",
        "checks": list(map(_check, screen["checks"])),
        "findings": list(map(_finding, screen["findings"])),
    }


def _check(check: dict[str, Any]) -> dict[str, Any]:
    p_text = "not run" if check["pvalue"] is None else p_digits(check["pvalue"])
    known = CHECKS[check["kind"]]
    return check | {"label": known.label, "manual": known.manual, "p_text": p_text}


def _finding(finding: dict[str, Any]) -> dict[str, Any]:
    names, p_text = ", ".join(finding["variables"]), p_value(finding["pvalue"])
    return finding | {
        "label": ": ".join(filter(None, [CHECKS[finding["kind"]].label, names])),
        "sentence": f"{finding['description']} ({p_text}). {finding['size_text']}.",
        "p_text": p_text,
        "manual": CHECKS[finding["kind"]].manual,
        "consequence": "",
    }


OPERATIONS = {"upgrade": upgrade}
