"""The `rfspeccheck` command."""

import json
import os
import sys
import traceback
from argparse import Namespace
from collections.abc import Sequence
from io import TextIOWrapper
from typing import Any

from .analysis import answer, complete
from .cli_options import as_flags, build_parser, on_table, reading_options, settings_of
from .errors import InputError
from .fit.fitting import fit_model
from .present.analysis import answer_text, headline_text, rest_text
from .progress_bar import run_showing
from .repair_path import follow_repairs
from .result import Result
from .simulation.design_power import power_steps
from .simulation.framingham import framingham_steps, read_framingham
from .simulation.runner import run_study
from .table import Table, read_table
from .text import DIVIDER

CLEAR, FLAGGED, BAD_INPUT, CRASHED, NO_VERDICT = range(5)
INTERRUPTED, PIPE_CLOSED = 130, 141  # As a shell reports those signals.


def _read(arguments: Namespace) -> Table:
    if arguments.file == "-" and sys.stdin is None:
        raise InputError("Standard input is closed, so there is no data to read.")
    source = sys.stdin.buffer if arguments.file == "-" else arguments.file
    table = read_table(source, **reading_options(arguments))
    for note in table.notes:
        print(f"rfspeccheck: note: {note}", file=sys.stderr)
    return table


def _json(record: dict[str, Any]) -> str:
    return json.dumps(record, allow_nan=False)


def _show(arguments: Namespace, result: Result) -> None:
    print(_json(result.to_dict()) if arguments.json else result)


def _fit(arguments: Namespace) -> int:
    if not arguments.formula:
        raise InputError("Give the model with --formula.")
    settings, table = settings_of(arguments), _read(arguments)
    fit = fit_model(on_table(settings, table).model, table)
    _show(arguments, fit)
    return CLEAR if fit.converged else BAD_INPUT


def _check(arguments: Namespace) -> int:
    settings = settings_of(arguments)
    if bool(settings.formula) == bool(settings.residual):
        raise InputError("Give either --formula, or --residual for a model fitted elsewhere.")
    if (arguments.repair or arguments.power) and not (settings.formula and settings.screen):
        raise InputError("--repair and --power need --formula and the screen.")
    if settings.residual and not (settings.cluster and settings.predictors and settings.errors):
        raise InputError("--residual needs --cluster, --predictors and --errors.")
    workers, extras, table = arguments.workers, dict[str, Any](), _read(arguments)
    settings = on_table(settings, table)
    analysis = run_showing(answer(table, settings), workers, None)

    def tell(text: object, title: str = "") -> None:
        """Each part is printed once it is known, and the slow permutations come last."""
        if not arguments.json:
            print(f"{title}\n\n" * bool(title), text, sep="", end=DIVIDER, flush=True)

    tell(answer_text(analysis))
    if arguments.repair:
        extras["repair"] = run_showing(follow_repairs(analysis), workers, None)
        tell(extras["repair"], "Repair")
    if arguments.power and analysis.fit:
        extras["power"] = run_showing(power_steps(analysis.fit, settings), workers, None)
        tell(extras["power"], "Power")
    provisional = analysis.headline.provisional
    analysis = run_showing(complete(analysis), workers, None)
    if provisional:
        tell(headline_text(analysis.headline), "With the permutations drawn")
    whole = {name: part.to_dict() for name, part in extras.items()} if arguments.json else {}
    print(_json(analysis.to_dict() | whole) if arguments.json else rest_text(analysis))
    return {"flag": FLAGGED, "none": NO_VERDICT}.get(analysis.headline.status, CLEAR)


def _study(arguments: Namespace) -> int:
    given = {k: v for k, v in vars(arguments).items() if k not in ("command", "json", "study")}
    _show(arguments, run_study(arguments.study or None, **given))
    return CLEAR


def _framingham(arguments: Namespace) -> int:
    run = settings_of(arguments)
    steps = framingham_steps(read_framingham(arguments.file), run.B, run.trees, run.seed)
    _show(arguments, run_showing(steps, arguments.workers, None))
    return CLEAR


def _explain(error: Exception) -> str:
    """The reader's questions name Python's keywords; here they need flags."""
    details = getattr(error, "details", {})
    if not details.get("fixes"):
        return str(error)
    fixes = (f"  {fix['label']}: {as_flags(fix['options'])}" for fix in details["fixes"])
    return "\n".join([details["problem"], *fixes])


def main(argv: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, TextIOWrapper):  # A legacy code page must not crash a report.
        sys.stdout.reconfigure(errors="backslashreplace")
    arguments = build_parser().parse_args(argv)
    commands = {"fit": _fit, "check": _check, "study": _study, "framingham": _framingham}
    try:
        status = commands[arguments.command](arguments)
        if sys.stdout:
            sys.stdout.flush()
        return status
    except BrokenPipeError:  # The reader has gone, as head does. Python would flush again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return PIPE_CLOSED
    except (InputError, ImportError, OSError) as error:
        print(f"rfspeccheck: error: {_explain(error)}", file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt:
        print("rfspeccheck: stopped", file=sys.stderr)
        return INTERRUPTED
    except Exception:  # Python's own status would be 1, which here means a flag.
        traceback.print_exc()
        return CRASHED
