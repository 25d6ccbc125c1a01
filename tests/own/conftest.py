import shutil
from pathlib import Path

import pytest

from offloadbench import paths


@pytest.fixture
def example(folder):
    """Copies a lab of examples/ into the working folder."""
    return lambda name: shutil.copytree(paths.ROOT / "examples" / name, folder, dirs_exist_ok=True)


@pytest.fixture
def shapes(folder):
    """A lab with small cores of each shape, and their toy algorithms."""
    shutil.copytree(Path(__file__).with_name("shapes"), folder, dirs_exist_ok=True)


@pytest.fixture(autouse=True)
def _forget_the_lab():
    yield
    paths.use_lab(None)
