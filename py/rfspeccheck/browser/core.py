"""The operations behind `engine.check` and the live panel."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Any

import numpy as np

from rfspeccheck.analysis import Settings, analyse
from rfspeccheck.browser.upload import Upload
from rfspeccheck.errors import InputError, did_you_mean
from rfspeccheck.steps import Progress, Steps
from rfspeccheck.study import FORMULA, PREDICTORS, simulate
from rfspeccheck.table import Table, read_table

PICTURED_CLUSTERS, PICTURED_VISITS = 50, 200


def settings_from(given: Mapping[str, Any]) -> Settings:
    """Settings from JSON, where null asks for the default."""
    known = [field.name for field in fields(Settings)]
    for name in given.keys() - known:
        raise InputError(f"There is no setting named '{name}'.{did_you_mean(name, known)}")
    return Settings(**{name: value for name, value in given.items() if value is not None})


def check(**request: Any) -> Steps[dict[str, Any]]:
    table, settings = yield from _inputs(**request)
    return (yield from analyse(table, settings)).to_dict()


def _inputs(
    data: Upload | None = None,
    read: Mapping[str, Any] | None = None,
    simulation: Mapping[str, Any] | None = None,
    **given: Any,
) -> Steps[tuple[Table, Settings]]:
    if data is not None:
        if not isinstance(given.get("formula"), str):
            raise InputError("A formula is needed, such as 'y ~ time + (1 | id)'.")
        settings = settings_from(given)
        yield Progress("fit")
        return read_table(data.data, **(read or {})), settings
    table = simulate(**(simulation or {}))
    yield Progress("simulate", 1, 1, {"formula": FORMULA, "picture": _picture(table)})
    return table, settings_from({"formula": FORMULA, "predictors": PREDICTORS, **given})


def _picture(simulated: Table) -> dict[str, Any]:
    rows = np.column_stack([simulated["time"], simulated["y"]])
    clusters = rows.reshape(int(simulated["cluster"].max()), -1, 2)
    every = -(-clusters.shape[1] // PICTURED_VISITS)
    return {
        "title": "The simulated response over time",
        "x_label": "time",
        "y_label": "y",
        "points": [],
        "lines": clusters[:PICTURED_CLUSTERS, ::every].tolist(),
        "curve": [],
        "reference": None,
    }


OPERATIONS = {"check": check}
