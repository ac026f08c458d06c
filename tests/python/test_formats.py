"""Files that LibreOffice and haven wrote (see fixtures/files/make.py), encodings, and frames."""

import io
import re
import struct
import zipfile
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest

from rfspeccheck import InputError, as_table, fit_lmm, read_table
from rfspeccheck.table import limits

FILES = Path(__file__).resolve().parents[1] / "fixtures" / "files"
STATISTICAL = [
    "trial.sav",
    "trial.zsav",
    "trial.dta",
    "trial-12.dta",
    "trial.sas7bdat",
    "trial.xpt",
]
WORKBOOKS = ["trial.xlsx", "trial.xls", "trial.ods"]
FORMULA = "Reaction ~ Days + Arm + Visit + Awake + (1 | Subject)"
CLEAN = read_table(FILES / "trial.csv")


@pytest.mark.parametrize("name", STATISTICAL + WORKBOOKS)
def test_one_table_in_each_format_gives_one_fit(name):
    table = read_table(FILES / name)
    for column in ("Reaction", "Days", "Subject", "Arm", "Visit", "Awake"):
        np.testing.assert_array_equal(table[column], CLEAN[column])
    fit = fit_lmm(FORMULA, table)
    assert (len(fit.rows), fit.loglik) == (177, pytest.approx(fit_lmm(FORMULA, CLEAN).loglik))


@pytest.mark.parametrize("name", STATISTICAL)
def test_types_that_only_these_files_hold(name):
    table = read_table(FILES / name, rename={"Stamp": "At"})
    assert table["At"][0] == np.datetime64("2024-02-25T06:00")
    assert table.column("Region").factor().levels == ("EU", "NA")
    assert table["Mood"][:5].tolist() == [1, 2, 3, 4, 5]  # Only its ends have labels.
    assert table.place(3) == "case 4 of the file"


@pytest.mark.parametrize("name", ["trial.sav", "trial.dta"])
def test_labelled_codes_are_categories_in_their_own_order(name):
    table = read_table(FILES / name)
    assert table.column("Arm").factor().levels == ("placebo", "mała", "duża")
    with pytest.raises(InputError, match="value labels") as raised:
        fit_lmm("Reaction ~ log(Arm) + (1 | Subject)", table)
    codes = read_table(FILES / name, **raised.value.details["fixes"][0]["options"])
    assert codes["Arm"][::10][:3].tolist() == [1, 2, 3]
    for code in (2, "mała"):
        assert read_table(FILES / name, missing={"Arm": [code]}).column("Arm").missing.sum() == 60


@pytest.mark.parametrize("name", STATISTICAL + WORKBOOKS)
def test_a_file_that_was_cut_short_is_refused(name):
    content = (FILES / name).read_bytes()
    with pytest.raises(InputError, match="damaged"):
        read_table(content[: len(content) * 2 // 3 | 1])


def test_an_xls_cell_in_no_possible_column_is_refused():
    content = bytearray((FILES / "trial.xls").read_bytes())
    text_cell = list(re.finditer(rb"\xfd\0\x0a\0", content))[50]
    struct.pack_into("<H", content, text_cell.end() + 2, 6000)
    with pytest.raises(InputError, match="damaged"):
        read_table(content)


@pytest.mark.parametrize("name", STATISTICAL + WORKBOOKS)
def test_an_oversized_file_is_refused(name, monkeypatch):
    monkeypatch.setattr(limits, "MAX_ROWS", 100)
    with pytest.raises(InputError, match="limit of 100 rows"):
        read_table(FILES / name)


def test_a_file_that_claims_too_many_rows_is_refused_from_its_header():
    content = bytearray((FILES / "trial-12.dta").read_bytes())
    struct.pack_into("<i", content, 6, 2_000_000)
    with pytest.raises(InputError, match="limit of 1,000,000 rows"):
        read_table(content)


def with_sheet(edit):
    with (
        zipfile.ZipFile(FILES / "trial.xlsx") as old,
        zipfile.ZipFile(out := io.BytesIO(), "w") as new,
    ):
        for name in old.namelist():
            new.writestr(name, edit(old.read(name)) if "sheet2" in name else old.read(name))
    return out.getvalue()


def test_formulas_with_no_stored_value_say_so():
    assert read_table(FILES / "trial.xlsx")["Double"][:3].tolist() == [0, 2, 4]
    table = read_table(with_sheet(lambda xml: re.sub(rb"</f><v>\d+</v>", b"</f><v/>", xml)))
    with pytest.raises(InputError, match=r"'Double' has formulas with no stored value: 180.*row 2"):
        fit_lmm("Reaction ~ Double + (1 | Subject)", table)


def test_a_percentage_is_its_fraction_only_where_a_workbook_stores_that():
    """As docs/files.md explains: the reader is given a cell's value, and never its format."""
    cell = re.compile(rb't="n"><f.*?</f><v>\d+</v>')
    stored = with_sheet(lambda xml: cell.sub(b't="n"><v>0.12</v>', xml))
    spelt = with_sheet(lambda xml: cell.sub(b't="inlineStr"><is><t>12%</t></is>', xml))
    assert [read_table(file)["Double"][0] for file in (stored, spelt)] == [0.12, 12]


def test_the_data_is_found_behind_a_codebook_even_if_its_numbers_are_text():
    number = re.compile(rb't="n">(?:<f.*?</f>)?<v>([^<]*)</v>')
    as_text = with_sheet(lambda xml: number.sub(rb't="inlineStr"><is><t>\1</t></is>', xml))
    assert read_table(as_text).layout["sheet"] == "Data"


def test_a_sheet_that_fails_offers_the_others():
    with pytest.raises(InputError, match="Sheet 'Empty' is empty") as raised:
        read_table(FILES / "trial.ods", sheet="Empty")
    assert [fix["options"]["sheet"] for fix in raised.value.details["fixes"]] == ["Key", "Data"]


def test_text_that_libreoffice_saved_for_central_europe():
    with pytest.raises(InputError, match="'mała' as Central European"):
        read_table(FILES / "trial-Data.csv")
    table = read_table(FILES / "trial-Data.csv", encoding="windows-1250")
    np.testing.assert_array_equal(table["Arm"], CLEAN["Arm"])


@pytest.mark.parametrize(
    ("word", "encoding"),
    [
        *((word, "cp1250") for word in ("płeć", "věk", "idő", "mężczyzna")),
        *((word, "mac_roman") for word in ("Größe", "Café", "âge", "Genève")),
        *[("пол", "cp1251"), ("φύλο", "cp1253"), ("yaş", "cp1254"), ("גיל", "cp1255")],
        *((word, "cp1250") for word in ("Gdańsk", "bărbat", "lékař", "čas")),
        *[("Rīga", "cp1257"), ("да", "cp1251"), ("año", "mac_roman"), ("男", "cp932")],
        *[("Tromsø", "cp1252"), ("µg/m³", "cp1252")],  # Western, but likelier as another word.
        *[("성별", "cp949"), ("性別", "cp932"), ("性别", "gb18030")],
    ],
)
def test_another_encoding_is_a_question_with_the_right_answer_in_it(word, encoding):
    content = f"id,{word}\n1,2\n3,4\n".encode(encoding)
    with pytest.raises(InputError, match="encoded") as raised:
        read_table(content)
    (fix,) = [fix for fix in raised.value.details["fixes"] if f"'{word}'" in fix["label"]]
    assert list(read_table(content, **fix["options"])) == ["id", word]


@pytest.mark.parametrize(
    "word",
    ["Größe", "âge", "São", "região", "ações", "kön", "µg/l", "°C", "it’s", "nº", "Genève"],
)
def test_western_text_is_read_and_shown(word):
    table = read_table(f"id,{word}\n1,2\n3,4\n".encode("cp1252"))
    assert list(table) == ["id", word]
    assert f"Windows-1252, as in '{word}'" in table.notes[0]


def test_the_word_that_is_shown_tells_the_likeliest_encodings_apart():
    with pytest.raises(InputError) as raised:
        read_table("férfi,súly,nő\n1,2,3\n4,5,6\n".encode("cp1250"))
    assert raised.value.details["fixes"][0]["label"] == "Read 'nő' as Central European"


def test_unicode_with_a_stray_byte_is_not_taken_for_western_text():
    with pytest.raises(InputError, match="encoded"):
        read_table("id,durée\nCafé,2\n".encode() + "élevé,4\n".encode("cp1252"))


def test_an_unknown_encoding():
    with pytest.raises(InputError, match="not a known encoding"):
        read_table(FILES / "trial.csv", encoding="polish")


BODY = "".join(f"S{i},{i}.5,{i + 2}\n" for i in range(2, 12))


@pytest.mark.parametrize(
    ("top", "n_rows"),
    [
        ("Sleep study,Site A,Spring 2024\nid,y,x\n", 10),
        ("Exported:,2024-01-31,Smith\nid,y,x\n", 10),
        ("id,y,x\ncode,ms,days\n", 10),
        ("id,y,x\nWho it is,Reaction time,Days awake\n", 10),
        ("id,y,x\nS1,ND,ND\n", 11),
        ("id,y,x\nAnna,n.d.,<LOD\n", 11),
        ("id,y,x\nS1,lost,lost\n", 11),
    ],
)
def test_the_header_among_titles_and_units(top, n_rows):
    table = read_table((top + BODY).encode())
    assert (list(table), table.n_rows) == (["id", "y", "x"], n_rows)


def test_two_rows_that_could_be_the_header_are_a_question():
    content = ("Trial,Oslo,Spring\nid,y,x\n" + BODY).encode()
    with pytest.raises(InputError, match="Either of two rows") as raised:
        read_table(content)
    tables = [read_table(content, **fix["options"]) for fix in raised.value.details["fixes"]]
    assert [(next(iter(t)), t.n_rows) for t in tables] == [("Trial", 10), ("id", 10)]


def test_words_with_the_row_names_of_r():
    table = read_table(b'"","ward","result"\n"1","north","yes"\n"2","south","no"\n"3","north","no"')
    assert (list(table)[1:], table.n_rows) == (["ward", "result"], 3)


def test_digits_typed_at_full_width():
    assert read_table("id,y\na,－２６．５\nb,3\nc,４\n".encode())["y"].tolist() == [-26.5, 3, 4]


def test_ids_written_only_on_each_persons_first_row():
    data = dict(CLEAN) | {"Subject": np.where(CLEAN["Days"] == 0, CLEAN["Subject"], None)}
    with pytest.raises(InputError, match=r"Subject is empty in 162 of 180 rows.*every row"):
        fit_lmm("Reaction ~ Days + (1 | Subject)", data)


def test_polars_frames():
    frame = pl.read_csv(FILES / "trial.csv", try_parse_dates=True)
    frame = frame.with_columns(pl.col("Arm").cast(pl.Enum(["placebo", "mała", "duża"])))
    fit = fit_lmm(FORMULA, frame)
    assert fit.loglik == pytest.approx(fit_lmm(FORMULA, CLEAN).loglik)
    assert as_table(frame).column("Arm").factor().levels == ("placebo", "mała", "duża")
    gaps = {"n": [2**60, None], "b": [True, None], "t": [timedelta(hours=6), None]}
    gaps |= {"d": [date(1970, 1, 3), None], "s": ["NA", None]}
    table = as_table(pl.DataFrame(gaps))
    assert [table.column(name).missing.tolist() for name in gaps] == [[False, True]] * 5
    assert [table.column(name).values[0] for name in "nbtd"] == [2**60, 1, 0.25, 2]
    with pytest.raises(InputError, match="Collect it"):
        as_table(frame.lazy())


@pytest.mark.parametrize("make", [dict, pd.DataFrame])
def test_the_string_na_in_a_frame_is_a_label(make):
    table = as_table(make({"region": ["NA", "EU", None, np.nan], "y": ["1.5", "NA", "2", "3"]}))
    assert table["region"].tolist() == ["NA", "EU", None, None]
    assert table.column("y").missing.tolist() == [False, True, False, False]


def test_damage_that_crashes_the_library_is_a_refusal():
    content = bytearray((FILES / "trial.sav").read_bytes())
    content[520] = 0
    with pytest.raises(InputError, match="damaged"):
        read_table(content)


@pytest.mark.parametrize("separator", ",;|")
def test_a_number_in_the_last_label_does_not_make_blanks_the_separator(separator):
    text = "id,y,visit\nP1,5,Week 0\nP1,,Week 2\nP2,7,Week 0\n".replace(",", separator)
    assert read_table(text.encode())["visit"].tolist() == ["Week 0", "Week 2", "Week 0"]


def test_labels_that_differ_by_a_full_stop_are_a_question():
    content = b"arm,y\nPlacebo.,1\nPlacebo,2\nPlacebo,3\n"
    with pytest.raises(InputError, match="only by a full stop"):
        read_table(content).column("arm").factor()
    assert read_table(content, labels={"arm": "merge"}).column("arm").factor().levels == (
        "Placebo",
    )
