"""Plain-text layout shared by the printed reports."""

import html
import textwrap
from collections.abc import Iterable, Sequence

WIDTH = 88
DIVIDER = f"\n\n{'-' * 40}\n\n"


class Report:
    """A result whose text is also how a console and a notebook show it."""

    def __repr__(self) -> str:
        return str(self)

    def _repr_html_(self) -> str:
        return f'<pre style="line-height: 1.35; overflow-x: auto">{html.escape(str(self))}</pre>'


def number(value: float) -> str:
    return f"{value:.5g}"


def percent(share: float) -> str:
    return f"{round(100 * share, 1):g}%" if abs(share) < 0.0995 else f"{share:.0%}"


def p_value(p: float) -> str:
    return f"p = {p:.2f}" if p >= 0.1 else f"p = {p:.3f}"


def listing(items: Iterable[str]) -> str:
    """The items as English lists them: a, b and c."""
    *first, last = list(items) or [""]
    return f"{', '.join(first)} and {last}" if first else last


def paragraph(text: str, indent: str = "") -> str:
    return textwrap.fill(
        text, WIDTH, initial_indent=indent, subsequent_indent=indent, break_on_hyphens=False
    )


def columns(rows: Sequence[Sequence[str]], alignments: str) -> str:
    """A table, with "<" or ">" for each column."""
    widths = [max(map(len, cells)) for cells in zip(*rows, strict=True)]
    formats = [f"{side}{width or ''}" for side, width in zip(alignments, widths, strict=True)]
    return "\n".join((" " + "  ".join(map(format, row, formats))).rstrip() for row in rows)
