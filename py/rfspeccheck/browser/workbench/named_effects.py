"""The effects that the user has named follow the model as it changes, or a note says why not."""

import re
from collections.abc import Collection, Mapping, Sequence

from ...formula import Node, quote, spell
from ...formula.terms import Term
from ...model.design import Design


def followed(
    names: Sequence[str],
    design: Design,
    offered: Collection[str],
    earlier: Collection[str],
    rename: Mapping[str, str],
) -> tuple[list[str], list[str]]:
    """The names as they now are, and notes. `earlier` is what was offered before the change."""
    kept, notes = [], []
    for name in names:
        if name in offered:
            kept.append(name)
        elif heir := _heir(name, design, earlier, rename):
            kept.append(heir)
            notes += [] if rename else [f"The named effect {name} has become {heir}."]
        else:
            notes.append(f"The model no longer has the effect {name}, which you had named.")
    return list(dict.fromkeys(kept)), notes


def _heir(
    name: str, design: Design, earlier: Collection[str], rename: Mapping[str, str]
) -> str | None:
    """The same coefficient under its columns' new names, or the one that has taken its place, as
    when its level becomes the reference. If several have, it is their whole term."""
    former = {new: old for old, new in rename.items()}
    for term in design.model.formula.fixed.terms:
        wanted = _suffixes(name, term, former)
        if wanted is None:
            continue
        fixed = zip(design.fixed.names, design.fixed.terms, strict=True)
        own = {one: _suffixes(one, term, {}) or () for one, owner in fixed if owner == term}
        for one, suffixes in own.items():
            if suffixes == wanted:
                return one
        present = [set(found) for found in zip(*own.values(), strict=True)]
        gone = [suffix not in found for suffix, found in zip(wanted, present, strict=True)]
        parts = list(zip(term, wanted, gone, strict=True))
        if any(
            lost and suffix not in _levels(variable, design) for variable, suffix, lost in parts
        ):
            continue
        heirs = [
            one
            for one, suffixes in own.items()
            if one not in earlier
            and all(lost or now == was for now, (_, was, lost) in zip(suffixes, parts, strict=True))
        ]
        return heirs[0] if len(heirs) == 1 else ":".join(map(spell, term))
    return None


def _suffixes(name: str, term: Term, former: Mapping[str, str]) -> tuple[str, ...] | None:
    """What follows each variable in a coefficient's name, such as a level, if it is this term's."""
    spellings = (
        (spell(variable, lambda column: quote(former.get(column, column))), spell(variable))
        for variable in term
    )
    pattern = ":".join(f"(?:{'|'.join(map(re.escape, either))})(.*)" for either in spellings)
    found = re.fullmatch(pattern, name, re.DOTALL)
    return found.groups() if found else None


def _levels(variable: Node, design: Design) -> Sequence[str]:
    return design.frame.levels(variable).labels if design.frame.is_factor(variable) else ()
