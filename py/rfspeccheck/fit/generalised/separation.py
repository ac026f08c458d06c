"""Predictors that determine the response in some rows, so that an effect has no finite estimate."""

import numpy as np

from ...arrays import Flags, Floats
from ...errors import InputError
from ...formula import spell
from ...model.design import Design
from ...model.families.family import Counts, Law
from ...text import listing

_STEPS = 60
_CERTAIN = 1e-9  # A weight below which a row's response is as good as determined.


def _plain_predictor(design: Design, basis: Floats, family: Law) -> Floats:
    """Without random effects, by Newton's method. `basis` is orthonormal."""
    y = design.y
    eta = family.rough_predictor(y)
    eta = design.offset + basis @ (eta - design.offset) @ basis
    for _ in range(_STEPS):
        score, weights = family.score_and_weight(y, eta)
        information = (basis * weights) @ basis.T + 1e-13 * (1 + weights.max()) * np.eye(len(basis))
        move = np.linalg.solve(information, basis @ score) @ basis
        if np.abs(move).max() < 1e-3:
            break
        before = family.kernel(y, eta).sum()
        while np.abs(move).max() > 1 and not family.kernel(y, eta + move).sum() >= before:
            move /= 2
        eta = eta + move
    return eta


def _culprits(design: Design, certain: Flags, family: Law) -> list[str]:
    """The terms that are left once each has gone without which as many rows stay certain."""
    fixed = design.fixed
    columns = fixed.triangle.T @ fixed.basis
    terms = [term for term in dict.fromkeys(fixed.terms) if term]
    for term in reversed(terms.copy()):
        kept = [not own or (own in terms and own != term) for own in fixed.terms]
        if any(kept) and len(terms) > 1:
            basis = np.linalg.qr(columns[kept].T)[0].T
            if _certain(design, basis, family).sum() >= certain.sum():
                terms.remove(term)
    return [":".join(map(spell, term)) for term in terms]


def _certain(design: Design, basis: Floats, family: Law) -> Flags:
    """The rows that a diverging effect predicts exactly, if the other rows leave it free."""
    eta = _plain_predictor(design, basis, family)
    certain: Flags = family.information(eta) < _CERTAIN * max(1, design.y.max())
    certain &= family.at_limit(design.y)
    rest = basis[:, ~certain]
    free = certain.any() and np.linalg.eigvalsh(rest @ rest.T)[0] < 1e-12
    return certain & free


def refuse_separation(design: Design, family: Law) -> None:
    y = design.y
    if design.outcome.is_yes_no:
        for grouping in (g for g in design.groupings if g.groups.holds_constant(y)):
            raise InputError(
                f"The response never changes within a cluster of {grouping.name}, so the variance "
                "between clusters has no finite estimate. Analyse one row for each cluster."
            )
    if not (design.fixed.names and isinstance(family, Counts)):
        return
    if not (certain := _certain(design, design.fixed.basis, family)).any():
        return
    names = _culprits(design, certain, family)
    first = design.frame.table.place(int(design.frame.rows[certain.argmax()]))
    what, ratio = family.certainty, family.ratio
    raise InputError(
        f"Separation: {listing(names)} predict{'s' * (len(names) == 1)} {what} exactly in "
        f"{certain.sum():,} of the {len(y):,} rows, first in {first}. The {ratio} is then "
        "zero or infinite, and no Wald interval or p-value for it is sound. Merge the level with "
        "another, leave out those rows or the term, or use a penalised fit (blme::bglmer in R).",
        predictors=names,
    )
