"""How far values lie from the rest, in a way that several far ones cannot mask each other."""

import numpy as np

from ... import cutoffs
from ...arrays import Floats, Ints
from ...distributions import normal_quantile, t_quantile


def robust_sd(centred: Floats) -> float:
    """From the third quartile of the sizes, so a quarter of the values may be anything."""
    return float(np.quantile(np.abs(centred), 0.75, method="lower")) / normal_quantile(0.875)


def normal_reach(count: int, chance: float = 0.05) -> float:
    """The largest of so many normal values passes this, in robust SDs, with this chance.

    A t quantile allows for the noise in `robust_sd`, which is that of half as many values.
    """
    return t_quantile(1 - chance / (2 * count), max(2, count / 2))


def gross_among(z: Floats, from_z: float = cutoffs.GROSS) -> Ints:
    """The positions of the z-scores that no tail of the others could reach.

    A long tail thins out gradually, so it takes a wide gap to stand clear of one.
    """
    count = len(z)
    order = np.argsort(-np.abs(z))[: max(1, int(cutoffs.GROSS_SHARE * count)) + 1]
    last, following = np.abs(z[order[:-1]]), np.abs(z[order[1:]])
    least = max(from_z, normal_reach(count, cutoffs.GROSS_CHANCE))
    clear_of_normal = (
        (last >= least)
        & (last >= cutoffs.GAP_TO_NORMAL * following)
        & (following <= normal_reach(count))
    )
    clear_of_any = (last >= 2 * least) & (last >= cutoffs.GAP_TO_TAIL * following)
    beyond_t3 = last >= max(2 * least, (cutoffs.T3_REACH * count) ** (1 / 3))
    ends = np.flatnonzero(clear_of_normal | clear_of_any | beyond_t3)
    return order[: ends[-1] + 1 if len(ends) else 0]


def standardised(values: Floats, errors: Floats) -> Floats:
    """z-scores of estimates that have these standard errors, and that may truly differ too."""
    centred = values - np.median(values)
    between = max(0.0, robust_sd(centred) ** 2 - float(np.median(errors**2)))
    z: Floats = centred / np.sqrt(errors**2 + between + 1e-300)
    return z / max(1.0, robust_sd(z))
