"""A measurement with normal errors. Its likelihood is the linear solver's."""

from ..outcome import Outcome, Response
from .family import Family


class Gaussian(Family):
    title, offer, in_r = "linear", "A measurement", "gaussian"

    @classmethod
    def read(cls, given: Response) -> Outcome:
        return Outcome(given.numbers("A linear mixed model"))


FAMILY = Gaussian
