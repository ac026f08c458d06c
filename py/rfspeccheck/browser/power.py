"""The operation behind "power for this design"."""

from dataclasses import replace
from typing import Any

from ..fit.adopted.adopt import require_convergence
from ..simulation.design_power import power_steps
from ..steps import Progress, Step, Steps, relay
from .subject import Subject


def measure(source: dict[str, Any], settings: dict[str, Any]) -> Steps[dict[str, Any]]:
    """The stage "round" carries the result so far."""
    subject = Subject.of(source, settings)
    steps = power_steps(require_convergence(subject.fit()), subject.settings)
    return (yield from relay(steps, _mark_rounds)).to_dict()


def _mark_rounds(step: Step) -> Step:
    """The session may skip a report within a stage, and these must reach the page."""
    return replace(step, stage="round") if isinstance(step, Progress) and step.details else step


OPERATIONS = {"measure": measure}
