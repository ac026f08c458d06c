"""The response of a generalised model, read and checked: counts, or events out of trials."""

from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Flags, Floats
from ..errors import InputError
from ..formula import Call, Frame, Name, Node, label
from ..formula.functions import bind
from ..text import listing
from .spec import Model

_MAX_COUNT = 1e9


@dataclass(frozen=True)
class Outcome:
    """A binomial response has `trials`. One of two labels has its `event`, and the `other`."""

    y: Floats
    trials: Floats | None = None
    event: str | None = None
    other: str | None = None

    @property
    def is_yes_no(self) -> bool:
        return self.trials is not None and bool((self.trials == 1).all())


def is_pair(node: Node) -> bool:
    return isinstance(node, Call) and node.function == "cbind"


def _where(frame: Frame, values: Floats, bad: Flags) -> str:
    first = int(bad.argmax())
    place = frame.table.place(int(frame.rows[first]))
    return f"in {bad.sum():,} of the rows (it is {values[first]:g} in {place})"


def _counts(
    name: str, values: Floats, frame: Frame, if_fractional: str, slack: float = 1e-6
) -> Floats:
    if (negative := values < 0).any():
        raise InputError(
            f"A count cannot be negative, but {name} is negative "
            f"{_where(frame, values, negative)}. If that is a code for a gap, read it as missing."
        )
    if (fractional := np.abs(values - values.round()) > slack).any():
        where = _where(frame, values, fractional)
        raise InputError(
            f"A count must be a whole number, but {name} is fractional {where}. {if_fractional}"
        )
    if (vast := values > _MAX_COUNT).any():
        raise InputError(
            f"{name} passes the limit of a billion for a count {_where(frame, values, vast)}. "
            "Fit a linear model to its logarithm."
        )
    return values.round()


def _constant(name: str, value: str) -> InputError:
    return InputError(
        f"The response {name} has one value ({value} in every row), so there is nothing to model."
    )


def _count(model: Model, frame: Frame) -> Outcome:
    response = model.formula.response
    name = label(response)
    if is_pair(response) or frame.is_factor(response):
        raise InputError(
            f"A count must be one column of numbers, and {name} is not. For two labels or for "
            'cbind(successes, failures), use family="binomial".'
        )
    if model.weights:
        raise InputError(
            "A model for counts takes no weights. For an exposure, add offset(log(x))."
        )
    advice = "For a rate, model the count itself and add offset(log(exposure))."
    y = _counts(name, frame.numbers(response), frame, advice)
    if not np.ptp(y):
        raise _constant(name, f"{y[0]:g}")
    return Outcome(y)


def _yes_no(model: Model, frame: Frame) -> Outcome:
    response = model.formula.response
    name, levels = label(response), model.coding.levels(response, frame)
    if len(levels.labels) == 1:
        raise _constant(name, levels.labels[0])
    if frame.is_factor(response) and len(levels.labels) > 2:
        raise InputError(
            f"A yes/no response has two labels, but {name} has {len(levels.labels):,}: "
            f"{listing((repr(text) for text in levels.labels), 6)}. Correct any that are misspelt, "
            f'or name the event, as in I({name} == "{levels.labels[-1]}").'
        )
    values = np.zeros(1) if frame.is_factor(response) else frame.numbers(response)
    if (values % 1).any() and values.min() >= 0 and values.max() <= 100:
        raise InputError(
            f"{name} holds proportions with no totals, and 1 of 2 says less than 50 of 100. Write "
            "the response as cbind(successes, failures), or give proportions between 0 and 1 with "
            "their totals as the weights."
        )
    if len(levels.labels) > 2:
        raise InputError(
            f"A yes/no response has two values, but {name} has {len(levels.labels):,}: "
            f"{listing(levels.labels, 6)}. If it counts events out of a total, write "
            f'cbind({name}, total - {name}). If it has no total, use family="poisson".'
        )
    y = levels.groups.codes.astype(float)
    return Outcome(y, np.ones(len(y)), levels.labels[1], levels.labels[0])


def _events(model: Model, frame: Frame) -> Outcome:
    response, whole = model.formula.response, "Give the numbers of successes and failures."
    if isinstance(response, Call) and is_pair(response):
        if model.weights:
            raise InputError(
                "cbind(successes, failures) already gives the totals. Drop the weights."
            )
        y, failures = (
            _counts(label(v), frame.numbers(v), frame, whole) for v in bind(response).values()
        )
        return Outcome(y, y + failures)
    assert model.weights
    totals = "The weights of a binomial model are each row's number of trials."
    trials = _counts(model.weights, frame.numbers(Name(model.weights)), frame, totals)
    if frame.is_factor(response):
        labelled = _yes_no(model, frame)
        return replace(labelled, y=labelled.y * trials, trials=trials)
    shares = frame.numbers(response)
    if (outside := (shares < 0) | (shares > 1)).any():
        raise InputError(
            f"With totals as weights, {label(response)} must be a proportion, but it is outside "
            f"0 to 1 {_where(frame, shares, outside)}."
        )
    # A proportion in a file has usually been rounded.
    name = f"{label(response)} × {model.weights}"
    return Outcome(_counts(name, shares * trials, frame, totals, slack=0.2), trials)


def without_trials(model: Model, frame: Frame) -> Flags:
    """The rows with no successes and no failures, which say nothing."""
    response = model.formula.response
    if not (model.family == "binomial" and isinstance(response, Call) and is_pair(response)):
        return np.zeros(len(frame.rows), dtype=bool)
    return np.asarray(np.all([frame.numbers(v) == 0 for v in bind(response).values()], axis=0))


def read_outcome(model: Model, frame: Frame) -> Outcome:
    response = model.formula.response
    if model.family != "binomial":
        return _count(model, frame)
    if not (model.weights or is_pair(response)):
        return _yes_no(model, frame)
    outcome = _events(model, frame)
    if not outcome.y.any() or np.array_equal(outcome.y, np.asarray(outcome.trials)):
        raise _constant(label(response), "only successes" if outcome.y.any() else "no successes")
    return outcome
