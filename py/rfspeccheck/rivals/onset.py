"""An effect may build up or fade after it starts. One figure for it then weighs the rows oddly."""

from collections.abc import Iterator

import numpy as np

from ..arrays import Floats, Groups
from ..effects.questions import Question
from ..fit.base import Fit
from ..formula import Call, parse_expression
from ..formula.functions import bind
from ..variants import edits
from .rival import Alternative, Rival
from .scene import Scene
from .switches import switch_of


def by_time_since(question: Question, fit: Fit) -> Floats | None:
    """In a fit with `onset()`: the question's weights at each time since the start."""
    fixed, weights = fit.design.fixed, question.weights_on(fit)
    calls = [t[0] for t in fixed.terms if t and isinstance(t[0], Call) and t[0].function == "onset"]
    if weights is None or question.whole or len(set(calls)) != 1:
        return None
    columns, own = fixed.columns, [term == (calls[0],) for term in fixed.terms]
    on = fit.design.frame.numbers(bind(calls[0])["on"]) > 0
    # The question may compare off with on, or be at another's scale.
    direction = float(weights[0] @ np.linalg.lstsq(columns.T, on * 1.0)[0])
    values = columns[own][:, on]
    steps = values[:, Groups.of(*np.round(values[::-1], 9)).first]
    found = np.tile(weights, (steps.shape[1], 1))
    found[:, own] += direction * steps.T
    return found


def propose(scene: Scene, question: Question) -> Iterator[Alternative]:
    if (switch := switch_of(scene, question)) is None:
        return
    terms = ((parse_expression(f"onset({switch.test}, {switch.clock}, {switch.cluster})"),),)
    addition = scene.additions.of(terms)
    if addition and addition.whole and scene.additions.telling(question, [terms]):
        yield Alternative(
            "With a size for each time since the start",
            f"{switch.name} makes the same difference from the moment that it starts",
            "bias",
            edits.on_its_rows(edits.add_terms(scene.fit.model, terms), scene.fit),
        )


RIVAL = Rival("onset", propose, despite_randomising=True)
