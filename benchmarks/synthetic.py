"""Made-up series and nights, for the regression benchmarks and tests. None is a measurement."""

import math
from collections.abc import Iterator, Mapping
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
ROUGH_KINDS = (
    "Whole numbers",
    "Three significant digits",
    "Noise that changes tenfold",
    "Excursions",
)
WHOLE, DIGITS, CHANGING, EXCURSIONS = ROUGH_KINDS
# A series, and the first night after its step if it has one.
Rough = tuple[NDArray[np.float64], int]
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


def rough_series(kind: str, seed: int, count: int, nights: int, stepped: bool) -> Iterator[Rough]:
    """As real histories are. Each step is of five local standard deviations, and at least 5.5%."""
    chance = np.random.default_rng([seed, ROUGH_KINDS.index(kind)])
    for index in range(count):
        level, noise = 10 ** chance.uniform(0, 4), np.full(nights, chance.uniform(0.002, 0.03))
        if kind == WHOLE:
            level = chance.uniform(10, 100)
        if kind == CHANGING:
            # It turns once or twice, on any night, and starts on either side.
            turns = np.sort(chance.integers(1, nights, size=1 + index // 2 % 2))
            is_loud = (np.searchsorted(turns, np.arange(nights), side="right") + index // 4) % 2
            noise = chance.uniform(0.002, 0.008) * 10.0**is_loud
        values = level * (1 + noise * chance.normal(size=nights))
        start = int(chance.integers(10, nights - 10))
        for _ in range(chance.integers(1, 4) if kind == EXCURSIONS else 0):
            first = int(chance.integers(6, nights - 6))
            away = slice(first, first + chance.integers(2, 6))
            # Excursions that touch are a longer one.
            if np.abs(values[first - 6 : away.stop + 6] / level - 1).max() < 4 * noise[0]:
                values[away] *= chance.choice([0.5, 0.8, 1.2, 1.6])
        # The rounding is noise too.
        deviation = math.hypot(
            noise[start - 3 : start + 3].max(), (kind == WHOLE) / level / 12**0.5
        )
        if stepped:
            values[start:] *= 1 + (-1, 1)[index % 2] * max(0.055, 5 * deviation)
        if kind in (WHOLE, DIGITS):
            values = np.array([float(f"{v:.0f}" if kind == WHOLE else f"{v:.3g}") for v in values])
        yield values, start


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
