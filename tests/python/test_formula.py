import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import rfspeccheck as rf
from rfspeccheck.formula import (
    Coding,
    Frame,
    build_matrix,
    columns_of,
    parse_expression,
    parse_formula,
    parse_predictors,
    quote,
    spell,
)
from rfspeccheck.formula.syntax import Text

DATA = {
    "y": [3.0, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8],
    "x": [0.0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 11, 15],
    "a": list("pqrpqrpqrpqr"),
    "b": list("uuvvuuvvuuvv"),
    "id": [1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3],
}


@pytest.mark.parametrize(
    ("right", "expanded"),
    [
        ("a * b", "a + b + a:b"),
        ("b:a + a", "a + b:a"),
        ("a * b * c - a:b:c", "a + b + c + a:b + a:c + b:c"),
        ("(a + b + c)^2", "a + b + c + a:b + a:c + b:c"),
        ("a / b / c", "a + a:b + a:b:c"),
        ("(a + b) / c", "a + b + a:b:c"),
        ("0 + a", "0 + a"),
        ("a - 1", "0 + a"),
        ("-1 + a", "0 + a"),
        ("I(-x^2/3+1e-3)", "I(-x^2/3 + 0.001)"),
        ("(x | g)", "1 + (x | g)"),
        ("(1 + x + z || g)", "1 + (1 | g) + (0 + x | g) + (0 + z | g)"),
        ("(1 | a/b/c)", "1 + (1 | c:b:a) + (1 | b:a) + (1 | a)"),
        ("`body mass` + größe + 体重", "`body mass` + größe + 体重"),
    ],
)
def test_terms_expand_as_in_lme4(right, expanded):
    assert parse_formula(f"y ~ {right}").spell() == f"y ~ {expanded}"


@given(st.text(min_size=1, max_size=12))
def test_any_name_survives_quoting(name):
    assert parse_formula(f"{quote(name)} ~ 1").response.name == name


@given(st.text("xy1 ~+-*/:^|(),`I.='", max_size=25))
def test_any_text_parses_or_is_refused_plainly(text):
    try:
        formula = parse_formula(f"y ~ {text}")
    except rf.InputError as error:
        assert "column" in str(error)
    else:
        assert parse_formula(formula.spell()).response == formula.response


@pytest.mark.parametrize(
    ("formula", "message", "column"),
    [
        ("y ~ x z + (1 | id)", "Expected an operator", 7),
        ("y ~ x + (1 | id", "never closed", 9),
        ("y ~ `x + (1 | id)", "closing backtick", 5),
        ("y = x", "Write ~", 3),
        ("y ~ x + 1 | id", "in parentheses", 5),
        ("y ~ x^2 + (1 | id)", r"write I\(x\^2\)", 5),
        ("y ~ x + (1 | idd)", "no column 'idd'. Did you mean 'id'", 14),
        ("y ~ lgo(x) + (1 | id)", "no function 'lgo'. Did you mean 'log'", 5),
        ("y ~ poly(x, 1.5) + (1 | id)", "whole number", 13),
        ("y ~ __import__(x) + (1 | id)", "no function '__import__'", 5),
    ],
)
def test_errors_point_at_the_column(formula, message, column):
    with pytest.raises(rf.InputError, match=message) as raised:
        rf.fit_lmm(formula, DATA)
    assert str(raised.value).endswith(f"\n  {' ' * (column - 1)}^ column {column}")


@pytest.mark.parametrize(
    "right",
    [
        "(" * 5000 + "x" + ")" * 5000,
        "-" * 5000 + "x",
        "*".join(f"x{i}" for i in range(60)),
        "x+" * 10**6,
    ],
    ids=["depth", "signs", "terms", "length"],
)
def test_oversized_formulas_are_refused(right):
    with pytest.raises(rf.InputError, match="limit"):
        parse_formula(f"y ~ {right}")


def test_the_forests_formula_ignores_its_left_side_and_its_interactions():
    assert [spell(v) for v in parse_predictors("resid ~ a * b + I(x^2)")] == ["a", "b", "I(x^2)"]


ANSWERS = json.loads((Path(__file__).parents[1] / "fixtures/formula_answers.json").read_text())


def matrix_of(right, data=DATA, **coding):
    terms = parse_formula(f"y ~ {right}").fixed
    table = rf.as_table(data)
    frame = Frame.complete(table, columns_of(table, *terms.variables))
    return build_matrix(terms, frame, Coding.of(coding.pop("references", None), **coding))


@pytest.mark.parametrize("answer", ANSWERS["matrices"], ids=lambda answer: answer["right"])
def test_design_matrices_are_those_of_r(answer):
    data = {name: [np.nan if v is None else v for v in x] for name, x in ANSWERS["data"].items()}
    matrix = matrix_of(answer["right"], data, contrasts=answer["contrasts"])
    assert list(matrix.names) == answer["names"]
    np.testing.assert_allclose(matrix.values, answer["values"], atol=1e-9)


@pytest.mark.parametrize("right", ['C(a, Treatment("q"))', "C(a, Treatment(reference='q'))"])
def test_statsmodels_reference_level(right):
    assert (matrix_of(right).values == matrix_of('relevel(a, "q")').values).all()


def test_reference_levels_by_column():
    matrix = matrix_of("a + factor(id)", references={"a": "r", "id": 2})
    assert matrix.names == ("(Intercept)", "ap", "aq", "factor(id)1", "factor(id)3")
    assert matrix.values[1].tolist() == [a == "p" for a in DATA["a"]]
    with pytest.raises(rf.InputError, match="a is never 'z'"):
        matrix_of("a", references={"a": "z"})


def test_an_ordered_categorical_says_how_r_differs():
    data = {"a": pd.Categorical(DATA["a"], list("rqp"), ordered=True)}
    assert "write ordered(a)" in matrix_of("a", data).notes[0]
    assert matrix_of("ordered(a)", data).names[1:] == ("ordered(a).L", "ordered(a).Q")
    assert matrix_of("as.numeric(a)", data).values[1, :3].tolist() == [3, 2, 1]


@pytest.mark.parametrize(
    ("right", "message"),
    [
        ("ns(x, dof = 3)", "'dof' is no argument of ns"),
        ("ns(x, df = 3, intercept = TRUE)", "not supported"),
        ("ns(pmax(x - 8, 0), 2)", "every knot"),
        ("poly(x)", "needs its argument 'degree'"),
        ("poly(x, 2, raw = 3)", "TRUE or FALSE"),
        ("as.numeric(a)", r"as.numeric\(factor\(a\)\)"),
        ("factor(a, levels = c('p', 'q'))", "leave out 'r'"),
        ("I(a == 'pp')", "Did you mean 'p'"),
        ("I(a < 'p')", "== or !="),
        ("C(a, Sum)", "contrasts option"),
        ("'x'", "between backticks"),
        ("x:offset(x)", "offset with"),
        ("system::log(x)", "no function 'system::log'"),
    ],
)
def test_calls_that_cannot_be_followed_say_why(right, message):
    with pytest.raises(rf.InputError, match=message):
        matrix_of(right)


@given(st.text(max_size=8))
def test_any_string_survives_spelling(text):
    assert parse_expression(spell(Text(text))) == Text(text)


def test_offsets_stand_apart_from_the_terms():
    formula = parse_formula("cbind(y, n - y) ~ offset(log(t)) + x + (1 | id)")
    assert [spell(node) for node in formula.offsets + formula.predictors] == ["log(t)", "x"]
    assert formula.spell() == "cbind(y, n - y) ~ x + offset(log(t)) + (1 | id)"
