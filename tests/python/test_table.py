"""Columns, data frames, reshaping and the reader's limits."""

import csv
import io
import pickle
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rfspeccheck.errors import InputError
from rfspeccheck.table import as_table, limits, read_table, wide_to_long

FIXTURES = Path(__file__).resolve().parents[1] / "fixtures"


def read(text, **options):
    return read_table(io.StringIO(text), **options)


def labels(column):
    codes, levels = column.factor()
    return [None if code < 0 else levels[code] for code in codes]


def test_reference_files_read_as_pandas_reads_them(shared):
    for path in (shared / "reference" / "data").glob("*.csv"):
        table, frame = read_table(path), pd.read_csv(path)
        assert list(table) == list(frame)
        pd.testing.assert_frame_equal(pd.DataFrame(dict(table)), frame, check_dtype=False)


@given(
    st.lists(
        st.tuples(st.floats(-1e12, 1e12), st.integers(0, 99), st.text('ab ,;"\t|\n', max_size=6)),
        min_size=3,
        max_size=30,
    ),
    st.sampled_from(",;\t"),
)
def test_what_the_csv_module_writes_is_read_back(rows, separator):
    out = io.StringIO()
    written = [(y, t, f"x{note}x") for y, t, note in rows]
    csv.writer(out, delimiter=separator).writerows([("y", "t", "note"), *written])
    table = read(out.getvalue(), decimal=".")
    assert list(zip(*table.values(), strict=True)) == written


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('x,y\n"1,234.5",1\n987,2\n', [1234.5, 987]),
        ('x,y\n"1,234",1.5\n987,2.5\n', [1234, 987]),
        ("x;y\n1.234,5;1\n987;2\n", [1234.5, 987]),
        ("x;y\n1,234;1,5\n987;2,5\n", [1.234, 987]),
        ("x;y\n1 234,5;1\n\u22125;2\n", [1234.5, -5]),
        ("x,y\n1.234,1\n987,2\n", [1.234, 987]),
        ("x,y\n12%,1\n7.5%,2\n", [12, 7.5]),
    ],
)
def test_grouped_digits_and_signs(text, expected):
    assert read(text).column("x").numbers().tolist() == expected


@pytest.mark.parametrize("text", ["x;y\n1,234;1\n987;2\n", "x;y\n1.234;1,5\n987;2,5\n"])
def test_a_mark_that_reads_both_ways_is_a_question(text):
    with pytest.raises(InputError, match="point or a comma"):
        read(text).column("x").numbers()
    answers = {read(text, decimal=mark)["x"][0] for mark in ".,"}
    assert answers == {1.234, 1234}


def test_the_answer_about_a_mark_spares_a_column_that_needs_none():
    table = read("x\ty\n1,234\t2.5\n", decimal=",")
    assert (table["x"][0], table["y"][0]) == (1.234, 2.5)


def test_long_ids_held_as_floats_are_refused():
    with pytest.raises(InputError, match="rounded"):
        as_table({"id": [float(2**62), float(2**62 + 1)]}).column("id").factor()


def test_a_percent_among_proportions_is_a_stray():
    with pytest.raises(InputError, match="'40%'"):
        read("x,y\n0.1,1\n0.2,1\n40%,2\n").column("x").numbers()


def test_a_mostly_censored_column_is_still_numeric():
    column = read("x,y\n" + "<0.5,1\n" * 9 + "0.7,1\n0.9,1\n").column("x")
    assert column.is_numeric


def test_level_order_and_identity():
    table = read("a,b,c\n10,b,007\n9,B2,7\n9.5,é,9007199254740993123\n,a,9007199254740993124\n")
    assert table.column("a").factor().levels == ("9", "9.5", "10")
    assert table.column("b").factor().levels == ("B2", "a", "b", "é")
    assert len(table.column("c").factor().levels) == len(set(table["c"])) == 4


def test_times_as_column_names_are_a_header():
    assert list(read("name,0,2,4\nS1,5,6,7\nS2,5,7,9\n")) == ["name", "0", "2", "4"]
    assert read("S0,4,5,6\nS1,5,6,7\nS2,5,7,9\n").n_rows == 3


def test_a_label_total_that_recurs_is_data():
    assert read("scale,y,t\nA,1,1\nTotal,2,1\nA,3,2\nTotal,4,2\n").n_rows == 4


@pytest.mark.parametrize(
    ("above", "below", "rows"),
    [
        ("id,t,y\n", "Max,1,3.5\n", 9),
        ("id,t,y\n", "Ann Lee,NA,NA\n# 3,1,4\n", 10),
        ("id,t,y\nS0,ND,ND\n", "", 9),
        ("S0,0,ND\n", "", 9),
        ("id,t,y\n", "Max,1,3.5\nMean,1.5,3\nSD,1,2\nN,9,9\n", 9),
        ("id,t,y\n", "Min,0,0\nMax,3,7\nTotal (all),12,28\n", 8),
    ],
)
def test_rows_that_only_resemble_headers_or_totals_are_kept(above, below, rows):
    body = "".join(f"S{i // 4},{i % 4},{i}.5\n" for i in range(8))
    assert read(above + body + below).n_rows == rows


def test_long_files_keep_every_row_in_order():
    table = read("a,b\n" + "".join(f"{i},{i % 7}\n" for i in range(60_001)) + "Total,5\n")
    assert np.array_equal(table["a"], np.arange(60_001))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"seperator": ";"}, "Did you mean 'separator'"),
        ({"types": {"Y": "text"}}, "Did you mean 'y'"),
        ({"dates": "european"}, "'dmy', 'mdy'"),
        ({"rename": {"x": "y"}}, "both be named"),
        ({"skip": -1}, "whole number"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(InputError, match=message):
        read("x,y\n1,2\n", **options)


def test_data_frames_by_position_and_unchanged():
    frame = pd.DataFrame(
        {
            "count": pd.array([1, None, 3], dtype="Int64"),
            "id": pd.array([2**62, None, 2**62 + 1], dtype="Int64"),
            "dose": pd.Categorical(["low", "high", None], ["low", "unused", "high"]),
            "when": pd.to_datetime(["1970-01-02", None, "1970-01-04"]),
            "zoned": pd.to_datetime(["1970-01-02", None, "1970-01-04"], utc=True),
            "lag": pd.to_timedelta([24, None, 72], unit="h"),
            "site": pd.array(["b", None, "a"], dtype="string"),
            "diet": ["1", "2", "1"],
            "mixed": [1, None, 3.0],
        }
    ).set_axis(["r", "r", "a"])
    before = frame.copy(deep=True)
    table = as_table(frame)
    for name in ("count", "when", "zoned", "lag", "mixed"):
        np.testing.assert_array_equal(table.column(name).numbers(), [1, np.nan, 3])
    assert labels(table.column("id")) == [str(2**62), None, str(2**62 + 1)]
    assert table.column("dose").factor().levels == ("low", "high")
    assert labels(table.column("site")) == ["b", None, "a"]
    assert not table.column("diet").is_numeric
    pd.testing.assert_frame_equal(frame, before)


def test_an_array_stays_writable_and_later_changes_do_not_reach_the_table():
    values = np.array([1.0, 2.0])
    column = as_table({"y": values}).column("y")
    values[0] = 5
    assert column.numbers()[0] == 1


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ({"y": [1, 2], "x": [1]}, "differ in length"),
        ({"y": np.ones((2, 2))}, "one-dimensional"),
        ({"y": ["1.5", "<0.5", "2"]}, "row 2 has '<0.5'"),
        ({"y": ["a", "b"]}, "holds text"),
        ({"Y": [1]}, "Did you mean 'Y'"),
        (pd.DataFrame([[1, 2]], columns=["y", "y"]), "more than one column"),
        ([[1, 2]], "not list"),
    ],
)
def test_bad_data(data, message):
    with pytest.raises(InputError, match=message):
        as_table(data).column("y").numbers()


def test_wide_to_long_agrees_with_pandas():
    rng = np.random.default_rng(1)
    wide = pd.DataFrame(rng.normal(size=(4, 6)), columns=["y0", "y2", "y10", "x0", "x2", "x10"])
    wide = wide.assign(pig=list("abcd"), sex=list("fmfm"))
    wide.loc[1, "y2"] = np.nan
    long = wide_to_long(wide, {"y": ["y0", "y2", "y10"], "x": ["x0", "x2", "x10"]}, id="pig")
    expected = pd.wide_to_long(wide, ["y", "x"], i="pig", j="time").sort_index().reset_index()
    ours = pd.DataFrame(dict(long))
    pd.testing.assert_frame_equal(ours, expected[list(ours)], check_dtype=False)


def test_wide_to_long_keeps_word_order_ids_and_doubts():
    table = read("pre,post\n1,2\n3,<4\n5,6\n")
    long = wide_to_long(table, ["pre", "post"], times=["pre", "post"])
    assert long.column("time").factor().levels == ("pre", "post")
    assert long["id"].tolist() == [1, 1, 2, 2, 3, 3]
    with pytest.raises(InputError, match=r"'post'.*row 2"):
        long.column("value").numbers()


@pytest.mark.parametrize(
    ("columns", "options", "message"),
    [
        (["day7", "age"], {}, "Give a time for each"),
        (["day7"], {}, "at least two"),
        (["day7", "month1"], {"times": [1, 1]}, "time of its own"),
        (["day7", "month1"], {"times": [1]}, "2 repeated columns but 1"),
        (["day7", "month1"], {"times": [7, 30], "value": "age"}, "name of its own"),
        (["day7", "month1"], {"times": [7, 30], "id": "agee"}, "Did you mean 'age'"),
    ],
)
def test_wide_to_long_refusals(columns, options, message):
    with pytest.raises(InputError, match=message):
        wide_to_long({"day7": [1], "month1": [2], "age": [3]}, columns, **options)


def rewritten(name, member, change):
    source, out = zipfile.ZipFile(FIXTURES / name), io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for entry in source.namelist():
            content = source.read(entry)
            archive.writestr(entry, change(content) if entry == member else content)
    return out.getvalue()


SHEET = "xl/worksheets/sheet2.xml"
TOO_LARGE = {
    "MB": lambda: bytes(limits.MAX_BYTES + 1),
    "rows": lambda: b"a,b\n" + b"1,2\n" * (limits.MAX_ROWS + 200),
    "columns": lambda: (b"1," * limits.MAX_COLUMNS + b"1\n") * 3,
    "cells": lambda: (b"1," * 100 + b"1\n") * (limits.MAX_CELLS // 100),
    "characters": lambda: b"a,b\n" + b"," * limits.MAX_LINE + b"1\n",
    "Unpacked": lambda: rewritten(
        "sleepstudy.xlsx", SHEET, lambda xml: xml + b" " * limits.MAX_UNPACKED_BYTES
    ),
    "far from the table": lambda: rewritten(
        "sleepstudy.xlsx", SHEET, lambda xml: xml.replace(b'"E185"', b'"XFD1048576"')
    ),
    "sheet spans": lambda: rewritten(
        "sleepstudy.ods",
        "content.xml",
        lambda xml: xml.replace(b"-row>", b'-row table:number-rows-repeated="999999999">', 1),
    ),
}


@pytest.mark.parametrize("limit", TOO_LARGE)
def test_limits(limit):
    with pytest.raises(InputError, match=limit):
        read_table(TOO_LARGE[limit]())


def test_limit_on_levels():
    with pytest.raises(InputError, match="different labels"):
        as_table({"id": np.arange(limits.MAX_LEVELS + 1)}).column("id").factor()


def test_a_row_says_where_it_is_in_the_users_file():
    table = read_table(b"My study\n\nid,w0,w4,f0,f4\na,1,2,5,6\n\nb,3,4,7,8\n")
    assert [table.place(0), table.place(1)] == ["line 4 of the file", "line 6 of the file"]
    long = pickle.loads(pickle.dumps(wide_to_long(table, {"w": ["w0", "w4"], "f": ["f0", "f4"]})))
    assert long.place(3) == "line 6 of the file, column 'w4'"
    assert long.place(2, "f") == "line 6 of the file, column 'f0'"
    assert as_table({"y": [5, 6]}).place(1) == "row 1 of the data (counting from 0)"
