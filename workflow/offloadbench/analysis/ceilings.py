"""No number above its ceiling."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TypeVar

from offloadbench.store.result import SUSPECT, Result

MARGIN = 0.05
RATES = ("throughput", "cipher_throughput")
R = TypeVar("R", bound=Result)


def under_ceilings(row: R, stages: Mapping[str, float]) -> R:
    """Names the slowest stage that the bytes must cross. A rate beyond it is suspect."""
    if row.metric not in RATES or row.median is None:
        return row
    if not stages:
        return replace(row, ceiling_stage="no ceiling known")
    stage = min(stages, key=stages.__getitem__)
    row = replace(row, ceiling=stages[stage], ceiling_stage=stage, ceilings=stages)
    # A simulation has no interval because it is exact; a measurement, for want of samples.
    lowest = row.ci_low or (None if row.is_measured else row.median)
    if lowest is None or lowest <= (1 + MARGIN) * stages[stage]:
        return row
    reason = (
        f"{row.median:.4g} MB/s is above the {stages[stage]:.4g} MB/s of the {stage}. "
        "Check that the clock waits for the work, and that the machine was quiet."
    )
    return replace(row, status=SUSPECT, reason=reason)
