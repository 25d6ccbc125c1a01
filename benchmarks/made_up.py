"""Whole runs of made-up samples, for the report's benchmark and tests. None is a measurement."""

import json
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path

from offloadbench.kinds.evidence import Evidence, Sample
from offloadbench.spec.cell import DEFAULT_COMPILER, REAL, SOFTWARE, Cell
from offloadbench.store.records import Attempt, Manifest, PlannedCell, write_record
from offloadbench.store.run import Run
from offloadbench.store.samples import attempt_folder
from offloadbench.study.matrix import DEFAULTS

CLOCK_MHZ, BUS_RATE = 100, 800.0
ALGORITHMS = ("aes-256-ctr", "aes-128-ctr", "aes-192-ctr", "chacha20", "aes-256-ecb", "aes-128-ecb")
SIZES = tuple(4**n for n in range(3, 11))


@dataclass(frozen=True)
class Engine:
    """The truth that its samples scatter around."""

    set_up_us: float
    rate: float
    # The CPU's own work for each request and byte; None where it does it all.
    cpu_set_up_us: float | None = None
    cpu_rate: float = 2000

    def seconds(self, size: int) -> float:
        return (self.set_up_us + size / self.rate) / 1e6

    def cpu_seconds(self, size: int) -> float:
        if self.cpu_set_up_us is None:
            return self.seconds(size)
        return (self.cpu_set_up_us + size / self.cpu_rate) / 1e6


ENGINES = {
    "openssl": Engine(1, 100),
    "openssl-noisa": Engine(1, 30),
    "aes-pipelined": Engine(41, 500, cpu_set_up_us=20),
    "aes-iterative": Engine(41, 80, cpu_set_up_us=20),
}


def cells(
    machines: int = 1,
    algorithms: int = 1,
    workloads: Sequence[str] = ("sink",),
    engines: Sequence[str] = tuple(ENGINES),
    sizes: Sequence[int] = SIZES,
) -> Iterator[Cell]:
    names = [f"zed{n + 1}" for n in range(machines)]
    for machine, workload, algorithm, engine, size in product(
        names, workloads, ALGORITHMS[:algorithms], engines, sizes
    ):
        cell = Cell(workload, engine, machine, algorithm, "encrypt", size, DEFAULT_COMPILER)
        if workload == "file":
            shape = {axis: DEFAULTS[axis] for axis in ("cache", "mode", "workers", "chunk")}
            cell = replace(cell, folder="tmpfs", **shape)
        yield (
            replace(cell, compiler=None, board="zedboard", fabric=REAL)
            if engine not in SOFTWARE
            else cell
        )


def _sample(cell: Cell, engine: Engine, chance: random.Random, slowdown: float) -> Sample:
    assert cell.size
    seconds = slowdown * engine.seconds(cell.size) * chance.gauss(1, 0.01)
    cpu = engine.cpu_seconds(cell.size) / engine.seconds(cell.size) * chance.gauss(1, 0.01)
    sample: Sample = {"requests": 1000, "seconds": 1000 * seconds, "in_memory": bool(cell.folder)}
    sample |= {"submit_seconds": 500 * seconds, "cipher_seconds": 1000 * seconds}
    sample |= {"cpu_window": 1, "cpu_seconds": cpu, "own_cpu_seconds": cpu}
    if cell.workload == "latency":
        sample["percentiles"] = [seconds * (1 + (n / 100 - 0.5) ** 3) for n in range(101)]
    return sample


def write_run(
    folder: Path,
    chosen: Iterator[Cell] | Sequence[Cell],
    failing: float = 0,
    samples: int = 8,
    slowdown: float = 1,
    kernel: str = "Linux 6.1",
    title: str = "Made-up samples",
) -> Run:
    """`failing` is the share of cells that fail. A name outside ENGINES is aes-pipelined's twin."""
    run, chance, entries = Run(folder), random.Random(1), []
    for cell in chosen:
        engine = ENGINES.get(cell.engine, ENGINES["aes-pipelined"])
        ceilings = {"core": 1.2 * engine.rate, "bus": BUS_RATE} if cell.is_hardware else {}
        entries.append(
            PlannedCell(
                id=cell.id, cell=cell, basis=Evidence.MEASURED, inputs="0", ceilings=ceilings
            )
        )
        attempt = Attempt(cell=cell, name="0001", inputs="0", status="ok", stopped="converged")
        attempt.environment = {"clock_hz": CLOCK_MHZ * 10**6} if cell.is_hardware else {}
        if chance.random() < failing:
            attempt.status, attempt.reason, attempt.stopped = "failed", "A made-up failure.", None
        place = attempt_folder(run, attempt)
        place.mkdir(parents=True)
        # Not through the store, whose fsync for each file would take minutes.
        (place / "attempt.json").write_text(attempt.model_dump_json())
        for number in range(samples if attempt.status == "ok" else 0):
            sample = _sample(cell, engine, chance, slowdown)
            (place / f"{number:04d}.json").write_text(json.dumps(sample))
    facts = {"target": "zedboard", "kernel": kernel, "cpu": "Cortex-A9", "cpus": 2}
    manifest = Manifest(
        version="0",
        date="2026-01-01T00:00:00Z",
        command={},
        study={"title": title, "budget": 1},
        seed=1,
        machines={str(entry.cell.machine): facts for entry in entries},
        boards={},
        variants={entry.cell.engine: "Made up." for entry in entries if entry.cell.is_hardware},
        cells=entries,
    )
    write_record(run.manifest, manifest)
    return run
