"""One study in many layouts gives one fit, or a question whose answer leads to it."""

import os
from functools import cache

import pytest
from layouts import ARMS, VISITS, Layout, study

import rfspeccheck as rf
from rfspeccheck.study.wide import guess_reshape

SEEDS = range(int(os.environ.get("LAYOUTS", "50")))


def result(data, y, visit, cluster, control):
    """The order of the visits changes each of these, and so does who is who."""
    model = f"{y} ~ arm * factor({visit}) + sex + ar1h({visit} | {cluster})"
    fit = rf.fit_lmm(model, data, reference={"arm": control})
    differences = [effect.estimate for effect in fit.compare("arm", by=visit).values()]
    return [fit.loglik, fit.n_obs, *differences, *fit.visit_covariance.sd]


@cache
def truth():
    return result(study().astype({"arm": str}), "y", "visit", "id", "0")


def as_the_page_would(source, options):
    table = (rf.read_table if isinstance(source, bytes) else rf.as_table)(source, **options)
    if reshape := guess_reshape(table):
        (y,), long = reshape["columns"], rf.wide_to_long(table, **reshape)
        return result(long, y, reshape["time"], reshape["id"] or "id", ARMS[0])
    return result(table, "y", "visit", ":".join(rf.suggest(table).study.cluster), ARMS[0])


def answer(layout, error):
    """What the owner would say. Only a layout that leaves something open may be asked about."""
    options = error.details["fixes"][0]["options"]
    if "levels" in options:
        assert layout.visits in ("stages", "words") and not layout.coded
        assert layout.rows in ("shuffled", "alphabetical")
        return {"levels": {"visit": VISITS[layout.visits]}}
    assert layout.gap == "refused" and list(options) == ["missing"]
    return {"missing": [-1]}


@pytest.mark.parametrize("seed", SEEDS)
def test_every_layout_gives_the_same_fit(seed, tmp_path):
    layout = Layout.drawn(seed)
    source, options = layout.written(tmp_path), layout.options
    for _ in range(3):
        try:
            found = as_the_page_would(source, options)
            break
        except rf.InputError as error:
            assert "fixes" in error.details, (layout, error)
            options = options | answer(layout, error)
    else:
        pytest.fail(f"The answers do not settle {layout}.")
    assert found == pytest.approx(truth(), rel=1e-4), layout
