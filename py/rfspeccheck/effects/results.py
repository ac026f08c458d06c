"""What can be asked of any fit that can test a linear combination of its fixed effects."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Floats, Groups
from ..distributions import f_tail, t_quantile, t_tail
from ..errors import InputError
from ..model.design import Design
from .cells import Cells
from .means import comparisons

Robust = bool | Groups  # True is by the outermost factor. Groups are by that partition of the rows.


@dataclass(frozen=True)
class Effect:
    """An estimate with its two-sided p-value and 95% interval.

    Where the clusters say nothing of its uncertainty, `df` is 0 and the rest is NaN.
    """

    estimate: float
    se: float
    df: float
    pvalue: float
    lower: float
    upper: float

    @classmethod
    def of(cls, estimate: float, se: float, df: float) -> "Effect":
        """By the t distribution, or by the normal if `df` is infinite."""
        estimate, se, df = float(estimate), float(se), float(df)
        if not (df > 0 and se > 0):
            return cls(estimate, math.nan, 0.0, math.nan, math.nan, math.nan)
        reach = se * t_quantile(0.975, df)
        pvalue = 2 * t_tail(abs(estimate) / se, df)
        return cls(estimate, se, df, pvalue, estimate - reach, estimate + reach)


@dataclass(frozen=True)
class FTest:
    """A test that several effects are all zero. With too few clusters, `df2` is 0 and `f` NaN."""

    f: float
    df1: int
    df2: float
    pvalue: float

    @classmethod
    def of(cls, f: float, df1: int, df2: float) -> "FTest":
        if not (df2 > 0 and f >= 0):
            return cls(math.nan, df1, 0.0, math.nan)
        return cls(float(f), df1, float(df2), f_tail(float(f), df1, float(df2)))


class Inference(ABC):
    """A fit supplies `_test_one` and `_test_several`. Weights are in the order of `fixed`."""

    design: Design

    @abstractmethod
    def _test_one(self, weights: Floats, robust: Robust) -> Effect: ...

    @abstractmethod
    def _test_several(self, weights: Floats, robust: Robust) -> FTest: ...

    def _checked(self, weights: Floats | Sequence[float] | Sequence[Floats], ndim: int) -> Floats:
        array, count = np.array(weights, dtype=float, ndmin=ndim), len(self.design.fixed.names)
        if array.shape[ndim - 1 :] != (count,) or not np.isfinite(array).all() or not array.any():
            raise InputError(
                f"A contrast needs {count} numbers, not all zero: one for each fixed effect, "
                "in the order of fit.fixed."
            )
        return array

    def contrast(self, vector: Floats | Sequence[float], robust: Robust = False) -> Effect:
        """The weighted sum of the fixed effects."""
        return self._test_one(self._checked(vector, 1), robust)

    def joint(self, matrix: Floats | Sequence[Floats], robust: Robust = False) -> FTest:
        """The test that the weighted sum of every row is zero."""
        return self._test_several(self._checked(matrix, 2), robust)

    @cached_property
    def _cells(self) -> Cells:
        return Cells(self.design)

    @cached_property
    def _type_three(self) -> dict[str, Floats]:
        return self._cells.type_three()

    def term_contrasts(self) -> dict[str, Floats]:
        """Each term's type III hypothesis, which is the same whatever the factors' coding."""
        return {term: rows.copy() for term, rows in self._type_three.items()}

    def comparisons(self, factor: str, by: str | None = None) -> dict[str, Floats]:
        """The contrast of each level's marginal mean less the first's, at each level of `by`."""
        return comparisons(self._cells, factor, by)

    def effects(self, robust: Robust = False) -> dict[str, Effect]:
        """Each coefficient's test and interval."""
        names = self.design.fixed.names
        units = zip(names, np.eye(len(names)), strict=True)
        return {name: self.contrast(unit, robust) for name, unit in units}

    def anova(self, robust: Robust = False) -> dict[str, FTest]:
        """Each term's type III F test."""
        return {term: self.joint(rows, robust) for term, rows in self.term_contrasts().items()}

    def compare(
        self, factor: str, by: str | None = None, robust: Robust = False
    ) -> dict[str, Effect]:
        """Each level's marginal mean less the first's, at each level of `by`."""
        vectors = self.comparisons(factor, by)
        return {label: self.contrast(vector, robust) for label, vector in vectors.items()}
