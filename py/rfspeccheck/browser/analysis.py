"""The operation behind `engine.check`, the live panel and the workbench's runs."""

from dataclasses import replace
from typing import Any

from ..analysis import complete
from ..formula import Name
from ..model.design import build_design
from ..steps import Progress, Step, Steps, relay
from .subject import Simulation, Subject
from .trajectories import trajectories


def check(source: dict[str, Any], settings: dict[str, Any]) -> Steps[dict[str, Any]]:
    """The stage "answer" carries the whole `result` but for the rule's permutations."""
    subject = Subject.of(source, settings)
    yield _simulated(subject) if isinstance(subject.source, Simulation) else Progress("fit")
    analysis = yield from subject.answer()

    def with_result(step: Step) -> Step:
        if isinstance(step, Progress) and step.stage == "answer":
            return replace(step, details={**step.details, "result": analysis.to_dict()})
        return step

    return (yield from relay(complete(analysis), with_result)).to_dict()


def _simulated(subject: Subject) -> Progress:
    design = build_design(subject.settings.model, subject.source.table)
    picture = trajectories(design, Name("time"), design.grouping(None))
    return Progress("simulate", 1, 1, {"formula": subject.settings.formula, "picture": picture})


OPERATIONS = {"check": check}
