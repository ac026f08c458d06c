"""Unusual rows and clusters, and the tails."""

from dataclasses import asdict
from typing import Any

import numpy as np

from ..diagnose.unusual.search import Unusual
from ..diagnose.unusual.words import cluster_sentence, gross_sentences
from ..formula import label
from ..text import counted, listing, number
from .actions import leaving_out
from .blocks import Section, TextTable
from .pictures import quantile_pictures

_LISTED = 10


def _tails(unusual: Unusual) -> str:
    if unusual.fit.model.generalised:
        return (
            f"The model finds the response very unlikely in {counted(len(unusual.tails), 'row')}. "
            "Such a row matters only if a conclusion moves without it."
        )
    if not len(unusual.tails):
        return "No other residual is beyond the reach of normal errors."
    return (
        f"The residuals have heavier tails than normal errors, with "
        f"{counted(len(unusual.tails), 'row')} beyond their reach. A tail trails off from the "
        "rest, where a slip stands clear. It matters only if a conclusion moves without it."
    )


def _farthest(unusual: Unusual) -> TextTable:
    fit, rows = unusual.clean, unusual.tails[:_LISTED]
    at, table = np.searchsorted(fit.rows, rows), fit.design.frame.table
    values = zip(rows.tolist(), fit.design.y[at], fit.fitted()[at], strict=True)
    cells = [[table.place(row), number(y, 4), number(fitted, 4)] for row, y, fitted in values]
    heads = ["Row", label(fit.model.formula.response), "Fitted"]
    return TextTable("The rows farthest out in the tails", heads, "<>>", cells)


def section(unusual: Unusual) -> Section:
    paragraphs = gross_sentences(unusual)
    if (unnamed := len(unusual.values) + len(unusual.gross_clusters) - len(paragraphs)) > 0:
        paragraphs.append(f"There are {number(unnamed)} more gross values.")
    paragraphs += [cluster_sentence(cluster, unusual) for cluster in unusual.apart[:_LISTED]]
    if others := unusual.apart[_LISTED:]:
        paragraphs.append(f"So do {listing((cluster.name for cluster in others), _LISTED)}.")
    linear = unusual.of_response and not unusual.fit.model.generalised
    if len(unusual.tails) or (linear and paragraphs):
        paragraphs.append(_tails(unusual))
    plain = "No value is gross, no cluster stands apart, and no residual is far out."
    if not unusual.of_response:
        plain = "No predictor has a gross value."
    return Section(
        "Unusual rows and clusters",
        "flag" if unusual.is_gross else "small" if paragraphs else "clear",
        "unusual-rows-and-clusters",
        paragraphs or [plain],
        [_farthest(unusual)] if len(unusual.tails) else [],
        quantile_pictures(unusual.clean, unusual.layout.settings.seed),
        leaving_out(unusual),
    )


def record(unusual: Unusual) -> dict[str, Any]:
    return {
        "rows": unusual.rows,
        "clusters": unusual.clusters,
        "gross": unusual.is_gross,
        "values": list(map(asdict, unusual.values)),
        "tails": unusual.tails.tolist(),
    }


def text(unusual: Unusual) -> str:
    return str(section(unusual))
