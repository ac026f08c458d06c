"""Formulas in lme4's syntax: text to terms to design matrices."""

from .frame import Frame, Levels, columns_of
from .matrix import INTERCEPT, Matrix, build_matrix
from .parser import parse_expression
from .syntax import Call, Name, Node, Operation, label, names_in, quote, spell
from .terms import Formula, RandomTerm, Term, Terms, parse_formula, parse_predictors

__all__ = [
    "INTERCEPT",
    "Call",
    "Formula",
    "Frame",
    "Levels",
    "Matrix",
    "Name",
    "Node",
    "Operation",
    "RandomTerm",
    "Term",
    "Terms",
    "build_matrix",
    "columns_of",
    "label",
    "names_in",
    "parse_expression",
    "parse_formula",
    "parse_predictors",
    "quote",
    "spell",
]
