"""The short answer: do the conclusions stand, does the model have faults, and what comes next."""

from dataclasses import dataclass, replace
from typing import Any

from ..analysis import Analysis
from ..effects.change import verdict
from ..judge.basis import Obstacle
from ..judge.conclusions import Conclusion, Conclusions
from ..judge.headline import Matter
from ..text import capitalised, columns, counted, paragraph, uncapitalised
from .actions import Action
from .claims import claim
from .conclusion import precautions
from .conclusions import cells, families
from .effects import EffectScale, response_words
from .headline import KEEP, Headline, model_headline, what_to_report
from .model_table import shares
from .results import count_words
from .standing import checking, evidence, is_withheld

MOST_WORDS, _MOST_LINES = 250, 7
_RETHINK = "Look at the picture of the fault, and mend the model before you report these effects."
TONES = {"changes": "flag", "fragile": "small", "unchecked": "none"}


@dataclass(frozen=True)
class Verdict:
    """`status` is as a headline's."""

    status: str
    title: str
    text: str


@dataclass(frozen=True)
class Line:
    """A question with the figures to report. `status` is its conclusion's."""

    name: str
    title: str
    figures: str
    p: str
    evidence: str
    checking: str
    status: str
    main: bool


@dataclass(frozen=True)
class Answer:
    """`lines` are the leading questions, and `rest` says what they leave out."""

    conclusions: Verdict
    model: Verdict
    heads: list[str]
    lines: list[Line]
    rest: str
    next_step: str
    actions: tuple[Action, ...]
    provisional: bool

    def __str__(self) -> str:
        rows = [[x.title, x.figures, x.p, x.evidence, x.checking] for x in self.lines]
        titles = [paragraph(f"{x.title}{' (main question)' * x.main}") for x in self.lines]
        figures = columns([["", *row[1:]] for row in [self.heads, *rows]], "<>><<").split("\n")
        table = [figures[0], *map("{}\n{}".format, titles, figures[1:])] * bool(rows)
        model = self.model.title + " (provisional)" * self.provisional
        parts = [
            f"{self.conclusions.title}\n{paragraph(self.conclusions.text)}",
            f"{model}\n{paragraph(self.model.text)}",
            "\n".join([*table, paragraph(self.rest)]).strip("\n"),
            paragraph(f"Next: {self.next_step}"),
        ]
        return "\n\n".join(filter(None, parts))


def line(conclusion: Conclusion[Any], analysis: Analysis) -> Line:
    assert analysis.fit is not None
    question, found = conclusion.question, evidence(conclusion)
    figures, p = cells(conclusion.reported, EffectScale.of(analysis.fit))
    if is_withheld(conclusion, analysis):
        figures, p, found = "", "", found if conclusion.checked else "No result"
    p *= not question.topic or bool(question.topic.moves)  # Nobody asks if a mean is zero.
    did = checking(conclusion)
    return Line(
        question.name, question.title, figures, p, found, did, conclusion.status, question.main
    )


def _tally(conclusions: Conclusions, status: str) -> str:
    count, every = len(conclusions.having(status)), len(conclusions.every)
    return f"{count} of the {every} results" if every > 1 else "the result"


def _others(conclusions: Conclusions) -> str:
    """What checking did over all the questions."""
    clauses = {
        "changes": "changed {}",
        "fragile": "left {} uncertain",
        "unchecked": "was not possible for {}",
    }
    said = [
        text.format(_tally(conclusions, s)) for s, text in clauses.items() if conclusions.having(s)
    ]
    if said:
        return f"Checking {', and '.join(said[:2])}."
    if conclusions.having("moves"):
        return "Checking agrees, but moves some figures. The table has the checked ones."
    return "Checking agrees with each result." if len(conclusions.every) > 1 else "Checking agrees."


def _standing(conclusions: Conclusions) -> str:
    count = len(conclusions.having("holds") + conclusions.having("moves"))
    return f" Checking agrees with {count} of the {len(conclusions.every)} results." * bool(count)


def _on_conclusions(conclusions: Conclusions) -> Verdict:
    every = conclusions.every
    if not every:
        return Verdict("none", "No conclusion to check", "The model has no fixed effect.")
    main = next((c for c in every if c.question.main), None)
    status, whose = (main.status, "Your main") if main else (conclusions.status, "A")
    lead = main or conclusions.having(status)[0]
    if status == "unchecked":
        some = not main and len(conclusions.having(status)) < len(every)
        title = f"{whose} conclusion" if main or some else "The conclusions"
        return Verdict("none", f"{title} could not be checked", lead.basis)
    if status in TONES:
        title = "is uncertain" if status == "fragile" else "changes once checked"
        return Verdict(
            TONES[status], f"{whose} conclusion {title}", lead.gist + _standing(conclusions)
        )
    title = "Your main conclusion stands" if main else "The conclusions stand"
    judged = [c for c in ([main] if main else every) if evidence(c) != "An estimate"]
    if judged and not any(verdict(c.reported) for c in judged):
        title = "No clear effect, before or after checking"
    said = f"{claim(lead)}. " * (bool(main) or len(every) == 1)
    if not said and (found := sum(bool(verdict(c.reported)) for c in judged)):
        which = (
            f"{found} of the {len(judged)} questions" if found < len(judged) else "each question"
        )
        said = f"An effect is found for {which}. "
    return Verdict("clear", title, said + _others(conclusions))


def _leading(conclusions: Conclusions) -> list[Conclusion[Any]]:
    """Whole families from the first, and any result that checking changed."""
    chosen = [c for c in conclusions.every if c.question.main]
    grave = [
        c for c in conclusions.having("changes") + conclusions.having("fragile") if c not in chosen
    ]
    chosen += grave[:1]
    for place, family in enumerate(families(conclusions.every)):
        new = [c for c in family if c not in chosen]
        if len(chosen) + len(new) <= _MOST_LINES or not place:
            chosen += new
    return (chosen + [c for c in grave if c not in chosen])[:_MOST_LINES]


def _fewer(shown: list[Conclusion[Any]], conclusions: Conclusions) -> list[Conclusion[Any]]:
    """The last one takes its family along, but for any that are in doubt."""
    family = next(own for own in families(conclusions.every) if shown[-1] in own)
    kept = [c for c in shown[:-1] if c not in family or c.status in TONES]
    return kept if len(kept) > 1 else shown[:-1]


def _rest(conclusions: Conclusions, shown: list[Conclusion[Any]]) -> str:
    hidden = [c for c in conclusions.every if c not in shown]
    changed = sum(c.status in TONES for c in hidden)
    fit, text = conclusions.fit, ""
    if hidden:
        doubts = f"{changed} changed or in doubt" if changed else "with no change of verdict"
        text = f"The full report has {counted(len(hidden), 'more question')}, {doubts}."
    if not any(fit.design.fixed.terms) and "ICC" in shares(fit):
        text = f"The ICC is {fit.icc:.2f}: that share of the variance lies between clusters."
    return text


def _are_open(conclusions: Conclusions) -> bool:
    causes = {c.how.cause if isinstance(c.how, Obstacle) else None for c in conclusions.every}
    return causes == {"separated"}


def _next_step(conclusions: Conclusions, matter: Matter, model: Headline) -> str:
    """Checked results can be reported from an imperfect model, but not from wrong data."""
    mending, wrong_data = model.next_step, matter in (Matter.GROSS, Matter.HARMLESS_GROSS)
    urgent = wrong_data or matter in (Matter.RULE_PENDING, Matter.RULE_STOPPED)
    if not urgent and matter.status != "flag" and _are_open(conclusions):
        return "Report the limits as fitted, and say that the data leaves these effects' size open."
    if urgent or not any(c.checked for c in conclusions.every):
        return _RETHINK if mending == KEEP else mending
    if matter is Matter.FAMILY and model.actions:
        mending = (
            " ".join(f"{a.label}." for a in model.actions if "family" in a.settings) or mending
        )
    report = what_to_report(conclusions, conclusions.status)
    if matter.status != "flag" or mending == KEEP:
        return report
    return f"{report} To mend the fault, {uncapitalised(mending)}"


def answer(analysis: Analysis) -> Answer | None:
    """None for bare residuals, which have no conclusions."""
    if (conclusions := analysis.conclusions) is None:
        return None
    (matter, model), scale = model_headline(analysis), EffectScale.of(conclusions.fit)
    first, step = _on_conclusions(conclusions), _next_step(conclusions, matter, model)
    measure = (
        scale.name + scale.event if scale.base else f"effect on {response_words(conclusions.fit)}"
    )
    heads = ["Question", f"{capitalised(measure)} (95% CI)", "p", "Evidence", "Checking"]
    faults = " ".join([model.text, *precautions(analysis).values()])
    second = Verdict(model.status, model.title, faults)
    found = Answer(first, second, heads, [], "", step, model.actions, model.provisional)
    shown = _leading(conclusions)
    while True:
        lines = [line(c, analysis) for c in conclusions.every if c in shown]
        found = replace(found, lines=lines, rest=_rest(conclusions, shown))
        if len(shown) <= 1 or count_words(str(found)) <= MOST_WORDS:
            return found
        shown = _fewer(shown, conclusions)
