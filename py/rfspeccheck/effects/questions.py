"""The effects that the user cares about, and what they mean under a changed model."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Floats
from ..errors import InputError, did_you_mean
from ..fit.base import Fit
from ..formula import INTERCEPT, Call, Term, columns_of, names_in, spell
from ..formula.syntax import walk

MAX_JOINT = 20  # Coefficients in a term that is still tested as a whole.


@dataclass(frozen=True, eq=False)
class Target:
    """Weighted sums of a fit's coefficients: one for an effect, several for a whole term."""

    name: str
    weights: Floats

    @property
    def whole(self) -> bool:
        return len(self.weights) > 1

    def terms(self, fit: Fit) -> list[Term]:
        """Those whose coefficients it uses."""
        scaled = np.abs(self.weights * list(fit.se.values())).max(axis=0)
        used = np.flatnonzero(scaled > 1e-8 * scaled.max())
        return list(dict.fromkeys(fit.design.fixed.terms[index] for index in used))


def _columns(fit: Fit) -> Floats:
    fixed = fit.design.fixed
    return fixed.triangle.T @ fixed.basis


def _carry(before: Fit, after: Fit) -> Floats:
    """The matrix that reads `before`'s coefficients off `after`'s. NaN where it cannot.

    A new curve or interaction changes what the old coefficients mean, so the new mean is fitted
    with the old columns: a slope becomes the curve's average slope. A new variable, or a cluster
    mean, is held fixed instead, since adjusting for it is the point of adding it.
    """
    old, new = before.design.fixed, after.design.fixed
    if old.names == new.names or not np.array_equal(before.rows, after.rows):
        same = np.array([[name == other for other in new.names] for name in old.names], dtype=float)
        return np.where(same.any(axis=1, keepdims=True), same, np.nan)
    known = set(names_in(*before.model.formula.fixed.variables))

    def adjusts(term: Term) -> bool:
        calls = (part for variable in term for part in walk(variable) if isinstance(part, Call))
        return not known.intersection(names_in(*term)) or any(c.function == "ave" for c in calls)

    columns = _columns(after)
    held = columns[[term not in old.terms and adjusts(term) for term in new.terms]]
    both = np.concatenate([old.basis, held / np.linalg.norm(held, axis=1, keepdims=True)])
    on_basis = np.linalg.lstsq(both @ both.T, both @ columns.T)[0]
    return old.unscale @ on_basis[: len(old.names)]


@dataclass(frozen=True, eq=False)
class Targets:
    """Targets, with the fit whose coefficients they weigh."""

    fit: Fit
    items: tuple[Target, ...]

    def __iter__(self) -> Iterator[Target]:
        return iter(self.items)

    @property
    def effects(self) -> list[Target]:
        return [target for target in self.items if not target.whole]

    def named(self, name: str) -> Target | None:
        return next((target for target in self.items if target.name == name), None)

    def on(self, other: Fit) -> "Targets":
        """The same questions put to another fit, less any that it cannot answer."""
        if other is self.fit or not self.items:
            return replace(self, fit=other)
        carry = _carry(self.fit, other)
        lost = np.isnan(carry).any(axis=1)
        carried = (
            Target(target.name, target.weights[:, ~lost] @ carry[~lost])
            for target in self.items
            if not target.weights[:, lost].any()
        )
        return Targets(other, tuple(target for target in carried if target.weights.any()))


def coefficients(fit: Fit) -> list[Target]:
    return [
        Target(name, row[None]) for name, row in zip(fit.fixed, np.eye(len(fit.fixed)), strict=True)
    ]


def _whole_terms(fit: Fit) -> list[Target]:
    terms = fit.design.fixed.terms
    if len(set(terms)) == len(terms):
        return []
    hypotheses = fit.term_contrasts().items()
    return [Target(name, rows) for name, rows in hypotheses if 1 < len(rows) <= MAX_JOINT]


def _tight(name: str) -> str:
    return "".join(name.replace("`", "").split())


def _named(fit: Fit, name: str) -> list[Target]:
    singles, wholes = coefficients(fit), _whole_terms(fit)
    if exact := [target for target in singles if _tight(target.name) == _tight(name)]:
        return exact
    factor, _, by = (part.strip().strip("`") for part in name.partition("|"))
    design = fit.design
    columns = columns_of(design.frame.table, *fit.model.formula.fixed.variables)
    whole = [target for target in wholes if _tight(target.name) == _tight(name)]
    if by or (factor in columns and not whole):
        vectors = fit.comparisons(factor, by or None)
        found = [Target(label, vector[None]) for label, vector in vectors.items()]
        if 1 < len(found) <= MAX_JOINT and not by:
            found.append(Target(factor, np.array(list(vectors.values()))))
        return found
    terms = {_tight(":".join(map(spell, term))): term for term in design.fixed.terms}
    if _tight(name) not in terms:
        raise InputError(
            f"'{name}' is not an effect of this model.{did_you_mean(name, [*fit.fixed, *columns])} "
            f"Name a coefficient ({', '.join(list(fit.fixed)[:8])}), a term, a factor, or a "
            "factor at each level of another, as in 'treatment | visit'."
        )
    if factor in columns:
        return [Target(k, vector[None]) for k, vector in fit.comparisons(factor).items()] + whole
    own = zip(singles, design.fixed.terms, strict=True)
    return [target for target, term in own if term == terms[_tight(name)]] + whole


def targets_of(fit: Fit, names: Sequence[str] = ()) -> Targets:
    """The named effects, or else every coefficient but the intercept and every larger term."""
    if names:
        found = {target.name: target for name in names for target in _named(fit, name)}
        return Targets(fit, tuple(found.values()))
    singles = coefficients(fit)
    wanted = [target for target in singles if target.name != INTERCEPT] or singles
    return Targets(fit, (*wanted, *_whole_terms(fit)))
