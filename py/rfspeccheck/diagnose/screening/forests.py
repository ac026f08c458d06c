"""Shallow forests, which look for forms that no listed statistic describes."""

import math
from weakref import WeakKeyDictionary

import numpy as np

from ...arrays import Floats, Groups
from ...forest import Grower
from ...layout.predictors import Predictor
from ...model.whitening import Series
from ...steps import Progress, Steps
from .null import Null

_TREES = 16
_EXPLAINING_TREES = 200
_MAX_ROWS, _CELLS = 2048, 512
_BLUR = 0.1  # The share of a predictor's variance, in ranks, that may be lost inside cells.
_STREAM = 3  # After the published rule's.
_NAMED_SHARE = 0.25  # Of the top importance, for a variable to be named.
_KNOWN_CELLS = WeakKeyDictionary[Null, Groups | None]()  # Two checks have a forest.


def _cells(x: Floats) -> Groups | None:
    """Rows with like predictors, found by halving each cell along the one that varies most.

    None if there are too many predictors for `_CELLS` cells to resolve them all.
    """
    ranks = np.array([(g := Groups.of(row)).expand(g.starts + g.sizes / 2) for row in x])
    ranks /= ranks.std(axis=1, keepdims=True)
    cells = Groups(np.zeros(x.shape[1], dtype=np.intp))
    while cells.count < _CELLS:
        widest = cells.sum(cells.centre(ranks) ** 2).argmax(axis=0)[cells.codes]
        position = Series.of(cells, ranks[widest, np.arange(x.shape[1])]).position
        cells = Groups(2 * cells.codes + (2 * position >= cells.sizes[cells.codes]))
    return cells if cells.centre(ranks).var(axis=1).max() < _BLUR else None


class ShallowForest:
    """It never sees the cluster ids, and its leaves are large, so it fits little noise.

    On many rows its work is bounded: it is grown on the means of cells of like rows, which keep
    every row's evidence, or failing that on a sample of the rows.
    """

    def __init__(self, null: Null) -> None:
        self._null, self._order = null, null.layout.order
        self._predictors = null.layout.predictors
        self._x = np.array([predictor.values[self._order] for predictor in self._predictors])
        if null not in _KNOWN_CELLS:
            _KNOWN_CELLS[null] = _cells(self._x) if len(self._order) > _MAX_ROWS else None
        self._cells = _KNOWN_CELLS[null]

    def _grower(self, trees: int, rows: int) -> Grower:
        node = max(10, min(rows // 5, round(4 * math.sqrt(rows))))
        return Grower(trees, mtry=max(2, math.isqrt(2 * len(self._x))), min_split=node)

    def _reduced(self, values: Floats) -> Floats:
        """Of values in the sample's order."""
        if self._cells:
            return self._cells.mean(values)
        rows = values.shape[1]
        return values[:, np.linspace(0, rows - 1, min(rows, _MAX_ROWS)).round().astype(np.intp)]

    def scores(self, responses: Floats, progress: Progress) -> Steps[Floats]:
        """Out-of-bag R² for each draw, as a column."""
        x, ys = self._reduced(self._x), self._reduced(responses[:, self._order])
        grower = self._grower(_TREES, x.shape[1])
        r2 = yield from grower.scores(x, ys, (self._null.seed, _STREAM), progress)
        return np.nan_to_num(r2)[:, None]

    def explain(self, response: Floats) -> Steps[tuple[tuple[Predictor, ...], Floats]]:
        """The one or two predictors that matter most, and the out-of-bag predictions."""
        seed, y = (self._null.seed, _STREAM), response[self._order]
        trees = max(_TREES * 2, min(_EXPLAINING_TREES, _EXPLAINING_TREES * _MAX_ROWS // len(y)))
        forest = yield from self._grower(trees, len(y)).explain(
            self._x, y, seed, Progress("screen")
        )
        first, *rest = np.argsort(-forest.importance)[:2]
        named = [
            first,
            *(i for i in rest if forest.importance[i] > _NAMED_SHARE * forest.importance[first]),
        ]
        predictions = np.empty(len(y))
        predictions[self._order] = np.nan_to_num(forest.predictions, nan=y.mean())
        return tuple(self._predictors[i] for i in named), predictions
