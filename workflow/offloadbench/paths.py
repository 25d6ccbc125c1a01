"""Where the shipped files and the cache are."""

from pathlib import Path

from platformdirs import user_cache_path

PACKAGE = Path(__file__).resolve().parent
# A wheel carries the rest of the source tree under data/.
ROOT = PACKAGE / "data" if (PACKAGE / "data").is_dir() else PACKAGE.parents[1]

DRIVERS = ROOT / "drivers"
HDL = ROOT / "hdl"
STUDIES = ROOT / "workflow" / "studies"
TARGETS = ROOT / "targets"
VARIANTS = HDL / "variants"


def cache() -> Path:
    return user_cache_path("offloadbench")
