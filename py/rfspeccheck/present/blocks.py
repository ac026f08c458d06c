"""Tables and sections of ready text, which the page draws and the report prints alike."""

from dataclasses import dataclass, field

from ..diagnose.screening.pictures import Picture
from ..text import columns, paragraph
from .actions import Action


@dataclass(frozen=True)
class TextTable:
    """`align` has "<" or ">" for each column."""

    caption: str
    heads: list[str]
    align: str
    rows: list[list[str]]

    def __str__(self) -> str:
        return f"{self.caption}\n{columns([self.heads, *self.rows], self.align)}"


@dataclass(frozen=True)
class Section:
    """`status` is as a headline's. `manual` is its explanation's anchor in the methods."""

    title: str
    status: str
    manual: str
    paragraphs: list[str]
    tables: list[TextTable] = field(default_factory=list)
    pictures: list[Picture] = field(default_factory=list)
    actions: tuple[Action, ...] = ()

    def __str__(self) -> str:
        return "\n\n".join([self.title, *map(paragraph, self.paragraphs), *map(str, self.tables)])
