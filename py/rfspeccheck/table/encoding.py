"""Bytes as text. Only Unicode is recognised for sure, so any other reading is shown or asked."""

import codecs
import re
from itertools import chain

from ..errors import InputError, require
from .options import ENCODINGS, question

WESTERN = "windows-1252"

_DETECTED = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
_WORD = re.compile(rb'[^\s\0,;"]{0,20}[\x80-\xff][^\s\0,;"]{0,20}')
_SAMPLED_WORDS = 2_000


def decode(data: bytes, encoding: str | None) -> tuple[str, str, tuple[str, ...]]:
    """The text, the name of its encoding, and a note if that was assumed."""
    chardet = require("chardet", extra="all", purpose="Reading a text file")
    notes: tuple[str, ...] = ()
    if encoding is None:
        found = chardet.detect(data, include_encodings=_DETECTED, max_bytes=len(data) + 1)
        if found["encoding"] is None:
            raise InputError(
                "The file holds binary data, not a table. Save it as CSV or a workbook."
            )
        encoding = found["encoding"].lower()
        if not encoding.startswith("utf"):
            encoding, notes = WESTERN, assume_western(data)
    try:
        return data.decode(encoding), encoding.removesuffix("-sig"), notes
    except LookupError as error:
        known = ", ".join(ENCODINGS)
        raise InputError(f"'{encoding}' is not a known encoding. Try one of {known}.") from error
    except UnicodeError as error:
        raise which_encoding(f"The file is not {encoding} text throughout.", data) from error


def assume_western(data: bytes) -> tuple[str, ...]:
    """A note that shows how the text reads as Windows-1252, or a question if another reading is
    likelier. Either shows a word on which the likeliest readings differ."""
    words = _words(data)
    if not words:
        return ()
    ranked = _ranked(words)
    word = _telling_word(words, ranked)
    text = b" ".join(words)
    is_western = WESTERN in ranked and text.decode(ranked[0]) == text.decode(WESTERN)
    if not is_western or any(_reading(one, "utf-8") for one in words):
        raise which_encoding("The file does not say how its text is encoded.", data)
    return (
        f"The text was read as Windows-1252, as in '{word.decode(WESTERN)}'. If that is "
        "misspelt, choose the file's encoding.",
    )


def which_encoding(problem: str, data: bytes) -> InputError:
    """A question whose answers show one word of the file in each encoding, the likeliest first."""
    words = _words(data)
    ranked = _ranked(words)
    word = _telling_word(words, ranked)
    readings: dict[str, str] = {}
    for name in (["utf-8"] if _reading(data, "utf-8") else []) + ranked:
        readings.setdefault(word.decode(name, "replace"), name)
    fixes = {
        f"Read {f'{text!r} as' if text else 'it as'} {ENCODINGS[name]}": {"encoding": name}
        for text, name in readings.items()
        if text.isprintable()
    }
    return question(f"{problem} Choose the reading that is spelt correctly.", fixes)


def _ranked(words: list[bytes]) -> list[str]:
    """The encodings before Unicode that can read these words, in chardet's order.

    It gets the words alone, because a table's figures and English headings would outvote them."""
    chardet = require("chardet", extra="all", purpose="Reading text")
    text = b" ".join([b"", *words, b""])
    names = [name for name in ENCODINGS if name != "utf-8"]
    found = chardet.detect_all(
        text, ignore_threshold=True, include_encodings=names, compat_names=False
    )
    order = [codecs.lookup(one["encoding"]).name for one in found if one["encoding"]]
    rank = {codec: place for place, codec in enumerate(order)}
    able = [name for name in names if _reading(text, name)]
    return sorted(able, key=lambda name: rank.get(codecs.lookup(name).name, len(order)))


def _telling_word(words: list[bytes], ranked: list[str]) -> bytes:
    """The first word that the likeliest encoding and its nearest rival read differently."""
    disputed = (
        word
        for rival in ranked[1:]
        for word in words
        if _reading(word, rival) != _reading(word, ranked[0])
    )
    return next(chain(disputed, words), b"")


def _reading(data: bytes, encoding: str) -> str | None:
    try:
        return data.decode(encoding)
    except UnicodeError:
        return None


def _words(data: bytes) -> list[bytes]:
    """The first distinct words that are not plain ASCII."""
    words: dict[bytes, None] = {}
    end = 0
    for byte in re.finditer(rb"[\x80-\xff]+", data):
        if byte.start() >= end and (word := _WORD.search(data, max(end, byte.start() - 20))):
            words[word[0]], end = None, word.end()
            if len(words) == _SAMPLED_WORDS:
                break
    return list(words)
