"""Made-up series and nights, for the regression benchmarks and tests. None is a measurement."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.signal import lfilter

from offloadbench.kinds.evidence import Evidence
from offloadbench.spec.cell import Cell
from offloadbench.store.night import NightRecord, night_file
from offloadbench.store.records import Manifest, PlannedCell, write_record
from offloadbench.store.run import Run
from offloadbench.store.tables import SUMMARY_COLUMNS

NOISES = ("Gaussian", "Student's t", "AR(1)")
_SINK_METRICS = ("throughput", "time", "submit_time", "cpu")


def quiet_series(noise: str, seed: int, count: int, nights: int) -> NDArray[np.float64]:
    """Around 100, with a standard deviation of 1."""
    chance = np.random.default_rng([seed, NOISES.index(noise)])
    if noise == "Gaussian":
        return 100 + chance.normal(size=(count, nights))
    if noise == "Student's t":
        return 100 + chance.standard_t(3, size=(count, nights)) / math.sqrt(3)
    settled = lfilter([np.sqrt(0.75)], [1, -0.5], chance.normal(size=(count, nights + 20)))
    return np.asarray(100 + settled[:, 20:], dtype=np.float64)


def sink_cell(machine: str, size: int) -> Cell:
    return Cell("sink", "openssl", machine, "aes-256-ctr", "encrypt", size, "gcc -O2")


@dataclass
class Lab:
    """Writes the files of a night that the history reads."""

    results: Path
    nights: int = 0

    def night(self, outcomes: Mapping[Cell, float | str], **given: Any) -> Run:
        """An outcome is a throughput, or the reason for a failure."""
        date = datetime(2026, 1, 1) + timedelta(days=self.nights)
        run, self.nights = Run(self.results / f"nightly-{date:%Y-%m-%d}"), self.nights + 1
        facts = {"target": "x86", "kernel": given.pop("kernel", "Linux 6.1")}
        manifest = Manifest(
            version="0",
            commit=given.pop("commit", None),
            date=f"{date:%Y-%m-%dT%H:%M:%SZ}",
            command={"study": "nightly"},
            study={},
            seed=1,
            machines={str(cell.machine): facts for cell in outcomes},
            boards={},
            variants={},
            cells=[
                PlannedCell(id=cell.id, cell=cell, basis=Evidence.MEASURED, inputs="0")
                for cell in outcomes
            ],
        )
        write_record(run.manifest, manifest)
        record = {"until": 0, "least_change": 2, "told": True} | given
        write_record(night_file(run), NightRecord.model_validate(record))
        rows = [
            {**_axes(cell), **_figures(outcome), "metric": metric}
            for cell, outcome in outcomes.items()
            for metric in _SINK_METRICS
        ]
        pd.DataFrame(rows, columns=list(SUMMARY_COLUMNS)).to_csv(run.summary, index=False)
        return run


def _axes(cell: Cell) -> dict[str, Any]:
    named = ("machine", "workload", "engine", "algorithm", "op", "compiler")
    return {axis: getattr(cell, axis) for axis in named} | {
        "size_bytes": cell.size,
        "cell": cell.id,
    }


def _figures(outcome: float | str) -> dict[str, Any]:
    if isinstance(outcome, str):
        return {"status": "failed", "reason": outcome}
    interval = {"ci_low": 0.99 * outcome, "ci_high": 1.01 * outcome, "n": 6}
    state = {"evidence": "measured", "status": "ok", "stopped": "converged"}
    return {"median": outcome, **interval, **state}
