"""A simulation study’s rates."""

from dataclasses import asdict
from typing import Any

from ..diagnose.screening.procedure import VERSION
from ..simulation.published import CREDIT
from ..simulation.results import StudyResult
from ..text import columns, listing, paragraph


def _screens(study: StudyResult) -> list[str]:
    if study.screens.keys() <= {VERSION}:
        return []
    shares = (f"version {version} judged {count:,}" for version, count in study.screens.items())
    return [
        f"This release runs version {VERSION} of the screen. Of these replicates, "
        f"{listing(shares)}. The published rule is the same in every version."
    ]


def record(study: StudyResult) -> dict[str, Any]:
    return {
        **study.plan.to_dict(),
        "cells": [cell.to_dict() for cell in study.cells],
        "done": len(study.verdicts),
        "total": study.plan.total,
        "screens": {str(version): count for version, count in study.screens.items()},
        "credit": " ".join([CREDIT, *_screens(study)]),
    }


def text(study: StudyResult) -> str:
    cells, settings = study.cells, study.plan.settings
    header = [
        "study",
        "clusters",
        "size",
        "sigma",
        "effect",
        "published",
        "rule",
        "screen",
        "failed",
    ]
    rows = [
        [
            c.cell.study,
            *(f"{value:g}" for value in list(asdict(c.cell).values())[1:]),
            "" if c.published is None else f"{c.published:.2f}",
            *map(str, (c.tally.rule, c.tally.screen, c.tally.failed)),
        ]
        for c in cells
    ]
    causes = dict.fromkeys(cause for c in cells for cause in c.tally.failures)
    notes = [
        f"{len(study.verdicts):,} of {study.plan.total:,} replicates; B = {settings.B}, "
        f"{settings.trees} trees, seed {settings.seed}. Rates have 95% intervals and leave out "
        f"failed replicates. {CREDIT}",
        *_screens(study),
        *(f"Some replicates failed: {cause}" for cause in causes),
    ]
    return "\n\n".join([columns([header, *rows], "<" + ">" * 8), *map(paragraph, notes)])
