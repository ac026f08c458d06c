import sys

import matplotlib
import pytest

import rfspeccheck as rf

matplotlib.use("Agg")
NAME = "<b>$_$</b>"


@pytest.fixture(scope="module")
def problem():
    data = rf.simulate()
    data = {**data, NAME: data["time"]}
    return rf.fit_lmm(f"y ~ `{NAME}` + (1 | cluster)", data), data


def test_results_draw_and_keep_names_as_text(problem):
    check, screen = rf.spec_check(*problem, B=40, trees=30), rf.screen(*problem)
    axes = check.plot()
    assert [line.get_xdata()[0] for line in axes.lines] == [check.upper, 0.05, check.observed]
    figure = screen.plot()
    figure.canvas.draw()
    assert len(figure.axes) == len(screen.findings)
    for result in (problem[0], check, screen):
        assert "&lt;b&gt;" in result._repr_html_() and "<b>" not in result._repr_html_()


def test_a_missing_extra_names_its_install_command(problem, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib.pyplot", None)
    with pytest.raises(ImportError, match="pip install matplotlib"):
        rf.spec_check(*problem, B=40, trees=5).plot()


def test_progress_is_a_bar_or_a_callback_and_silent_in_a_pipe(problem, capsys):
    rf.spec_check(*problem, B=40, trees=30)
    assert capsys.readouterr().err == ""
    rf.spec_check(*problem, B=40, trees=30, progress=True)
    assert capsys.readouterr().err.startswith("\rGrowing the forest")
    seen = []
    rf.spec_check(*problem, B=40, trees=30, progress=seen.append)
    assert (seen[-1].stage, seen[-1].done, seen[-1].total) == ("permute", 40, 40)
