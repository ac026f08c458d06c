"""The example data travel with their sources and the terms of their licences."""

import shutil

import pytest
from conftest import ROOT

from tools.licences import example_licences


def test_each_example_has_its_source_and_its_terms():
    texts = example_licences()
    notices = {part.split()[0]: part for part in texts["Example data"].split("\n\n")}
    for path in (ROOT / "examples").glob("*.csv"):
        assert "Source: " in notices[path.name] and "GPL" in notices[path.name]
    assert "Licence: AGPL 3." in notices["Salamanders.csv"]
    assert "Version 2, June 1991" in texts["GPL 2"] and "Version 3, 29 June 2007" in texts["GPL 3"]
    assert "GNU AFFERO GENERAL PUBLIC LICENSE" in texts["AGPL 3"]


def test_an_example_with_no_licence_stops_the_build(tmp_path):
    folder = shutil.copytree(ROOT / "examples", tmp_path / "examples")
    (folder / "new.csv").write_text("y\n1\n")
    with pytest.raises(SystemExit, match="source and licence of new"):
        example_licences(folder)
