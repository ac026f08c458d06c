"""`run_study`: replicates on any executor, saved as they finish."""

import os
from collections.abc import Generator, Iterable, Mapping
from contextlib import ExitStack, closing
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..errors import InputError
from ..forest.driver import thread_count
from ..progress_bar import ProgressOption, run_showing
from ..settings import Settings
from ..steps import Progress, Steps
from .generators import Cell
from .plan import REPLICATES, Choice, Plan, grid, run_replicate
from .rates import Verdicts
from .results import Key, StudyResult, header_line, verdicts_line

if TYPE_CHECKING:
    from concurrent.futures import Executor

_IN_FLIGHT = 512  # Enough to feed a cluster, without a future for every replicate at once.
MAX_WINDOWS_PROCESSES = 61  # ProcessPoolExecutor refuses more there.


def _resume(path: Path, plan: Plan) -> StudyResult:
    """What the file already holds. It is left ending in a whole line."""
    held, header = path.read_bytes() if path.exists() else b"", header_line(plan).encode()
    if header.startswith(held):  # New, or killed while the header was being written.
        path.write_bytes(header)
        return StudyResult(plan)
    study = StudyResult.parse(held.decode(errors="replace"))
    theirs, ours = study.plan.to_dict(), plan.to_dict()
    if differing := [name for name in ours if ours[name] != theirs[name]]:
        raise InputError(
            f"{path} was saved with other settings ({', '.join(differing)}). "
            "Give the same settings to resume it, or save to another file."
        )
    if held.rstrip(b" \t\r").endswith(b"}"):  # An editor dropped the last line's end.
        with path.open("ab") as file:
            file.write(b"\n")
    else:
        os.truncate(path, held.rindex(b"\n") + 1)
    return study


def _finished(
    study: StudyResult, executor: "Executor | None"
) -> Generator[tuple[Key, Verdicts], None, None]:
    plan = study.plan
    jobs = ((key, (plan.cells[key[0]], key[1], plan.settings)) for key in study.pending())
    if executor is None:
        yield from ((key, run_replicate(*arguments)) for key, arguments in jobs)
        return
    from concurrent.futures import FIRST_COMPLETED, Future, wait

    running: dict[Future[Verdicts], Key] = {}
    try:
        while True:
            for key, arguments in islice(jobs, _IN_FLIGHT - len(running)):
                running[executor.submit(run_replicate, *arguments)] = key
            if not running:
                return
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                yield running.pop(future), future.result()
    finally:
        for future in running:
            future.cancel()


def _steps(plan: Plan, path: Path | None, executor: "Executor | None") -> Steps[StudyResult]:
    study = _resume(path, plan) if path else StudyResult(plan)
    with ExitStack() as stack:
        file = path and stack.enter_context(
            path.open("a", encoding="utf-8", newline="", buffering=1)
        )
        for key, outcome in stack.enter_context(closing(_finished(study, executor))):
            study.verdicts[key] = outcome
            if file:
                file.write(verdicts_line(key, outcome))
            yield Progress("study", len(study.verdicts), plan.total)
    return study


def _follow_parent() -> None:
    """A worker leaves Ctrl-C to its parent, and must not outlive it if that is killed."""
    import multiprocessing
    import signal
    import threading

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


def run_study(
    study: Choice[str] = None,
    clusters: Choice[int] = None,
    size: Choice[int] = None,
    sigma: Choice[float] = None,
    effect: Choice[float] = None,
    *,
    cells: Iterable[Cell | Mapping[str, Any]] | None = None,
    replicates: int = REPLICATES,
    B: int = Settings.B,
    threshold: float = Settings.threshold,
    trees: int = Settings.trees,
    seed: int = Settings.seed,
    save: str | os.PathLike[str] | None = None,
    executor: "Executor | None" = None,
    workers: int | None = None,
    progress: ProgressOption = None,
) -> StudyResult:
    """How often the published rule and the screen find a fault, in each cell of a grid.

    Each of the first five arguments is a value or a list, and defaults to the published grid;
    `cells` lists the cells outright. With `save`, the run is written as it goes, and resumes from
    that file. Replicates go to `executor`, or else to `workers` processes (default: every core).
    """
    if not isinstance(save, str | os.PathLike | None):
        raise InputError(f"save must be the path of a file, not {save!r}.")
    if executor is not None and not hasattr(executor, "submit"):
        raise InputError(f"executor must be a concurrent.futures.Executor, not {executor!r}.")
    if cells is None:
        cells = grid(study, clusters, size, sigma, effect)
    elif any(choice is not None for choice in (study, clusters, size, sigma, effect)):
        raise InputError("Give either cells or the grid's values, not both.")
    chosen = tuple(cell if isinstance(cell, Cell) else Cell(**cell) for cell in cells)
    plan = Plan(chosen, replicates, Settings(B=B, threshold=threshold, trees=trees, seed=seed))
    with ExitStack() as stack:
        most = min(plan.total, MAX_WINDOWS_PROCESSES) if os.name == "nt" else plan.total
        if executor is None and (cores := min(thread_count(workers), most)) > 1:
            from concurrent.futures import ProcessPoolExecutor

            executor = stack.enter_context(ProcessPoolExecutor(cores, initializer=_follow_parent))
        return run_showing(_steps(plan, Path(save) if save else None, executor), 1, progress)
