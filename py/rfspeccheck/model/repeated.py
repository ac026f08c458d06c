"""Errors with one covariance matrix over the visits, of which each cluster sees a part."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Groups, Ints
from ..errors import InputError
from ..formula import Frame, label, spell
from ..text import listing
from .covariances import FORMS, slopes_of
from .grouping import Grouping
from .spec import Correlation
from .structure import refuse_ties
from .visits import visit_levels
from .whitening import Blocks, Series

MAX_VISITS = 30


@dataclass(frozen=True)
class VisitCovariance:
    """The errors' standard deviation at each visit, and their correlations."""

    visits: list[str]
    sd: list[float]
    corr: list[list[float]]


class VisitStructure:
    """Clusters that attended the same visits share a pattern. `attended` is (patterns, visits)."""

    def __init__(self, spec: Correlation, frame: Frame, cluster: Grouping) -> None:
        self.spec, self.form, self.clusters = spec, FORMS[spec.kind], cluster.groups
        levels = visit_levels(frame, spec.time, self.form.ordered)
        self.labels, self.visits, self.count = levels.labels, levels.groups, levels.groups.count
        if self.count > MAX_VISITS:
            raise InputError(
                f"{label(spec.time)} has {self.count:,} different values, and {spec.kind}() can "
                f"take {MAX_VISITS} visits. Name the planned visit and not the exact time, or use "
                f"random slopes or car1({spell(spec.time)})."
            )
        time = self.visits.codes.astype(float)
        series = Series.of(cluster.groups, time)
        refuse_ties(spec, frame, cluster, series, time)
        self.size = self.form.count(self.count) + self.form.own_sds * (self.count - 1)
        self.patterns = Groups.of(cluster.groups.sum(2**time))
        self.attended = self.spread_out(np.ones(len(time)))[self.patterns.first] > 0
        self.together = (self.attended.T * self.patterns.sizes) @ self.attended
        self._batches = list(self._by_size(series))

    def _by_size(self, series: Series) -> Iterator[tuple[Ints, Ints, Ints]]:
        """Clusters of one size: their rows, each pattern's visits, and each cluster's pattern."""
        clusters = self.clusters
        for size in np.unique(clusters.sizes).tolist():
            members = np.flatnonzero(clusters.sizes == size)
            rows = series.order[clusters.starts[members, None] + np.arange(size)]
            patterns = Groups.of(self.patterns.codes[members])
            yield rows, self.visits.codes[rows[patterns.first]], patterns.codes

    def spread_out(self, values: Floats) -> Floats:
        """From (rows, ...) to (clusters, visits, ...), with 0 at a missed visit."""
        wide = np.zeros((self.clusters.count, self.count, *values.shape[1:]))
        wide[self.clusters.codes, self.visits.codes] = values
        return wide

    def matrix(self, parameters: Floats) -> Floats:
        return self.form.matrix(parameters, self.count)

    def mixing(self, parameters: Floats) -> Blocks:
        matrix = self.matrix(parameters)
        batches = []
        for rows, visits, patterns in self._batches:
            roots = np.linalg.cholesky(matrix[visits[..., None], visits[:, None]])
            batches.append((rows, np.asarray(roots, dtype=float), patterns))
        return Blocks(batches)

    def start(self, residuals: Floats) -> Floats:
        """From the correlations of each pair of visits, made positive definite."""
        wide = self.spread_out(residuals)
        products, squares = wide.T @ wide, (wide**2).T @ self.spread_out(np.ones_like(residuals))
        correlations = products / np.sqrt(squares * squares.T + 1e-300)
        np.fill_diagonal(correlations, 1)
        values, vectors = np.linalg.eigh(correlations)
        sd = np.sqrt(self.visits.mean(residuals**2) + 1e-4 * np.mean(residuals**2))
        return self.form.near((vectors * values.clip(0.02)) @ vectors.T * np.outer(sd, sd))

    def estimate(self, parameters: Floats, sigma: float) -> VisitCovariance:
        matrix = self.matrix(parameters)
        sd = np.sqrt(matrix.diagonal())
        corr = matrix / np.outer(sd, sd)
        np.fill_diagonal(corr, 1)
        return VisitCovariance(list(self.labels), (sigma * sd).tolist(), corr.tolist())

    def by_visit(self, columns: Floats) -> Floats:
        """Each visit's value, for those of these columns that depend on the visit alone."""
        means = self.visits.mean(columns)
        rest = np.abs(columns - self.visits.expand(means)).max(axis=1, initial=0)
        own: Floats = means[rest <= 1e-9 * np.abs(means).max(axis=1, initial=0)]
        return own

    def absorbs(self, additions: list[Floats]) -> bool:
        """Whether some mix of these changes to the covariance is one that the form can make.

        Each addition is to the log of the visits' SDs if it is a vector, else to the matrix.
        """
        point = 0.3 + 0.2 * np.cos(np.arange(self.size))  # Any point with no special symmetry.
        matrix, seen = self.matrix(point), self.together > 0
        own = [matrix, *slopes_of(self.matrix, point)]
        more = [matrix * (a + a[:, None]) if a.ndim == 1 else a for a in additions]

        def rank(changes: list[Floats]) -> int:
            return int(np.linalg.matrix_rank(np.array(changes)[:, seen], rtol=1e-8))

        return bool(more) and (self.form.saturated or rank(own + more) < rank(own) + rank(more))

    def check_identified(self, cluster: Grouping, spread: Floats | None, y: Floats) -> None:
        """Refuse what the form already holds. `spread` has the variance function's columns."""
        name, effects = f"{self.spec.kind}()", list[Floats]()
        for block in cluster.blocks:
            z = self.by_visit(cluster.z[block.span])
            effects += [np.outer(a, b) + np.outer(b, a) for i, a in enumerate(z) for b in z[i:]]
        if self.absorbs(effects):
            raise InputError(
                f"{name} already holds the covariance that the random effects of {cluster.name} "
                "would add, so the two cannot be told apart. Remove those random effects, and "
                f"write {self.spec.kind}({spell(self.spec.time)} | {cluster.name})."
            )
        if spread is not None and self.absorbs(list(self.by_visit(spread))):
            raise InputError(
                f"{name} already gives each visit its own variance. Remove the variance function."
            )
        varies = self.visits.sum(np.abs(y - self.visits.expand(y[self.visits.first]))) > 0
        if self.form.own_sds and not varies.all():
            visit = int(np.argmin(varies))
            fault = "has one row" if self.visits.sizes[visit] == 1 else "has a constant response"
            raise InputError(
                f"Visit {self.labels[visit]} of {label(self.spec.time)} {fault}, so {name} cannot "
                "estimate its variance. Leave it out, as is usual for the baseline of a change "
                f"from baseline: the cluster to leave out is "
                f"{label(self.spec.time)}={self.labels[visit]}."
            )

    def notes(self) -> list[str]:
        apart = np.argwhere(np.triu(self.together == 0)).tolist()
        if not (self.form.saturated and apart):
            return []
        pairs = listing(f"{self.labels[a]} with {self.labels[b]}" for a, b in apart[:3])
        return [
            f"Some visits never occur in one cluster, such as {pairs}. The data says nothing of "
            "their correlation, and the fixed effects do not depend on it."
        ]
