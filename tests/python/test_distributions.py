import math

import numpy as np
import pytest
from scipy import stats

from rfspeccheck import distributions as ours

DF = [0.4, 1, 2.5, 17, 300.5, 60_000]
X = [0, 1e-9, 0.3, 1, 1.96, 7, 30, 400, math.inf]
P = [1e-6, 0.025, 0.5, 0.8, 0.975, 1 - 1e-7]


def same(function, answer, points, *df):
    np.testing.assert_allclose(
        [function(x, *df) for x in points], answer(points, *df), rtol=1e-7, atol=1e-290
    )


def test_normal():
    same(ours.normal_tail, stats.norm.sf, [-2, *X])
    same(ours.normal_quantile, stats.norm.ppf, [0, *P, 1])
    np.testing.assert_allclose(ours.normal_quantiles(np.array([P])), stats.norm.ppf([P]))


@pytest.mark.parametrize("df", DF)
def test_t_f_and_chi_squared(df):
    same(ours.t_tail, stats.t.sf, [-2, *X], df)
    same(ours.t_quantile, stats.t.ppf, [p for p in P if p != 0.5], df)
    assert ours.t_quantile(0.5, df) == 0
    same(ours.chi2_tail, stats.chi2.sf, [df, *X], df)
    for df1 in (1, 3, 40):
        same(ours.f_tail, stats.f.sf, X[:-2], df1, df)


def test_infinite_degrees_of_freedom_give_the_normal():
    assert ours.t_tail(2.5, math.inf) == pytest.approx(stats.norm.sf(2.5))
    assert ours.t_quantile(0.975, math.inf) == pytest.approx(1.959964)
    assert ours.f_tail(2, 3, math.inf) == pytest.approx(stats.chi2.sf(6, 3))
    assert math.isnan(ours.t_tail(math.nan, 5))
