"""What further fixed effects could do to an estimate, found with no refit.

An estimate is a weighted sum of the responses. A missing term can bias it only as far as those
weights follow the term, and that is just how far adding the term would raise its variance. In a
balanced, randomised design hardly any term does.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from .. import cutoffs
from ..arrays import Floats, orthonormalise
from ..effects.questions import Question
from ..errors import InputError
from ..fit.base import Fit
from ..formula import Frame, Term, Terms, build_matrix

Group = tuple[Term, ...]  # Terms that are added together or not at all.


def beyond(basis: Floats, columns: Floats) -> Floats:
    """An orthonormal basis for what these columns add to another."""
    q, _, kept = orthonormalise(np.concatenate([basis, columns]))
    return q[np.array(kept, dtype=np.intp) >= len(basis)]


@dataclass(frozen=True, eq=False)
class Addition:
    """`pull` is how the coefficients move for a chance amount of each new column, and `scores`
    are the amounts that the data shows. `whole` says that the model had none of the columns.
    """

    columns: Floats
    pull: Floats
    scores: Floats
    whole: bool


class Additions:
    def __init__(self, fit: Fit) -> None:
        self._fit, self._known = fit, dict[Group, Addition | None]()

    def of(self, terms: Group) -> Addition | None:
        """None if the model has these terms, or if they are not defined on its rows."""
        if terms not in self._known:
            self._known[terms] = self._measured(terms)
        return self._known[terms]

    def _measured(self, terms: Group) -> Addition | None:
        design, view = self._fit.design, self._fit.view
        try:
            frame = Frame(design.frame.table, design.frame.rows)
            columns = build_matrix(Terms(True, terms), frame).values[1:]
        except InputError:
            return None
        if not len(new := beyond(design.fixed.basis, columns)):
            return None
        centred = orthonormalise(columns - columns.mean(axis=1, keepdims=True))[0]
        whitened = view.whiten(centred)
        information, axes = np.linalg.eigh(whitened @ view.project(whitened).T)
        unit = (axes[:, -len(new) :] / np.sqrt(information[-len(new) :].clip(1e-300))).T
        pull, scores = unit @ view.coefficients(whitened), unit @ centred @ self._fit.row_scores
        return Addition(new, pull, scores, len(new) == len(columns))

    def _pulls(self, question: Question, addition: Addition) -> Floats:
        """(columns, effects), in standard errors."""
        fit, weights = self._fit, question.weights_on(self._fit)
        assert weights is not None
        errors = np.sqrt((weights @ fit.vcov * weights).sum(axis=1)) / fit.view.sigma
        return np.asarray(addition.pull @ weights.T / errors)

    def cost(self, question: Question, terms: Group) -> float:
        """The share that the terms would add to the effect's variance."""
        own = self.of(terms)
        return float((self._pulls(question, own) ** 2).sum(axis=0).max()) if own else 0.0

    def shift(self, question: Question, terms: Group) -> float:
        """About how far they would move a single effect, in standard errors."""
        own = self.of(terms)
        return -float(own.scores @ self._pulls(question, own)[:, 0]) if own else 0.0

    def affordable(self, groups: Iterable[Group], clusters_a_term: float) -> list[Group]:
        """As many, from the first, as leave enough rows and clusters to judge them by."""
        basis, chosen = self._fit.design.fixed.basis, list[Group]()
        for terms in groups:
            new = beyond(basis, own.columns) if (own := self.of(terms)) else basis[:0]
            if len(new) and self._fits(wider := np.concatenate([basis, new]), clusters_a_term):
                basis, chosen = wider, [*chosen, terms]
        return chosen

    def _fits(self, columns: Floats, clusters_a_term: float) -> bool:
        design = self._fit.design
        for groups in (grouping.groups for grouping in design.groupings if not grouping.by_row):
            own, wider = (
                (np.linalg.svd(groups.centre(each), compute_uv=False) < 1e-7).sum()
                for each in (design.fixed.basis, columns)
            )
            if wider > own and wider * clusters_a_term > groups.count - 1:
                return False
        return len(columns) * cutoffs.ROWS_A_TERM <= len(design.y)

    def telling(
        self,
        question: Question,
        groups: Sequence[Group],
        clusters_a_term: float = cutoffs.CLUSTERS_A_TERM,
    ) -> list[Group]:
        """Those that could bias the effect and that the data can afford, in their own order."""
        costs = {terms: round(self.cost(question, terms), 7) for terms in groups}
        open_to = [terms for terms in groups if costs[terms] >= cutoffs.OPEN_TO_BIAS]
        chosen = self.affordable(sorted(open_to, key=lambda terms: -costs[terms]), clusters_a_term)
        return [terms for terms in dict.fromkeys(groups) if terms in chosen]
