import math
import tracemalloc

import numpy as np
import pytest
from reference import check_inference, load_cases
from test_fit import panel

import rfspeccheck as rf
from rfspeccheck.arrays import Groups
from rfspeccheck.effects import leverage


@pytest.mark.parametrize("index", range(10))
def test_agrees_with_lmertest_clubsandwich_and_emmeans(shared, index):
    check_inference(shared / "reference", load_cases(shared / "reference", "inference")[index])


@pytest.mark.parametrize("index", range(7))
def test_agrees_with_mmrm(shared, index):
    check_inference(shared / "reference", load_cases(shared / "reference", "repeated")[index])


def dense(fit):
    """X, y and V written out."""
    design, system = fit.design, fit.state.system
    root = system.products.whitener.colour(np.eye(fit.n_obs))
    v = root.T @ root
    for grouping, own in zip(design.groupings, system.roots, strict=True):
        z, codes = own.T @ grouping.z, grouping.groups.codes
        v += z.T @ z * (codes[:, None] == codes)
    return design.fixed.basis.T @ design.fixed.triangle, design.y, v


def matrix_power(matrix, power):
    values, vectors = np.linalg.eigh(matrix)
    return vectors * values**power @ vectors.T


def textbook_cr2(fit, codes, exact):
    """Each coefficient's standard error and df, from matrices of all the rows."""
    x, y, v = dense(fit)
    w = np.linalg.inv(v)
    bread = np.linalg.inv(x.T @ w @ x)
    residual = np.eye(len(y)) - x @ bread @ x.T @ w
    maps = []
    for own in codes == np.unique(codes)[:, None]:
        block = np.ix_(own, own)
        half = matrix_power(v[block], 0.5)
        side = half if exact else np.linalg.inv(half)
        adjust = half @ matrix_power(side @ (residual @ v)[block] @ side, -0.5) @ side
        maps.append(bread @ x[own].T @ w[block] @ adjust @ residual[own])
    each = np.transpose(maps, (1, 0, 2))
    moments = each @ v @ each.mT
    df = np.trace(moments, axis1=1, axis2=2) ** 2 / (moments**2).sum(axis=(1, 2))
    return np.linalg.norm(each @ y, axis=1), df


STRUCTURES = [
    {"formula": "y ~ x + visit + (x | cluster)"},
    {"formula": "y ~ x + visit + (1 | site/cluster)"},
    {"formula": "y ~ x + (1 | cluster)", "correlation": "ar1(visit)", "variance": "exp(x)"},
    {"formula": "y ~ x + (1 | site/cluster)", "correlation": "car1(x | site)"},
    {"formula": "y ~ x + visit", "correlation": "csh(visit | cluster)"},
    {"formula": "y ~ x + (1 | site)", "correlation": "toep(visit | cluster)"},
]


@pytest.mark.parametrize("model", STRUCTURES, ids=str)
@pytest.mark.parametrize("form", ["exact", "whitened", "series"])
def test_cr2_and_leaving_out_match_the_dense_formulas(monkeypatch, model, form):
    if form != "exact":
        monkeypatch.setattr(leverage.Leverage, "_affordable", lambda _, wanted: wanted & False)
    if form == "series":
        monkeypatch.setattr(leverage, "_SLIGHT", 10)
    rng = np.random.default_rng(0)
    keep = rng.permutation(126)[:110]
    data = {name: values[keep] for name, values in panel(3).items()}
    fit, tolerance = rf.fit_lmm(data=data, **model), 0.03 if form == "series" else 1e-6
    x, y, v = dense(fit)
    for robust, clusters in ((True, fit.design.outermost.groups), (Groups.of(data["site"]),) * 2):
        se, df = textbook_cr2(fit, clusters.codes, form == "exact")
        effects = fit.effects(robust).values()
        np.testing.assert_allclose([e.se for e in effects], se, rtol=tolerance)
        np.testing.assert_allclose([e.df for e in effects], df, rtol=tolerance)
        for cluster, ours in enumerate(fit.without_each_cluster(clusters=clusters)):
            rest = clusters.codes != cluster
            weighted = np.linalg.solve(v[np.ix_(rest, rest)], x[rest]).T
            refit = np.linalg.solve(weighted @ x[rest], weighted @ y[rest])
            assert (np.abs(ours - refit) < 3 * tolerance * se).all()


def test_the_df_with_random_effects_and_error_structures_match_the_dense_formula():
    """No R package gives these, so the deviance is written out in its natural parameters."""
    data = panel(3)
    fit = rf.fit_lmm("y ~ x + visit + (1 | cluster) + ar1(visit) + varExp(x)", data)
    x, y, _ = dense(fit)
    same = data["cluster"][:, None] == data["cluster"]
    lags = np.abs(data["visit"][:, None] - data["visit"])

    def at(parameters):
        tau, sigma, phi, delta = parameters
        sd = sigma * np.exp(delta * data["x"])
        w = np.linalg.inv(same * (tau**2 + np.outer(sd, sd) * phi**lags))
        vcov = np.linalg.inv(x.T @ w @ x)
        r = y - x @ vcov @ x.T @ w @ y
        return r @ w @ r - np.linalg.slogdet(w)[1] - np.linalg.slogdet(vcov)[1], vcov.diagonal()

    def slopes(f, point):
        return np.array([f(point + h) - f(point - h) for h in np.eye(4) * 1e-4]) / 2e-4

    best = np.array([fit.random[0].sd[0], fit.sigma, fit.phi, fit.variance_parameters["expon"]])
    hessian = slopes(lambda point: slopes(lambda p: at(p)[0], point), best)
    g = slopes(lambda p: at(p)[1], best)
    df = at(best)[1] ** 2 / (g * np.linalg.solve(hessian, g)).sum(axis=0)
    assert not fit.singular
    np.testing.assert_allclose([e.df for e in fit.effects().values()], df, rtol=2e-3)


def test_a_joint_test_of_one_contrast_is_its_t_test():
    fit = rf.fit_lmm("y ~ x + visit + (1 | cluster)", panel(0), correlation="ar1(visit)")
    np.testing.assert_allclose(np.sqrt(fit.vcov.diagonal()), list(fit.se.values()))
    for robust in (False, True):
        effect, test = fit.contrast([0, 1, -2], robust), fit.joint([[0, 1, -2], [0, 2, -4]], robust)
        assert (test.df1, test.df2) == (1, pytest.approx(effect.df))
        assert test.pvalue == pytest.approx(effect.pvalue)


def test_an_arm_of_one_cluster_gets_no_robust_interval():
    data = panel(0)
    fit = rf.fit_lmm("y ~ x + arm + (1 | cluster)", {**data, "arm": 1.0 * (data["cluster"] == 4)})
    effects, without = fit.effects(robust=True), fit.without_each_cluster()
    assert effects["arm"].df == 0 and math.isnan(effects["arm"].pvalue)
    assert effects["x"].df > 5
    assert np.argwhere(np.isnan(without)).tolist() == [[4, 2]]


def test_a_singular_fit_has_the_degrees_of_freedom_of_least_squares():
    data = panel(0)
    data["y"] = Groups.of(data["cluster"]).centre(data["y"])
    fit = rf.fit_lmm("y ~ x + (1 | cluster)", data)
    assert fit.singular
    assert [effect.df for effect in fit.effects().values()] == pytest.approx([124, 124])


def test_what_cannot_be_asked_is_named():
    data = panel(0)
    crossed = rf.fit_lmm("y ~ x + factor(site) + (1 | cluster) + (1 | item)", data)
    nested = rf.fit_lmm("y ~ x + (1 | cluster)", data)
    assert nested.can_be_robust and not crossed.can_be_robust
    for ask, message in [
        (lambda: crossed.effects(robust=True), "are crossed"),
        (lambda: nested.effects(robust=Groups.of(data["item"])), "must lie inside"),
        (lambda: nested.contrast([1]), "needs 2 numbers"),
        (lambda: crossed.compare("sight"), "Did you mean 'site'"),
        (lambda: crossed.compare("site", by="x"), "126 values"),
        (lambda: crossed.compare("site", by="factor(site)"), "same column"),
    ]:
        with pytest.raises(rf.InputError, match=message):
            ask()


@pytest.mark.parametrize("correlation", [None, "ar1(visit)"])
def test_memory_follows_the_rows_in_huge_clusters(correlation):
    data = rf.simulate("ar1", clusters=3, size=5000, effect=0.5)
    fit = rf.fit_lmm("y ~ time + (1 | cluster)", data, correlation=correlation)
    tracemalloc.start()
    fitted, robust = fit.effects(), fit.effects(robust=True)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert robust["time"].df == pytest.approx(2, abs=0.05) and fitted["time"].df > 1000
    assert peak < 15_000 * 1000
