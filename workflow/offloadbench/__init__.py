"""Measures whether crypto offload to an FPGA pays. `load` is the only public name."""

import os
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

__all__ = ["load"]


def load(run: str | os.PathLike[str]) -> "pd.DataFrame":
    """The summary of a run, given its name or folder: one row for each cell and metric."""
    # Every job imports this package, and most have no use for pandas.
    from offloadbench.store.run import find_run
    from offloadbench.store.tables import read_summary

    return read_summary(find_run(run))
