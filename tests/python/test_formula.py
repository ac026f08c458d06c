import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import rfspeccheck as rf
from rfspeccheck.formula import Frame, build_matrix, parse_formula, parse_predictors, quote, spell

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


@given(st.text("xy1 ~+-*/:^|(),`I.", max_size=25))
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


RIGHT_SIDES = [
    "a * b",
    "0 + a + b",
    "0 + x + a:b",
    "a:x",
    "a / b",
    "b + a:b + x",
    "poly(x, 3) * b",
    "ns(x, 4) + ns(y, 2)",
    "factor(id):x + I(x > 4) + pmax(x - 3, 0)",
    "scale(x) + ave(x, a) + sin(2 * pi * x / 7) + sqrt(x) + exp(-x)",
]


def test_design_matrices_are_those_of_r(run_r):
    columns = ", ".join(f"{name} = c({str(values)[1:-1]})" for name, values in DATA.items())
    calls = ", ".join(f"describe(~ {right})" for right in RIGHT_SIDES)
    answers = run_r(f"""
        library(splines); d <- data.frame({columns})
        describe <- function(f, m = model.matrix(f, d)) list(names = colnames(m), values = t(m))
        answer <- list({calls})""")
    frame = Frame.complete(rf.as_table(DATA), [])
    for right, answer in zip(RIGHT_SIDES, answers, strict=True):
        matrix = build_matrix(parse_formula(f"y ~ {right}").fixed, frame)
        assert list(matrix.names) == answer["names"], right
        np.testing.assert_allclose(matrix.values, answer["values"], atol=1e-10, err_msg=right)
