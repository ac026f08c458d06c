"""A file that the user gave the page."""

from dataclasses import dataclass, field


@dataclass(frozen=True, eq=False)
class Upload:
    """One File is one object for as long as the page holds it, so it can key a cache."""

    name: str
    data: bytes = field(repr=False)
