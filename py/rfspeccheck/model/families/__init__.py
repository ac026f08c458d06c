"""The list of the families. Each is the module of its name, and loads when it is first used."""

import importlib
from functools import cache

from .family import Family

FAMILIES = ("gaussian", "binomial", "poisson", "negative_binomial", "gamma")


@cache
def family_named(name: str) -> type[Family]:
    family: type[Family] = importlib.import_module(f"{__package__}.{name}").FAMILY
    return family
