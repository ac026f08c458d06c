import warnings

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf

import rfspeccheck as rf
from rfspeccheck.fit.adopted.adopt import adopt

QUICK = {"B": 40, "trees": 300}
pytestmark = pytest.mark.filterwarnings(
    "ignore::statsmodels.tools.sm_exceptions.ConvergenceWarning"
)


@pytest.fixture
def frame():
    """Shuffled rows, gaps in two columns, and a text index that repeats."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(dict(rf.simulate(sigma=2))).sample(frac=1, random_state=0)
    frame["y"] += 20 + 0.4 * rng.normal(size=21)[frame["cluster"].astype(int)] * frame["time"]
    frame["arm"] = pd.Categorical(np.where(frame["cluster"] % 2, "drug", "placebo"))
    frame["side"] = np.where(frame["visit"] % 2, "left", "right")
    frame.index = [f"r{i % 7}" for i in range(200)]
    frame.iloc[[3, 50, 51], 0] = frame.iloc[[8, 120], 1] = np.nan
    return frame


def assert_same_residuals(result, data, rows):
    fit = adopt(result, data)
    assert fit.rows.tolist() == sorted(rows)
    expected = np.asarray(result.resid)[np.argsort(rows)]
    np.testing.assert_allclose(fit.residuals(), expected, atol=1e-5 * fit.sigma)
    assert fit.loglik == pytest.approx(result.llf, abs=1e-5)
    return fit


def complete(frame):
    return np.flatnonzero(frame[["y", "time"]].notna().all(axis=1))


def test_statsmodels_and_our_fit_give_one_verdict(frame):
    before = frame.copy(deep=True)
    theirs = smf.mixedlm("y ~ time + arm", frame, groups="cluster", missing="drop").fit()
    ours = rf.fit_lmm("y ~ time + arm + (1 | cluster)", frame)
    assert assert_same_residuals(theirs, frame, complete(frame)).formula == ours.formula
    a, b = (rf.spec_check(fit, frame, **QUICK) for fit in (theirs, ours))
    assert a.flagged is b.flagged is True
    assert a.observed == pytest.approx(b.observed, abs=0.02)
    kinds = [[f.kind for f in rf.screen(fit, frame).findings] for fit in (theirs, ours)]
    assert kinds[0] == kinds[1] != []
    pd.testing.assert_frame_equal(frame, before)


@pytest.mark.parametrize(
    ("formula", "options", "ours"),
    [
        (
            "np.log(y) ~ time * C(arm) + I(time**2)",
            {"re_formula": "~time"},
            "log(y) ~ time + factor(arm) + I(time^2) + time:factor(arm) + (time | cluster)",
        ),
        (
            "y ~ time",
            {"re_formula": "1", "vc_formula": {"side": "0 + C(side)"}},
            "y ~ time + (1 | cluster) + (1 | side:cluster)",
        ),
        (
            "y ~ time",
            {"re_formula": "1", "vc_formula": {"t": "0 + time"}},
            "y ~ time + (1 | cluster) + (0 + time | cluster)",
        ),
        ("y ~ center(time)", {}, "y ~ `center(time)` + (1 | cluster)"),
    ],
)
def test_formula_fits_are_translated(frame, formula, options, ours):
    used = frame.dropna().reset_index(drop=True)  # statsmodels' components need a unique index.
    result = smf.mixedlm(formula, used, groups="cluster", **options).fit(method="powell")
    assert assert_same_residuals(result, frame, complete(frame)).formula == ours


@pytest.mark.parametrize("as_numpy", [False, True])
def test_array_fits_are_matched_by_their_values(frame, as_numpy):
    used = frame.dropna()
    exog = sm.add_constant(used[["time"]].assign(drug=1.0 * (used["arm"] == "drug")))
    arrays = [part.to_numpy() if as_numpy else part for part in (used["y"], exog, used["cluster"])]
    result = sm.MixedLM(*arrays).fit()
    assert_same_residuals(result, frame, complete(frame))
    assert rf.repair(result, frame, B=40, trees=20, max_steps=1).steps[0].kind == "shape"


def test_a_unique_index_finds_a_reordered_subset(frame):
    frame = frame.dropna().reset_index(drop=True)
    used = frame[frame["visit"] > 2].sort_values("time")
    result = smf.mixedlm("y ~ time", used, groups="cluster").fit()
    assert_same_residuals(result, frame, used.index.to_numpy())


def test_rows_that_cannot_be_matched_are_refused(frame):
    result = smf.mixedlm("y ~ time", frame, groups="cluster", missing="drop").fit()
    for other in (
        frame.sort_values("time"),
        frame.assign(y=frame["y"] + 1),
        frame.assign(time=frame["time"] * 2),
        frame.iloc[5:],
    ):
        with pytest.raises(rf.InputError, match="cannot be matched with certainty"):
            rf.spec_check(result, other)


def test_tied_responses_are_not_mistaken_for_a_match(frame):
    frame = frame.dropna().assign(y=lambda f: (f["y"] / 10).round()).sort_values("y")
    result = sm.MixedLM(
        frame["y"].to_numpy(),
        sm.add_constant(frame["time"].to_numpy()),
        frame["cluster"].to_numpy(),
    ).fit()
    with pytest.raises(rf.InputError, match="cannot be matched with certainty"):
        rf.spec_check(result, frame.sort_values(["y", "time"]))


def test_an_unconverged_fit_is_refused(frame):
    model = smf.mixedlm("y ~ time", frame.dropna(), groups="cluster", re_formula="~time")
    with warnings.catch_warnings(action="ignore"):
        result = model.fit(method="cg", maxiter=1)
    with pytest.raises(rf.InputError, match="did not converge"):
        rf.spec_check(result, frame)


def test_other_models_are_refused(frame):
    with pytest.raises(rf.InputError, match="residual_check"):
        rf.spec_check(smf.ols("y ~ time", frame).fit(), frame)


def test_a_second_column_of_ids_neither_replaces_the_models_nor_is_refused(frame):
    frame = frame.dropna().assign(name=lambda f: "child " + (f["cluster"] * 8 % 21).astype(str))
    result = smf.mixedlm("y ~ time", frame, groups="cluster").fit()
    assert rf.spec_check(result, frame, B=40, trees=5, cluster="name").predictors == [
        "time",
        "cluster",
    ]


def test_a_penalised_fit_is_refused(frame):
    frame = frame.dropna()
    x = sm.add_constant(frame["time"].to_numpy())
    model = sm.MixedLM(frame["y"].to_numpy(), x, frame["cluster"].to_numpy())
    with warnings.catch_warnings(action="ignore"):
        result = model.fit_regularized(alpha=30.0)
    with pytest.raises(rf.InputError, match="penalised"):
        rf.spec_check(result, frame)
