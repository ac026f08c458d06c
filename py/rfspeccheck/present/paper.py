"""An analysis's tables and figure for a paper, and each cluster's influence on its results."""

from dataclasses import asdict, replace
from typing import Any

import numpy as np

from ..analysis import Analysis
from ..diagnose.screening.pictures import Picture
from ..effects.asking import Asker
from ..effects.influence import shifts_without
from ..effects.results import Effect
from ..fit.base import Fit
from ..formula import Name
from ..judge.conclusions import Conclusion
from ..judge.errors import Honest
from ..model.grouping import cluster_labels
from ..rivals.rival import Estimate
from ..text import capitalised, listing, number, p_digits, uncapitalised
from . import sensitivity
from .answer import first_screen
from .blocks import TextTable
from .effects import EffectScale, f_text, response_words
from .means_figure import MeansFigure, means_figure
from .means_table import means_table
from .model_table import effect_row, model_table
from .paper_table import PaperTable, Part, Row
from .standing import change_words, is_withheld

_MOST_LISTED, _MOST_DRAWN = 8, 150


def _row(conclusion: Conclusion[Any], scale: EffectScale) -> Row:
    title, result = conclusion.question.title, conclusion.reported
    if is_withheld(conclusion):
        return Row(title, ("no result",))
    if conclusion.checked is None:
        title += " (not checked)"
    elif conclusion.chain:
        title += f" ({listing(uncapitalised(change_words(row)) for row in conclusion.chain)})"
    before = p_digits(conclusion.fitted.pvalue)
    if isinstance(result, Effect):
        return effect_row(title, result, scale, before)
    return Row(title, (f_text(result),), (p_digits(result.pvalue), before))


def tables(analysis: Analysis) -> dict[str, PaperTable]:
    if (conclusions := analysis.conclusions) is None:
        return {}
    fit, scale = conclusions.fit, EffectScale.of(conclusions.fit)
    rows = [_row(conclusion, scale) for conclusion in conclusions.every]
    note = (
        "Estimates, intervals and p-values are those after checking, as the methods describe. "
        "None is adjusted for multiple comparisons."
    )
    if any(c.question.topic and c.question.topic.averaged for c in conclusions.every):
        note += " Averages weigh a factor’s levels equally, and are over the data for a number."
    heads = ["Question", capitalised(scale.name + scale.event), "p", "p as fitted"]
    questions = PaperTable(f"Results for {response_words(fit)}", heads, [Part("", rows)], [note])
    leading = first_screen(analysis)
    shown = [c for c in conclusions.every if c in leading and not is_withheld(c)]
    found = {
        "questions": questions if rows else None,
        "sensitivity": sensitivity.for_a_paper(shown) if shown else None,
        "means": means_table(*_subject(analysis)) if shown and _has_means(analysis) else None,
        "model": model_table(fit),
    }
    return {name: table for name, table in found.items() if table}


def _has_means(analysis: Analysis) -> bool:
    """A figure that comes from no mixed model has none to go with it."""
    every = analysis.conclusions.every if analysis.conclusions else []
    return not any(isinstance(conclusion.how, Estimate) for conclusion in every[:1])


def _subject(analysis: Analysis) -> tuple[Fit, Asker, list[str]]:
    """The model that is reported for the first question, and that question's predictors."""
    assert analysis.fit and analysis.study
    every, time = analysis.conclusions.every if analysis.conclusions else [], analysis.study.time
    first = next((conclusion for conclusion in every if conclusion.question.topic), None)
    fit, topic = (first.fit, first.question.topic) if first else (analysis.fit, None)
    names = [move.name for move in topic.moves] + [at.name for at in topic.at] if topic else []
    return fit, Asker(fit.cells, Name(time) if time else None), names


def figure(analysis: Analysis) -> MeansFigure | None:
    if analysis.fit is None:
        return None
    fit, asker, names = _subject(analysis)
    if (found := means_figure(fit, asker, names)) is None:
        return None
    if not _has_means(analysis):
        caption = "The data alone, since the reported figure comes from no model of its means."
        return replace(found, caption=caption, series=[replace(s, means=[]) for s in found.series])
    if fit is not analysis.fit:
        return replace(found, caption=f"{found.caption} The model is the one that is reported.")
    return found


def _without_each(conclusion: Conclusion[Any]) -> tuple[str, dict[str, float]] | None:
    """The clusters' name, and the reported estimate without each. The variances are held."""
    question, how, fit = conclusion.question, conclusion.how, conclusion.fit
    if question.whole or isinstance(how, Estimate) or not np.isfinite(conclusion.reported.se):
        return None
    if (weights := question.weights_on(fit)) is None:
        return None
    grouping = fit.design.outermost or fit.design.grouping(None)
    shifts = shifts_without(fit, grouping.groups, weights, fit.parts(weights))[:, 0]
    shifts *= how.unit if isinstance(how, Honest) else 1
    labels = cluster_labels(fit.design.frame, grouping.columns, grouping.groups)
    values = (conclusion.reported.estimate + shifts).tolist()
    return grouping.name, dict(zip(labels, values, strict=True))


def influence(analysis: Analysis) -> dict[str, dict[str, float]]:
    every = analysis.conclusions.every if analysis.conclusions else []
    return {c.name: found[1] for c in every if (found := _without_each(c))}


def _influence_view(
    conclusion: Conclusion[Any], name: str, found: dict[str, float], scale: EffectScale
) -> dict[str, Any]:
    effect, labels, values = conclusion.reported, list(found), np.array(list(found.values()))
    moves, measure = (values - effect.estimate) / effect.se, capitalised(scale.name)
    shown = np.asarray(scale.base**values if scale.base else values)
    order = np.argsort(-np.nan_to_num(np.abs(moves), nan=np.inf), kind="stable")
    rows = [
        [labels[i], number(shown[i], 3), f"{moves[i]:+z.2f}"]
        if np.isfinite(moves[i])
        else [labels[i], "none", ""]
        for i in order[:_MOST_LISTED].tolist()
    ]
    drawn = np.sort([i for i in order[:_MOST_DRAWN].tolist() if np.isfinite(moves[i])]).astype(int)
    some = f" of the {len(drawn)} with most influence" * (len(labels) > _MOST_DRAWN)
    picture = Picture(
        f"The {scale.name} without each {name}{some}. The line is with all of them.",
        f"The {name} left out",
        measure,
        points=np.column_stack([np.arange(len(drawn)), shown[drawn]]).tolist(),
        x_levels=[labels[i] for i in drawn.tolist()],
        reference=scale.shown(effect)[0],
    )
    heads = [f"Without {name}", measure, "Move in standard errors"]
    table = TextTable(f"With all of them: {scale.interval(effect)}", heads, "<>>", rows)
    return {"title": conclusion.question.title, "picture": asdict(picture), "table": asdict(table)}


def influence_views(analysis: Analysis) -> list[dict[str, Any]]:
    if (conclusions := analysis.conclusions) is None:
        return []
    scale = EffectScale.of(conclusions.fit)
    own = ((c, _without_each(c)) for c in conclusions.every if not is_withheld(c))
    return [_influence_view(c, *found, scale) for c, found in own if found]
