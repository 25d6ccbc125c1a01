"""Guesses at what a cell will cost, for the plan, the progress line and the deadlines."""

import math

from offloadbench.kinds.workloads import workload_of
from offloadbench.measure.batch import Task
from offloadbench.spec.cell import Cell
from offloadbench.spec.target import TimeEstimates
from offloadbench.stats import MIN_SAMPLES

SIMULATED_CYCLES_PER_SECOND = 200_000


def timed_task(cell: Cell, inputs: str, guesses: TimeEstimates, budget: float) -> Task:
    workload = workload_of(cell)
    each = workload.sample_seconds(cell, guesses)
    samples = max(MIN_SAMPLES, math.ceil(budget / each))
    written = workload.bytes_written(cell, guesses, samples)
    return Task(cell, inputs, each, samples * each, written, budget)


def simulated_task(cell: Cell, inputs: str) -> Task:
    seconds = 0.3 + 2 * workload_of(cell).core_cycles(cell) / SIMULATED_CYCLES_PER_SECOND
    return Task(cell, inputs, seconds, seconds, written=0)


def emulated_task(cell: Cell, inputs: str, guesses: TimeEstimates) -> Task:
    seconds = 1 + timed_task(cell, inputs, guesses, budget=0).sample_seconds
    if cell.is_hardware:
        seconds += simulated_task(cell, inputs).seconds * (cell.clients or 1)
    return Task(cell, inputs, seconds, seconds, written=0)
