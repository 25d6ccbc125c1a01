"""Where the shipped files, the user's own and the cache are."""

import os
from pathlib import Path

from platformdirs import user_cache_path

PACKAGE = Path(__file__).resolve().parent
# A wheel carries the rest of the source tree under data/.
ROOT = PACKAGE / "data" if (PACKAGE / "data").is_dir() else PACKAGE.parents[1]

DRIVERS = ROOT / "drivers"
FORECAST = ROOT / "workflow" / "forecast"
HDL = ROOT / "hdl"
STUDIES = ROOT / "workflow" / "studies"
TARGETS = ROOT / "targets"
VARIANTS = HDL / "variants"
# In the environment, so that the workflow's jobs find what its plan found.
_LAB = "OFFLOADBENCH_LAB_FOLDER"


def lab() -> Path:
    """The folder of the user's own studies, targets, variants and cores."""
    return Path(os.environ.get(_LAB, "")).resolve()


def in_lab(name: str) -> str:
    """As `lab() / name`, for those who ask too often to make a Path."""
    return f"{os.environ.get(_LAB) or os.getcwd()}/{name}"  # noqa: PTH109


def use_lab(file: Path | None) -> None:
    """The lab folder is that of the lab file. Without one, it is the working folder."""
    os.environ.pop(_LAB, None)
    if file and file.absolute().parent.resolve() != lab():
        os.environ[_LAB] = str(file.absolute().parent)


def cache() -> Path:
    return user_cache_path("offloadbench")
