"""One small trial, written as its many owners might have kept it."""

import io
import random
import zipfile
from dataclasses import dataclass
from xml.sax.saxutils import escape

import numpy as np
import pandas as pd
import polars as pl
import pyreadstat

PEOPLE, WEEKS = 24, (0, 2, 4, 13)
ARMS = ("control", "Drug")
VISITS = {
    "numbers": WEEKS,
    "weeks": tuple(f"Week {week}" for week in WEEKS),
    "units": ("Baseline", "Week 2", "Week 4", "Month 3"),
    "stages": ("Post-treatment", "3 months", "6 months", "12 months"),
    "words": ("Intake", "Discharge", "Review", "Close"),
}
WIDE_NAMES = (
    ("y_w0", "y_w2", "y_w4", "y_w13"),
    ("y week 0", "y week 2", "y week 4", "y week 13"),
    ("y_baseline", "y_week2", "y_week4", "y_month3"),
)
LABELLING = ("sav", "dta")


def study():
    """Long, by person and visit. Sex is laid out alike in both arms, and some people leave."""
    rng = np.random.default_rng(7)
    person, visit = np.divmod(np.arange(PEOPLE * 4), 4)
    arm = person // (PEOPLE // 2)
    y = 50 + 3 * rng.normal(size=(PEOPLE, 4)).cumsum(axis=1).ravel() + arm * visit
    y = np.where((person % 5 == 0) & (visit > 1), np.nan, y.round(1))
    sex = np.array(["F", "M"])[person % 12 // 6]
    return pd.DataFrame({"id": person, "arm": arm, "sex": sex, "visit": visit, "y": y})


@dataclass(frozen=True)
class Layout:
    """`gap` is how a missing response is written."""

    form: str
    wide: bool
    visits: str
    coded: bool
    ids: str
    rows: str
    gap: str
    summaries: bool
    seed: int

    @classmethod
    def drawn(cls, seed):
        pick = random.Random(seed).choice
        form = pick(["csv", "semicolons", "xlsx", "sav", "dta", "xpt", "pandas", "polars"])
        wide, labels = pick([True, False]), form in LABELLING
        return cls(
            form=form,
            wide=wide,
            visits=pick(list(VISITS)),
            coded=labels and pick([True, True, False]),
            ids=pick(["numbers", "text", "within arms"]),
            rows=pick(["by person", "by visit", "shuffled", "alphabetical"]),
            gap=pick(["empty", "99.9", *["refused"] * labels]),
            summaries=wide and form in ("csv", "semicolons", "xlsx") and pick([True, False]),
            seed=seed,
        )

    @property
    def options(self):
        """All that the owner says unasked."""
        return {"missing": [99.9]} if self.gap == "99.9" else {}

    def written(self, folder):
        """A file's bytes, or a data frame."""
        frame, labels = self._frame()
        if self.form in ("pandas", "polars"):
            return frame if self.form == "pandas" else pl.DataFrame(frame.to_dict("list"))
        rows = [list(frame), *frame.astype(object).where(frame.notna(), "").to_numpy().tolist()]
        if self.summaries:
            for end in (PEOPLE + 1, PEOPLE // 2 + 1):
                rows[end:end] = [_summary(frame, name) for name in ("Mean", "SD")]
        if self.form == "xlsx":
            return workbook({"Codebook": [[name, "A column"] for name in frame], "Data": rows})
        if self.form in ("csv", "semicolons"):
            text = "\n".join(";".join(map(str, row)) for row in rows)
            return text.replace(*(";," if self.form == "csv" else ".,")).encode()
        return _statistical(frame, labels, folder / f"study.{self.form}")

    def _frame(self):
        frame, rng, labels = study(), random.Random(self.seed), {}
        frame["y"] = frame["y"].fillna({"empty": np.nan, "99.9": 99.9, "refused": -1}[self.gap])
        frame["order"], frame["person"] = frame["visit"], frame["id"]
        frame["id"] = frame["id"] % (PEOPLE // 2 if self.ids == "within arms" else PEOPLE) + 1
        if self.ids == "text":
            frame["id"] = [f"P{number}" for number in frame["id"]]
        if self.coded:
            labels = {"arm": dict(enumerate(ARMS))}
        else:
            frame["arm"] = np.array(ARMS)[frame["arm"]]
        if self.wide:
            names = rng.choice(
                WIDE_NAMES[::2] if self.form in ("sav", "dta", "xpt") else WIDE_NAMES
            )
            values = frame["y"].to_numpy().reshape(-1, 4)
            frame = frame[::4][["id", "arm", "sex"]].assign(
                **dict(zip(names, values.T, strict=True))
            )
            frame = (
                frame.sample(frac=1, random_state=self.seed) if self.rows == "shuffled" else frame
            )
        else:
            names, words = ["y"], VISITS[self.visits]
            if self.coded and self.visits != "numbers":
                labels["visit"] = dict(zip(WEEKS, words, strict=True))
            frame["visit"] = np.array(WEEKS if "visit" in labels else words)[frame["order"]]
            keys = {"by visit": ["order", "person"], "alphabetical": ["person", "visit"]}
            frame = frame.sort_values(keys.get(self.rows, ["person", "order"]))
            frame = (
                frame.sample(frac=1, random_state=self.seed) if self.rows == "shuffled" else frame
            )
            frame = frame.drop(columns=["order", "person"])
        labels |= {name: {-1: "Refused"} for name in names if self.gap == "refused"}
        rest = rng.sample(list(frame)[1:], len(frame.columns) - 1)
        place = 0 if self.summaries else rng.randrange(len(rest))
        return frame[[*rest[:place], "id", *rest[place:]]], labels


def _summary(frame, name):
    figures = frame.filter(like="y").agg("mean" if name == "Mean" else "std").round(2)
    return [name if column == "id" else figures.get(column, "") for column in frame]


def _statistical(frame, labels, path):
    if path.suffix == ".sav":
        pyreadstat.write_sav(frame, path, variable_value_labels=labels)
    elif path.suffix == ".dta":
        single = {name: np.float32 for name in frame if name.startswith("y")}
        frame.astype(single).to_stata(path, write_index=False, value_labels=labels, version=118)
    else:  # A second data set follows.
        pyreadstat.write_xport(frame, path, table_name="TRIAL")
        first = path.read_bytes()
        pyreadstat.write_xport(pd.DataFrame({"site": [1.0, 2.0]}), path, table_name="SITES")
        return first + path.read_bytes()[240:]
    return path.read_bytes()


def workbook(sheets):
    """The least that is an .xlsx file, from each sheet's rows."""
    spaces = "http://schemas.openxmlformats.org"
    main, links = f"{spaces}/spreadsheetml/2006/main", f"{spaces}/officeDocument/2006/relationships"

    def cell(value):
        if isinstance(value, str):
            return f'<c t="inlineStr"><is><t>{escape(value)}</t></is></c>'
        return f"<c><v>{value}</v></c>"

    def relations(targets):
        each = (
            f'<Relationship Id="r{k}" Type="{links}/{kind}" Target="{to}"/>'
            for k, (kind, to) in enumerate(targets)
        )
        start = f'<Relationships xmlns="{spaces}/package/2006/relationships">'
        return f"{start}{''.join(each)}</Relationships>"

    listed = (
        f'<sheet name="{name}" sheetId="{k + 1}" r:id="r{k}"/>' for k, name in enumerate(sheets)
    )
    paths = [f"worksheets/sheet{k + 1}.xml" for k in range(len(sheets))]
    with zipfile.ZipFile(out := io.BytesIO(), "w") as book:
        book.writestr("_rels/.rels", relations([("officeDocument", "xl/workbook.xml")]))
        book.writestr(
            "xl/_rels/workbook.xml.rels", relations(("worksheet", path) for path in paths)
        )
        start = f'<workbook xmlns="{main}" xmlns:r="{links}">'
        book.writestr("xl/workbook.xml", f"{start}<sheets>{''.join(listed)}</sheets></workbook>")
        for path, rows in zip(paths, sheets.values(), strict=True):
            cells = "".join(f"<row>{''.join(map(cell, row))}</row>" for row in rows)
            book.writestr(
                f"xl/{path}",
                f'<worksheet xmlns="{main}"><sheetData>{cells}</sheetData></worksheet>',
            )
    return out.getvalue()
