"""When the information criteria of two fits can be compared."""

import zlib
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ..arrays import Floats
from ..fit.base import Fit

_OBSTACLES = {
    "rows": "Not comparable: it uses other rows.",
    "discrete": "Not comparable: one is a linear model and the other a generalised one.",
    "response": "Not comparable: its response differs.",
    "criterion": "Not comparable: one fit is by REML and the other by ML.",
    "fixed": "Not comparable: under REML the fixed effects must be the same. Refit both by ML.",
}


def basis_of(fit: Fit) -> dict[str, str]:
    """Fingerprints of what comparable fits share. They go by values, as names can mislead."""
    fixed = fit.design.fixed
    # The REML criterion depends on the design through its span and its determinant alone.
    probe = np.random.default_rng(0).standard_normal(fit.n_obs)
    span = np.linalg.norm(fixed.basis @ probe)
    log_determinant = np.log(np.abs(np.diag(fixed.triangle))).sum()
    return {
        "rows": _fingerprint(fit.rows.astype(float)),
        "response": _fingerprint(fit.design.y),
        "discrete": "yes" if fit.model.generalised else "",
        "criterion": "REML" if fit.reml else "ML",
        "fixed": f"{span:.6f} {log_determinant:.5f}" if fit.reml else "",
    }


def compare(fits: Sequence[Mapping[str, Any] | None], reference: int) -> list[dict[str, Any]]:
    """Each fit's AIC and BIC less those of one of them. A fit is its basis with aic and bic."""
    base = fits[reference]
    rows = []
    for fit in fits:
        row: dict[str, Any] = {"delta_aic": None, "delta_bic": None, "why_not": None}
        if fit and base:
            obstacles = [
                why for part, why in _OBSTACLES.items() if fit.get(part, "") != base.get(part, "")
            ]
            if obstacles:
                row["why_not"] = obstacles[0]
            else:
                row |= {f"delta_{name}": fit[name] - base[name] for name in ("aic", "bic")}
        rows.append(row)
    return rows


def _fingerprint(values: Floats) -> str:
    data = values.tobytes()
    return f"{len(values)} {zlib.crc32(data):x} {zlib.adler32(data):x}"
