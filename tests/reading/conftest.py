import shutil
from pathlib import Path

import pytest


@pytest.fixture
def stored(folder):
    """A real run in format 1, as results/stored."""
    shutil.unpack_archive(Path(__file__).with_name("format-1.tar.gz"), "results")
    return folder / "results" / "stored"
