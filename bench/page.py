"""Writes a benchmark's table into the manual, with the command and the commit that measured it.

A page marks the table's place with the lines `<!-- table NAME -->` and `<!-- end -->`.
"""

import argparse
import re
import subprocess
import time
from collections.abc import Callable, Collection, Iterable, Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Markdown, in which a float has three decimals."""

    def line(cells: Sequence[object]) -> str:
        texts = (f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in cells)
        return "| " + " | ".join(text.replace("|", "\\|") for text in texts) + " |"

    return "\n".join(map(line, (header, ["---"] * len(header), *rows)))


def commit() -> str:
    def git(*arguments: str) -> str:
        return subprocess.check_output(["git", *arguments], cwd=ROOT, text=True).strip()

    changed = git("status", "--porcelain", "--", "py", "js", "bench", "tools")
    return git("rev-parse", "--short", "HEAD") + (" with changes" if changed else "")


def _place(page: Path, name: str) -> re.Match[str]:
    text = page.read_text(encoding="utf-8")
    found = re.search(rf"<!-- table {re.escape(name)} -->\n(.*?)<!-- end -->", text, re.S)
    if not found:
        raise SystemExit(f"{page.name} has no place for the table {name}.")
    return found


def write(page: Path, name: str, measure: Callable[[], str], source: str) -> None:
    """The page is read again afterwards, since another run may have written to it meanwhile."""
    _place(page, name)
    stamp, began = f"*{source}, commit {commit()}.*", time.monotonic()
    content = f"\n{measure().strip()}\n\n{stamp}\n\n"
    found = _place(page, name)
    text = found.string[: found.start(1)] + content + found.string[found.end(1) :]
    page.write_text(text, encoding="utf-8")
    print(f"{content}That took {time.monotonic() - began:.0f} s.", flush=True)


def parser_for(description: str | None, parts: Collection[str]) -> argparse.ArgumentParser:
    """A command line that takes any of the parts, or all of them by default."""

    def part(name: str) -> str:
        if name not in parts:
            raise argparse.ArgumentTypeError(f"choose among {', '.join(parts)}")
        return name

    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("parts", nargs="*", type=part, default=list(parts), help=", ".join(parts))
    return parser
