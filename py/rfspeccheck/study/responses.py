"""Which column was measured, and what kind of thing it is."""

from collections.abc import Sequence

from .. import cutoffs
from ..arrays import Floats, Groups, correlation
from ..formula import Call, parse_expression, quote
from ..names import suggests
from . import kinds
from .columns import Values
from .pool import MOST_ANSWERS, Pool, as_numbers, is_named_response
from .units import Unit, is_named_unit


def _merit(column: Values) -> tuple[object, ...]:
    """As a response: many values and few gaps. A time or an age seldom is one."""
    named = is_named_response(column.name), not suggests("time", column.name)
    gaps = round(20 * column.gaps / len(column.known))
    return *named, column.numbers is not None, column.levels > 5, -gaps, column.levels


def _is_total(total: Values, events: Values) -> bool:
    """Whether the events could be a number out of it."""
    if total.numbers is None or events.numbers is None or not (total.whole and events.whole):
        return False
    both = total.known & events.known
    n, k = total.numbers[both], events.numbers[both]
    if total is events or events.levels < 3 or not (both.any() and k.min() >= 0 and (k <= n).all()):
        return False
    return (
        bool((2 * k >= n).any() and (4 * k < n).any()) and correlation(k, n) > cutoffs.LIKE_BASELINE
    )


def _measures(pool: Pool, labels: Sequence[Unit]) -> list[Values]:
    numbers = (c for c in pool.free if c.numbers is not None)
    undated = (c for c in numbers if pool.frame.table.column(c.name).kind != "date")
    return [c for c in undated if not any(unit.column is c for unit in labels)]


def likely_response(pool: Pool) -> Floats | None:
    best = max(_measures(pool, pool.units), key=_merit, default=None)
    return None if best is None else as_numbers(best)


def guess_response(pool: Pool, clusters: Groups | None, time: Values | None) -> Values | None:
    items = [unit for unit in pool.units if unit.traits and unit.plain]
    found = _measures(pool, items)
    texts = [c for c in pool.free if c.numbers is None and c.levels <= cutoffs.MAX_RATINGS]
    found += [c for c in texts if is_named_response(c.name) or c.levels == 2]
    found = [c for c in found if not (is_named_unit(c.name) or suggests("baseline", c.name))]
    if clusters:
        # What one visit to a cluster shares is a condition of it, and no response.
        few = [c.groups for c in pool.columns if c.levels <= clusters.sizes.max() / 2]
        cells = [Groups.of(clusters.codes, groups.codes) for groups in few[:MOST_ANSWERS]]
        shared = [clusters, *([time.groups] if time else []), *(u.groups for u in items)]
        found = [
            column
            for column in found
            if not any(groups.holds_constant(column.groups.codes) for groups in shared)
            and not pool.is_planned(column, clusters, time)
        ]
        own = [c for c in found if c.levels <= 2 or not _is_shared(c, cells)]
        found = own or found
    found = [c for c in found if not any(_is_total(c, other) for other in found[:MOST_ANSWERS])]
    found.sort(key=_merit, reverse=True)
    if found and found[0].numbers is not None:
        found = [c for c in found if c.numbers is not None or is_named_response(c.name)]
    if not found:
        return None
    named = [column for column in found if is_named_response(column.name)]
    pool.guessed["response"] = "it varies from row to row, and follows no plan"
    if len(named or found) > 1:
        answers = {column.name: {"response": column.name} for column in found[:MOST_ANSWERS]}
        pool.ask("response", "Which column is the outcome?", answers)
    return found[0]


def _is_shared(column: Values, cells: Sequence[Groups]) -> bool:
    codes = column.groups.codes
    coarse = (own for own in cells if 3 * own.count <= len(codes))
    return column.levels > cutoffs.MAX_RATINGS and any(c.holds_constant(codes) for c in coarse)


def guess_kind(pool: Pool, response: Values, text: str) -> str:
    if pool.stated.kind:
        return pool.stated.kind
    y = as_numbers(response)[response.known]
    if text != response.name:
        node = parse_expression(text)
        return "yes/no" if isinstance(node, Call) and node.function == "cbind" else "measure"
    kind = kinds.guess_kind(y, text)
    if response.numbers is None and kind != "yes/no":
        kind = "rating"
    elif kind == "count" and not 0 <= y.min() <= cutoffs.COUNT_STARTS_BY:
        kind = "measure"  # No family counts from anywhere else.
    elif kind == "rating" and response.levels > cutoffs.FEW_RATINGS:
        kind = "count" if y.min() == 0 and kinds.skewness(y) > 1 else "measure"
    if kind in ("count", "rating"):
        pool.guessed["kind"] = kinds.EVIDENCE[kind]
    answers = {f"It is a {own}": {"kind": own} for own in ("count", "measure")}
    if total := next((c.name for c in pool.free if _is_total(c, response)), None):
        pool.take(total)
        events = f"cbind({quote(text)}, {quote(total)} - {quote(text)})"
        answers = {f"It is out of {total}": {"response": events}, **answers}
        pool.ask("kind", f"Is {text} a number out of {total}?", answers)
    elif kind == "count":
        pool.ask("kind", f"Is {text} a count of events, or a measure?", answers)
    return kind
