"""The bytes that the kernel reads and writes. kernel/forest.h declares the same layouts."""

import struct
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Integers: TypeAlias = NDArray[np.int64]

PROBLEM = struct.Struct("<6I")  # rows, variables, mtry, min_split, clusters, responses
TASK = struct.Struct(
    "<Q6I"
)  # key, first forest, forests, first tree, trees, mode, problem's offset

# A row's tally is one integer: its summed out-of-bag error above, its count of trees below.
TALLY_BITS = 9
MAX_TASK_TREES = 2**TALLY_BITS - 1


class Mode(IntEnum):
    """What a task asks for."""

    GIVEN = 0  # A forest for each response, all with the same random draws.
    SHUFFLED = 1  # Independent forests, each on its own shuffle of the one response.
    IMPORTANCE = 2  # One forest. Each variable's summed rise in error follows the tallies.


def encode_problem(x: Floats, ys: Integers, starts: Integers, mtry: int, min_split: int) -> bytes:
    """The header, predictors, responses, each predictor's row order, and cluster boundaries."""
    variables, rows = x.shape
    return b"".join(
        [
            PROBLEM.pack(rows, variables, mtry, min_split, len(starts) - 1, len(ys)),
            x.astype("<f8").tobytes(),
            ys.astype("<i8").tobytes(),
            np.argsort(x, axis=1, kind="stable").astype("<u4").tobytes(),
            starts.astype("<u4").tobytes(),
        ]
    )


def encode_task(key: int, forests: range, trees: range, mode: Mode) -> bytes:
    """Asks for these trees of each of these forests."""
    return TASK.pack(key, forests.start, len(forests), trees.start, len(trees), mode, 0)


def join_problems(parts: Sequence[tuple[bytes, list[bytes]]]) -> tuple[bytes, list[bytes]]:
    """Problems of one shape, each with its tasks, as one problem and tasks that point into it."""
    size = -(-len(parts[0][0]) // 8) * 8
    moved = [
        TASK.pack(*TASK.unpack(task)[:-1], index * size)
        for index, (_, tasks) in enumerate(parts)
        for task in tasks
    ]
    return b"".join(problem.ljust(size, b"\0") for problem, _ in parts), moved


def decode_tallies(answer: bytes, forests: int, rows: int) -> tuple[Floats, Floats, Floats]:
    """Summed out-of-bag errors and counts of trees, both (forests, rows), and any rises."""
    tallies = np.frombuffer(answer, "<i8", forests * rows).reshape(forests, rows)
    rises = np.frombuffer(answer[tallies.nbytes :], "<f8")
    return (tallies >> TALLY_BITS).astype(float), (tallies & MAX_TASK_TREES).astype(float), rises


def total(values: Floats) -> Floats:
    """Sums along the last axis, strictly in order, so that every platform rounds alike."""
    return np.cumsum(values, axis=-1)[..., -1]


@dataclass(frozen=True)
class FixedPoint:
    """Responses (count, rows) as whole numbers of `unit` (count, 1) from their own median.

    Integer sums are exact, so no answer depends on the order in which the kernel adds.
    """

    values: Integers
    unit: Floats
    variance: Floats

    @classmethod
    def of(cls, ys: Floats) -> "FixedPoint":
        rows = ys.shape[1]
        centred = ys - np.partition(ys, rows // 2, axis=1)[:, [rows // 2]]
        size = np.abs(centred)
        # A node's sum shares 63 bits with its count, whose width is as in kernel/prepare.h.
        # Even when recentred, it passes this bound with a chance below 1e-27 (Chernoff).
        # A tally then fits too.
        bound = 4 * total(size) + 128 * size.max(axis=1)
        bits = 62 - max(16, (2 * rows).bit_length())
        # No power of two, so that a change of units gives the same whole numbers.
        unit = np.where(bound > 0, np.ldexp(bound, -bits), 1.0)[:, None]
        whole = np.rint(centred / unit)
        variance = total((whole - total(whole)[:, None] / rows) ** 2) / (rows - 1)
        return cls(whole.astype(np.int64), unit, variance)
