import os
from pathlib import Path

import pytest
from hypothesis import settings

ROOT = Path(__file__).resolve().parents[2]

settings.register_profile("quick", max_examples=20, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")


def unavailable(reason):
    """Skip on a contributor's machine; in CI everything must be there."""
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)


@pytest.fixture(scope="session")
def shared():
    """The folder of reference answers that sits beside the checkout."""
    folder = ROOT.parent / "shared"
    if not folder.is_dir():
        unavailable("the reference folder ../shared is absent")
    return folder
