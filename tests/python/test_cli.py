import json
import os
import shlex
import subprocess
import sys

import pytest
from conftest import ROOT

import rfspeccheck as rf
from rfspeccheck import cli

SLEEP = [str(ROOT / "examples/sleepstudy.csv"), "--formula", "Reaction ~ Days + (1 | Subject)"]
QUICK = ["-B", "40", "--trees", "50"]


def test_fit_prints_the_librarys_answer(capsys, sleepstudy):
    assert cli.main(["fit", *SLEEP, "--ml", "--correlation", "ar1(Days)", "--json"]) == 0
    expected = rf.fit_lmm(SLEEP[2], sleepstudy, reml=False, correlation="ar1(Days)")
    assert json.loads(capsys.readouterr().out) == expected.to_dict()


def test_exit_codes_tell_a_flag_from_an_error(capsys, monkeypatch):
    assert cli.main(["check", *SLEEP, *QUICK]) == 1
    assert "\n\nThe model misses serial correlation\n" in capsys.readouterr().out
    assert cli.main(["check", *SLEEP, *QUICK, "--no-screen"]) == 0
    assert cli.main(["check", *SLEEP, "--predictors", "~ days"]) == 2
    assert "Did you mean 'Days'" in capsys.readouterr().err
    assert cli.main(["check", "absent.csv", *SLEEP[1:]]) == 2
    monkeypatch.setattr(cli, "answer", None)
    assert cli.main(["check", *SLEEP]) == 3


def test_check_gives_json_with_its_repairs(capsys):
    cli.main(["check", *SLEEP, *QUICK, "--repair", "--json", "--seed", "7"])
    result = json.loads(capsys.readouterr().out)
    assert (len(result["null"]), result["seed"]) == (40, 7)
    assert result["repair"]["steps"][0]["kind"] == result["screen"]["findings"][0]["kind"]
    assert repr(SLEEP[0]) in result["repair"]["code"]["python"]


def test_bare_residuals_need_their_errors_named(capsys):
    bare = [
        "check",
        SLEEP[0],
        *QUICK,
        "--residual",
        "Reaction",
        "--cluster",
        "Subject",
        "--predictors",
        "Days",
        "--json",
    ]
    assert cli.main(bare) == 2
    assert cli.main([*bare, "--errors", "independent"]) == 1
    assert json.loads(capsys.readouterr().out)["screen"] is None


def test_an_ambiguous_file_is_answered_with_flags_that_work(tmp_path, capsys):
    path = tmp_path / "stray.csv"
    path.write_text((ROOT / "examples/sleepstudy.csv").read_text().replace("249.56,", "<250,"))
    assert cli.main(["fit", str(path), *SLEEP[1:]]) == 2
    flags = next(line for line in capsys.readouterr().err.splitlines() if "--stray" in line)
    assert cli.main(["fit", str(path), *SLEEP[1:], *shlex.split(flags.rpartition(": ")[2])]) == 0
    assert "179 used, 1 dropped" in capsys.readouterr().out


def test_study_prints_rates_beside_the_published_ones(capsys):
    grid = (
        "study quadratic --clusters 10 --size 5 --sigma 1 --effect 0.3 --replicates 2 --workers 1"
    )
    assert cli.main([*grid.split(), *QUICK, "--json"]) == 0
    (cell,) = json.loads(capsys.readouterr().out)["cells"]
    assert (cell["published"], cell["rule"]["rate"], cell["screen"]["trials"]) == (1, 1, 2)


@pytest.mark.parametrize("command", ["fit", "check", "study", "framingham"])
def test_help_has_an_example(command, capsys):
    with pytest.raises(SystemExit):
        cli.main([command, "--help"])
    assert f"example:\n  rfspeccheck {command} " in capsys.readouterr().out


def test_the_answer_is_printed_before_any_permutation(capsys, monkeypatch):
    def interrupted(_):
        raise KeyboardInterrupt

    monkeypatch.setattr(cli, "complete", interrupted)
    assert cli.main(["check", *SLEEP]) == 130
    out = capsys.readouterr().out
    assert (
        out.index("The conclusions stand") < out.index("misses serial") < out.index("Random slope")
    )


def test_no_check_means_no_verdict(tmp_path, capsys):
    path = tmp_path / "three.csv"
    path.write_text("y,g\n" + "".join(f"{k % 3 + k * 37 % 11 / 7},{k % 3}\n" for k in range(30)))
    assert cli.main(["check", str(path), "--formula", "y ~ 1 + (1 | g)"]) == 4
    assert "\n\nNo check could run\n" in capsys.readouterr().out


def test_a_row_is_left_out_by_the_number_that_the_report_gives(tmp_path, capsys, sleepstudy):
    lines = (ROOT / "examples/sleepstudy.csv").read_text().splitlines()
    lines[14] = "2047.1," + lines[14].split(",", 1)[1]
    path = tmp_path / "slip.csv"
    path.write_text("\n".join(["Sleep study", "", *lines]))
    slipped = [str(path), *SLEEP[1:]]
    assert cli.main(["check", *slipped, *QUICK]) == 1
    assert "In line 17 of the file, Reaction is 2047.1" in capsys.readouterr().out

    cli.main(["check", *slipped, *QUICK, "--leave-out-rows", "17", "--json"])
    result = json.loads(capsys.readouterr().out)
    assert result["unusual"]["rows"] == []
    assert (
        result["fit"]["fixed"]
        == rf.fit_lmm(SLEEP[2], sleepstudy, leave_out_rows=[13]).to_dict()["fixed"]
    )
    cli.main(["check", *slipped, *QUICK, "--leave-out-rows", "17"])
    assert "line 17 of the file" in " ".join(capsys.readouterr().out.split("Methods")[1].split())
    assert cli.main(["fit", *slipped, "--leave-out-rows", "3"]) == 2
    assert "no row of data in line 3" in capsys.readouterr().err


def test_a_closed_pipe_ends_the_command_quietly():
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "rfspeccheck", "fit", *SLEEP]
    done = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE, timeout=60)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


def test_closed_input_is_bad_input(capsys, monkeypatch):
    monkeypatch.setattr(sys, "stdin", None)
    assert cli.main(["check", "-", *SLEEP[1:]]) == 2
    assert "Standard input is closed" in capsys.readouterr().err
