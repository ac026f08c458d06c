"""The model that a statistician would start from, read from what varies within what."""

from dataclasses import replace
from typing import Any

import numpy as np

from .. import cutoffs
from ..arrays import Groups
from ..errors import InputError
from ..formula import Frame, quote
from ..names import suggests
from ..table import Table
from ..text import listing
from . import times
from .columns import Crossing, Values, switched_on
from .exposures import control_among
from .facts import Study
from .kinds import FAMILY_OF_KIND
from .pool import values_in
from .units import are_crossed, is_balanced


class Suggestion(str):
    """A formula. `why` gives its reason, and `options` are the fitter's keywords for it."""

    why: str
    study: Study
    options: dict[str, Any]

    @property
    def family(self) -> str:
        return str(self.options["family"])


class _Builder:
    """Each design adds its terms, and returns the reason for them."""

    def __init__(self, table: Table, study: Study, family: str) -> None:
        needed = [name for name in (*study.cluster, study.time, study.exposure) if name]
        self.study, self.frame = study, Frame.complete(table, needed)
        if not len(self.frame.rows):
            raise InputError(f"No row has all of {listing(needed)}.")
        names = (*needed, *study.groups, *study.covariates)
        self.columns = {name: values_in(self.frame, name) for name in names}
        self.linear, self.who = family == "gaussian", study.cluster[0]
        self.id = ":".join(map(quote, study.cluster))
        self.clusters = Groups.of(*(self.columns[name].groups.codes for name in study.cluster))
        self.x = self.columns[study.exposure] if study.exposure else None
        self.time = self.columns[study.time] if study.time else None
        self.order = times.in_order(self.frame, self.time) if self.time else None
        self.units = {self.id: self.clusters}
        self.fixed: list[str] = []
        for name in (name for name in study.groups if name != self.who):
            column = self.columns[name]
            few = column.levels < cutoffs.RANDOM_LEVELS
            if few and self.x and not column.holds_constant(self.x.groups.codes):
                self.fixed.append(self._factor(column))  # Too few to show a variance.
            else:
                self.units[quote(name)] = column.groups
        self.slopes: dict[str, list[str]] = {unit: [] for unit in self.units}
        self.errors: str | None = None

    @staticmethod
    def _factor(column: Values) -> str:
        return quote(column.name) if column.numbers is None else f"factor({quote(column.name)})"

    def _is_between(self, column: Values) -> bool:
        return self.clusters.holds_constant(column.groups.codes)

    def _is_planned(self, column: Values) -> bool:
        few = column.levels <= cutoffs.ARM_LEVELS
        return few and is_balanced(Crossing.of(self.clusters, column.groups))

    def has_levels(self, column: Values) -> bool:
        """A few numbers are a treatment's levels, unless they vary as they please."""
        few = column.levels <= min(cutoffs.ARM_LEVELS, self.clusters.count / 2)
        given = (few and self._is_between(column)) or self._is_planned(column)
        return column.numbers is None or column.levels == 2 or given

    def _term(self, column: Values) -> str:
        return self._factor(column) if self.has_levels(column) else quote(column.name)

    def _is_finest(self) -> bool:
        """Whether every other unit holds whole clusters."""
        return all(self.clusters.holds_constant(groups.codes) for groups in self.units.values())

    def _covariate(self, column: Values) -> str:
        """An earlier count predicts a later one on the scale of the link."""
        name = quote(column.name)
        if self._is_planned(column):
            return self._factor(column)
        counts = column.numbers is not None and column.whole and column.numbers.min() >= 0
        earlier = counts and self.study.kind == "count" and suggests("baseline", column.name)
        return f"log1p({name})" if earlier else name

    def _add_cells(self, unit: str, column: Values) -> bool:
        """An intercept for each level in each unit, if those cells have rows to tell it by."""
        cells = Groups.of(self.units[unit].codes, column.groups.codes)
        known = any(cells.same_as(groups) for groups in self.units.values())
        if known or len(cells.codes) < cutoffs.ROWS_A_UNIT * cells.count:
            return False
        name = f"{unit}:{quote(column.name)}"
        self.units[name], self.slopes[name] = cells, []
        return True

    def _let_vary(self, unit: str, column: Values) -> bool:
        """An effect that is seen again and again within a unit is judged against its variation."""
        groups = self.units[unit]
        cells = Groups.of(groups.codes, column.groups.codes)
        showing = int((np.bincount(groups.codes[cells.first]) > 1).sum())
        if 2 * showing < groups.count:
            return False
        if self.has_levels(column) and (column.levels > 2 or showing < cutoffs.MANY_UNITS):
            return self._add_cells(unit, column)
        rows = np.median(groups.sizes) >= cutoffs.ROWS_A_SLOPE
        if showing < cutoffs.MANY_UNITS or not rows or any(map(cells.same_as, self.units.values())):
            return False
        self.slopes[unit].append(self._term(column))
        return True

    @property
    def visits(self) -> int | None:
        """How many times there are, if the clusters share them."""
        assert self.time
        shared = Crossing.of(self.clusters, self.time.groups).coverage >= cutoffs.SHARED_VISITS
        return self.time.levels if shared or self.time.numbers is None else None

    def _trend(self) -> str:
        assert self.time and self.time.numbers is not None
        name = quote(self.time.name)
        if self.frame.table.column(self.time.name).kind == "date":
            return name
        start = self.time.numbers[self.time.known].min()
        return f"I({name} - {start:.0f})" if times.is_calendar(self.frame, self.time) else name

    def _units_of_arms(self) -> list[str]:
        """The cluster, and any group that was given the exposure as a whole."""
        assert self.time
        return [
            unit
            for unit, groups in self.units.items()
            if unit == self.id
            or (
                self.x
                and groups.holds_constant(self.x.groups.codes)
                and not groups.holds_constant(self.time.groups.codes)
                and not are_crossed(groups, self.clusters)
            )
        ]

    def over_time(self) -> str:
        """The exposure, if there is one besides the time, is fixed for each cluster."""
        assert self.time
        x, time, visits = self.x if self.x is not self.time else None, self.time, self.visits
        by = f"{self._term(x)} * " if x else ""
        untied = Crossing.of(self.clusters, time.groups).untied
        arms = x is not None and self.has_levels(x) and self.study.randomised is not False
        most = cutoffs.YES_NO_VISITS if self.study.kind == "yes/no" else cutoffs.SEPARATE_VISITS
        few = visits is not None and visits <= most
        if time.numbers is None or visits == 2 or (few and (arms or not untied)):
            self.fixed.append(f"{by}{self._factor(time)}")
            for unit in self._units_of_arms():
                self._add_cells(unit, time)
            compared = f"{x.name} is compared at" if x else "there is a mean for"
            start = f"Repeated measures: {compared} each {time.name}, with no shape assumed"
            cells = Groups.of(self.clusters.codes, time.groups.codes)
            enough = self.clusters.count >= cutoffs.CLUSTERS_A_VISIT * time.levels
            once = cells.count == len(cells.codes) and 2 < time.levels <= cutoffs.SEPARATE_VISITS
            if self.linear and enough and once and self._is_finest():
                self.errors = f"us({quote(time.name)} | {self.id})"
                del self.slopes[self.id]
                return f"{start}, and one {self.who}'s responses may correlate in any way (MMRM)."
            return f"{start}, and the rows of one {self.who} are alike."
        self.fixed.append(f"{by}{self._trend()}")
        rows = np.median(self.clusters.sizes)
        sloped = rows > (2 if self.linear else cutoffs.ROWS_A_SLOPE) and self.study.kind != "yes/no"
        for unit in self._units_of_arms():
            if sloped and self.units[unit].count >= cutoffs.RANDOM_LEVELS:
                self.slopes[unit].append(self._trend())
            if visits and unit == self.id:
                self._add_cells(unit, time)
        own = "line" if self.slopes[self.id] else "level"
        differ = f", and the trend may differ with {x.name}" if x else ""
        return f"A growth model: each {self.who} has its own {own} over {time.name}{differ}."

    def in_periods(self) -> str:
        """The exposure has levels, and changes from one period to another."""
        assert self.x and self.time
        x, time = self.x, self.time
        self.fixed += [self._term(x), self._factor(time)]
        self._add_cells(self.id, time)
        for unit in self._units_by_period():
            self._add_cells(unit, time)
        if self._is_wedge():
            return (
                f"A stepped wedge: {x.name} switches on as time passes, so each {time.name} has "
                "its own mean, and a trend cannot pass for an effect."
            )
        return (
            f"A crossover: {x.name} is compared within each {self.who}, and each {time.name} has "
            "its own mean."
        )

    def _units_by_period(self) -> list[str]:
        """The groups whose members all have the same exposure in any one period."""
        assert self.x and self.time
        groups = [quote(name) for name in self.study.groups if quote(name) in self.units]
        cells = {unit: Groups.of(self.units[unit].codes, self.time.groups.codes) for unit in groups}
        return [unit for unit, own in cells.items() if own.holds_constant(self.x.groups.codes)]

    def _is_wedge(self) -> bool:
        if not (self.x and self.order):
            return False
        return switched_on(Crossing.of(self.clusters, self.order), self.x.groups) is not None

    def _split(self, x: Values) -> bool:
        """A Mundlak term keeps what differs between clusters out of the effect within them."""
        if self.has_levels(x) or self.study.randomised or x.numbers is None:
            return False
        means = Groups.of(self.clusters.codes[x.known]).mean(x.numbers[x.known])
        if means.std() < cutoffs.MEANS_DIFFER * x.numbers[x.known].std() or len(means) < 5:
            return False
        self.fixed.append(f"ave({quote(x.name)}, {', '.join(map(quote, self.study.cluster))})")
        return True

    def within(self, partner: Values | None) -> str:
        """The exposure varies inside clusters: a diary, a panel, or an experiment in blocks."""
        assert self.x
        x, time = self.x, self.time
        self.fixed.append(f"{self._term(x)} * {self._term(partner)}" if partner else self._term(x))
        apart = f", apart from differences in its mean {x.name}" if self._split(x) else ""
        said = f"{x.name} is compared within each {self.who}{apart}"
        design = "A series" if time else "A factorial design" if partner else "Within clusters"
        if time:
            visits = self.visits or np.inf
            panel = visits <= cutoffs.MOST_PERIODS and times.is_calendar(self.frame, time)
            each = time.numbers is None or panel or visits <= cutoffs.SEPARATE_VISITS
            self.fixed.append(self._factor(time) if each else self._trend())
            said += f", allowing for {'each' if each else 'a trend in'} {time.name}"
            cells = Groups.of(self.clusters.codes, time.groups.codes)
            series = cells.count == len(cells.codes) and time.numbers is not None and time.whole
            long = np.median(self.clusters.sizes) > cutoffs.SEPARATE_VISITS
            if self.linear and series and long and self._is_finest():
                self.errors = f"ar1({quote(time.name)} | {self.id})"
                said += " and for errors that carry over"
            if visits < np.inf:
                self._add_cells(self.id, time)
            if panel:
                return f"A panel: {said}."
        units = [unit for unit in self.units if unit == self.id or unit in self._groups]
        varying = [unit for unit in units if self._let_vary(unit, x)]
        if partner and self._let_vary(self.id, partner) and self.id in varying:
            return f"{design}: {said}, as is {partner.name}, each with its own error term."
        names = " and ".join(
            self.who if unit == self.id else self._groups[unit] for unit in varying
        )
        differing = f", and its effect may differ by {names}" if varying else ""
        return f"{design}: {said}{differing}."

    @property
    def _groups(self) -> dict[str, str]:
        return {quote(name): name for name in self.study.groups}

    def between(self, partner: Values | None) -> str:
        """There is no time, and the exposure, if there is one, is fixed for each cluster."""
        others = [unit for unit in self.units if unit != self.id]
        if not (x := self.x):
            sources = listing([self.who, *(self._groups[unit] for unit in others)])
            return f"Nothing is compared, so the model tells how much the rows differ by {sources}."
        self.fixed.append(f"{self._term(x)} * {self._term(partner)}" if partner else self._term(x))
        for unit in others:
            if are_crossed(self.units[unit], self.clusters):
                self._let_vary(unit, x)
        if partner:
            self._let_vary(self.id, partner)
        return (
            f"Each {self.who} has one {x.name}, so its rows count as a group, and not one by one."
        )

    def build(self) -> str:
        x, time = self.x, self.time
        placed = (*self.study.groups, self.study.exposure, self.study.time, self.who)
        covariates = [self.columns[name] for name in self.study.covariates if name not in placed]
        planned = [column for column in covariates if self._is_planned(column)]
        factorial = x and self.has_levels(x) and not time and len(planned) == 1
        partner = planned[0] if factorial else None
        self.fixed += [self._covariate(column) for column in covariates if column is not partner]
        if x is None or x is time or self._is_between(x):
            return self.over_time() if time else self.between(partner)
        if time and self.has_levels(x) and (visits := self.visits):
            cells = Groups.of(self.clusters.codes, time.groups.codes)
            few = visits <= cutoffs.SEPARATE_VISITS or cells.count <= len(cells.codes) / 2
            if cells.holds_constant(x.groups.codes) and (few or self._is_wedge()):
                return self.in_periods()
        return self.within(partner)

    def on_groups(self) -> str:
        """A sentence on the further groups that have just an intercept."""
        plain = {unit for unit, slopes in self.slopes.items() if not slopes and unit != self.id}
        names = [name for unit, name in self._groups.items() if unit in plain]
        if not names or not (self.x or self.time):
            return ""
        return f" The rows of one {listing(names, conjunction='or')} are alike too."

    def right_side(self) -> str:
        random = [f"({' + '.join(own) or 1} | {unit})" for unit, own in self.slopes.items()]
        return " + ".join([*(self.fixed or ["1"]), *random, *filter(None, [self.errors])])


def suggestion(table: Table, study: Study, family: str | None = None) -> Suggestion:
    """`family` is the usual one for the study's kind of response, unless it is given."""
    if not study.response:
        raise InputError("No column seems to be what was measured. Name the response.")
    if not study.cluster:
        raise InputError(
            "No column seems to say whose each row is. Name the cluster, or if each person has one "
            "row with a column for each time, first make the data long."
        )
    family = family or FAMILY_OF_KIND[study.kind]
    builder = _Builder(table, study, family)
    why = builder.build() + builder.on_groups()
    response = quote(study.response) if study.response in table else study.response
    found = Suggestion(f"{response} ~ {builder.right_side()}")
    found.why, found.options = why, {"family": family}
    arms: tuple[str, ...] = ()
    if (x := builder.x) and x is not builder.time and builder.has_levels(x):
        column = table.column(x.name)
        arms = column.factor().levels
        if not column.listed and (control := control_among(arms)) not in (None, arms[0]):
            found.options["reference"] = {x.name: control}
            arms = (str(control), *(arm for arm in arms if arm != control))
    visits: tuple[str, ...] = ()
    if builder.time and builder.order and builder.visits:
        visits = tuple(
            table.column(builder.time.name).texts(builder.frame.rows[builder.order.first])
        )
    found.study = replace(study, arms=arms, visits=visits)
    return found
