"""R's families and links, as a fit's options."""

from typing import Any

from .arguments import Argument

# By R's name: ours, and R's default link.
_FAMILIES = {
    "gaussian": ("gaussian", "identity"),
    "binomial": ("binomial", "logit"),
    "poisson": ("poisson", "log"),
    "nbinom2": ("negative_binomial", "log"),
    "Gamma": ("gamma", "inverse"),
}
_LINKS = {"gaussian": ("identity",), "binomial": ("logit",)}  # The others have a log link.
_OF_GLMER = ("gaussian", "binomial", "poisson")


def read_family(family: Argument | None, fitter: str) -> dict[str, Any]:
    if family is None:
        return {"family": "gaussian"}
    name, link = family.function or family.word.rpartition("::")[2], None
    if family.function:
        given = family.call("link")
        link = given.take("link")
        given.finish({})
    known = _OF_GLMER if fitter == "glmer" else _FAMILIES
    if name not in known:
        advice = f"The families of {fitter}() that can be fitted are {', '.join(known)}."
        elsewhere = " A call of glmmTMB() can have this one." * (name in _FAMILIES)
        raise family.place.error(f"The family {name} cannot be fitted. {advice}{elsewhere}")
    ours, usual = _FAMILIES[name]
    links, wanted = _LINKS.get(ours, ("log",)), link.word if link else usual
    if wanted not in links:
        raise family.place.error(
            f"The {wanted} link cannot be fitted. {name} takes the {' or '.join(links)} link."
        )
    return {"family": ours}
