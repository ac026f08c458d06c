"""The `rfspeccheck` command."""

import json
import sys
import traceback
from argparse import Namespace
from collections.abc import Sequence
from dataclasses import fields, replace
from io import TextIOWrapper
from typing import Any

from .analysis import Analysis, Settings, analyse, analyse_residuals
from .cli_options import as_flags, build_parser, reading_options
from .errors import InputError
from .lmm import fit_lmm
from .progress_bar import run_showing
from .repair_path import follow_repairs
from .steps import Steps
from .study import run_study
from .study.design_power import PERMUTATIONS, power_steps
from .study.framingham import framingham_steps, read_framingham
from .table import Table, read_table
from .text import DIVIDER

CLEAR, FLAGGED, BAD_INPUT, CRASHED, INTERRUPTED = 0, 1, 2, 3, 130


def _read(arguments: Namespace) -> Table:
    source = sys.stdin.buffer if arguments.file == "-" else arguments.file
    table = read_table(source, **reading_options(arguments))
    for note in table.notes:
        print(f"rfspeccheck: note: {note}", file=sys.stderr)
    return table


def _show(arguments: Namespace, result: Any, **extras: Any) -> None:
    if arguments.json:
        whole = result.to_dict() | {name: extra.to_dict() for name, extra in extras.items()}
        print(json.dumps(whole, allow_nan=False))
    else:
        print(result, *(f"{name.title()}\n\n{x}" for name, x in extras.items()), sep=DIVIDER)


def _fit(arguments: Namespace) -> int:
    table = _read(arguments)
    fit = fit_lmm(
        arguments.formula, table, arguments.reml, arguments.correlation, arguments.variance
    )
    _show(arguments, fit)
    return CLEAR if fit.converged else BAD_INPUT


def _analysis(arguments: Namespace, settings: Settings) -> Steps[Analysis]:
    if bool(arguments.formula) == bool(arguments.residual):
        raise InputError("Give either --formula, or --residual for a model fitted elsewhere.")
    if (arguments.repair or arguments.power) and not (arguments.formula and arguments.screen):
        raise InputError("--repair and --power need --formula and the screen.")
    if arguments.formula:
        return analyse(_read(arguments), settings)
    if not (arguments.cluster and arguments.predictors and arguments.errors):
        raise InputError("--residual needs --cluster, --predictors and --errors.")
    columns = arguments.residual, arguments.cluster, arguments.predictors
    return analyse_residuals(_read(arguments), *columns, arguments.errors, settings.options)


def _check(arguments: Namespace) -> int:
    given = vars(arguments)
    settings = Settings(**{f.name: given[f.name] for f in fields(Settings) if f.name in given})
    analysis = run_showing(_analysis(arguments, settings), arguments.workers, None)
    extras: dict[str, Any] = {}
    if arguments.repair:
        path = run_showing(follow_repairs(analysis, settings), arguments.workers, None)
        extras["repair"] = replace(path, source=arguments.file)
    if arguments.power and analysis.fit:
        options = replace(settings.options, B=PERMUTATIONS)
        seen = {name: given[name] for name in ("predictors", "time", "cluster")}
        extras["power"] = run_showing(
            power_steps(analysis.fit, options, **seen), arguments.workers, None
        )
    _show(arguments, analysis, **extras)
    return FLAGGED if analysis.headline.status == "flag" else CLEAR


def _study(arguments: Namespace) -> int:
    given = {k: v for k, v in vars(arguments).items() if k not in ("command", "json", "study")}
    _show(arguments, run_study(arguments.study or None, **given))
    return CLEAR


def _framingham(arguments: Namespace) -> int:
    steps = framingham_steps(
        read_framingham(arguments.file), arguments.B, arguments.trees, arguments.seed
    )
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
        return commands[arguments.command](arguments)
    except (InputError, ImportError, OSError) as error:
        print(f"rfspeccheck: error: {_explain(error)}", file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt:
        print("rfspeccheck: stopped", file=sys.stderr)
        return INTERRUPTED
    except Exception:  # Python's own status would be 1, which here means a flag.
        traceback.print_exc()
        return CRASHED
