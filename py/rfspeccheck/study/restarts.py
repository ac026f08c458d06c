"""Ids that start again in each arm, so that one id stands for several people."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from .. import cutoffs
from ..arrays import Floats, Groups
from ..distributions import f_tail
from ..formula import Name
from ..model.spec import Model
from .columns import Crossing, Values


def _are_strangers(y: Floats, crossing: Crossing) -> bool:
    """Whether an id's rows are alike inside an arm, but no more alike across arms than any are."""
    ids, arms, cells = crossing.clusters, crossing.levels, crossing.cells
    means = cells.mean(y := arms.centre(y))
    owners = Groups(ids.codes[cells.first])
    counts = len(y) - cells.count, cells.count - ids.count, ids.count - 1
    within = (cells.centre(y) ** 2).sum() / counts[0] * np.mean(1 / cells.sizes)
    across = (owners.centre(means) ** 2).sum() / counts[1]
    between = (owners.sizes * (owners.mean(means) - means.mean()) ** 2).sum() / counts[2]
    if not (within > 0 and across > 0):
        return False
    apart = f_tail(across / within, counts[1], counts[0]) < cutoffs.REAL_CHANCE
    return apart and f_tail(between / across, counts[2], counts[1]) > cutoffs.ALPHA


def restarting_arm(
    y: Floats, ids: Groups, arms: Sequence[Values], columns: Sequence[Values]
) -> Values | None:
    """The arm within which an id has each visit once, though it has each in several arms."""
    for arm in (arm for arm in arms if 1 < arm.levels <= cutoffs.RIVAL_LEVELS):
        crossing = Crossing.of(ids, arm.groups)
        people = crossing.cells
        if people.count < cutoffs.RESTARTS * ids.count or 2 * people.count > len(y):
            continue
        few = (c for c in columns if c is not arm and 1 < c.levels <= 2 * people.sizes.max())
        for visit in (c.groups for c in few):
            repeated = not Crossing.of(ids, visit).untied and Crossing.of(people, visit).untied
            if repeated and _are_strangers(visit.centre(y), crossing):
                return arm
    return None


def renumbered(model: Model, id: str, arm: str) -> Model:
    """With each id in each arm as a cluster of its own."""
    old, new = (Name(id),), (Name(id), Name(arm))
    random = (replace(t, group=new) if t.group == old else t for t in model.formula.random)
    formula, errors = replace(model.formula, random=tuple(random)), model.correlation
    if errors and errors.group == old:
        errors = replace(errors, group=new)
    return replace(model, formula=formula, text=formula.spell(), correlation=errors)
