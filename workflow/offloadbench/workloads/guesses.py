"""Guesses at what a cell will cost, for the plan, the progress line and the deadlines."""

import math
from dataclasses import replace

from offloadbench.kinds.algorithms import ALGORITHMS
from offloadbench.spec.cell import Cell
from offloadbench.spec.handshakes import HANDSHAKES
from offloadbench.spec.simulation import core_cycles
from offloadbench.spec.target import Guesses
from offloadbench.stats import MIN_SAMPLES
from offloadbench.workloads.batch import Task
from offloadbench.workloads.crossing import PINGS, STRETCH
from offloadbench.workloads.workload import SAMPLE_SECONDS

START_SECONDS = 0.05
# To set one up; and how much slower it is than its cipher alone.
TUNNEL_SECONDS, TUNNEL_SLOWDOWN = 1, 8
SIMULATED_CYCLES_PER_SECOND = 200_000
# One 1024-bit exponentiation takes about as long as enciphering this many bytes.
EXPONENTIATION_BYTES = 300_000


def timed_task(cell: Cell, inputs: str, guesses: Guesses, budget: float) -> Task:
    size = cell.size or 0
    if cell.tunnel:
        sample_seconds = _crossing_seconds(cell, guesses)
        seconds = max(MIN_SAMPLES * sample_seconds, budget)
        return Task(cell, inputs, sample_seconds, seconds, 0, budget)
    work = float(size)
    if cell.clients:
        handshake = HANDSHAKES[str(cell.algorithm)]
        # One more for the client's share of the work.
        work = cell.clients * (handshake.exponentiations + 1) * _cost(handshake.exponentiation_bits)
    elif cell.op == "exponentiate":
        base_bytes = ALGORITHMS[str(cell.algorithm)].block_bytes
        work = size / base_bytes * _cost(8 * base_bytes)
    once = work / guesses.cipher / 1e6
    if cell.workload == "file":
        once += size / (guesses.tmpfs if cell.folder == "tmpfs" else guesses.disk) / 1e6
        once += size / cell.storage_rate if cell.storage_rate else 0
    # The repeats that fill a sample, and one for the warm-up and the check.
    repeats = 1 + math.ceil(SAMPLE_SECONDS / once) if once else 0
    sample_seconds = START_SECONDS + max(SAMPLE_SECONDS, repeats * once)
    samples = max(MIN_SAMPLES, math.ceil(budget / sample_seconds))
    writes_files = cell.workload == "file" and cell.folder != "tmpfs"
    outputs = 0 if cell.op in ("digest", "read") else samples * (1 if cell.output else repeats)
    inputs_written = 2 if cell.op == "decrypt" else 1
    written = size * (inputs_written + outputs) if writes_files else 0
    return Task(cell, inputs, sample_seconds, samples * sample_seconds, written, budget)


def _cost(bits: int) -> float:
    """Of one exponentiation, in bytes enciphered."""
    return EXPONENTIATION_BYTES * (bits / 1024) ** 3


def _crossing_seconds(cell: Cell, guesses: Guesses) -> float:
    if cell.clients:
        one = timed_task(replace(cell, tunnel=None), "", guesses, 0).sample_seconds
        return TUNNEL_SECONDS + one + SAMPLE_SECONDS * STRETCH.get(cell.pacing or "", 0)
    rate = min(guesses.cipher * 1e6 / TUNNEL_SLOWDOWN, (cell.link_rate or math.inf) / 8)
    return TUNNEL_SECONDS + (cell.size or 0) * (1 if cell.workload == "file" else PINGS) / rate


def simulated_task(cell: Cell, inputs: str) -> Task:
    cycles = core_cycles(cell) if cell.algorithm else (cell.size or 0) / 4
    seconds = 0.3 + 2 * cycles / SIMULATED_CYCLES_PER_SECOND
    return Task(cell, inputs, seconds, seconds, written=0)


def emulated_task(cell: Cell, inputs: str, guesses: Guesses) -> Task:
    seconds = 1 + timed_task(cell, inputs, guesses, budget=0).sample_seconds
    if cell.is_hardware:
        seconds += simulated_task(cell, inputs).seconds * (cell.clients or 1)
    return Task(cell, inputs, seconds, seconds, written=0)
