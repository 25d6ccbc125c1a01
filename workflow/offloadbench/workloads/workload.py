"""What the workloads have in common."""

import os
from abc import ABC, abstractmethod
from collections.abc import Mapping

from offloadbench.errors import OffloadbenchError
from offloadbench.kinds.algorithms.reference import Keyed
from offloadbench.lab.agent import Agent
from offloadbench.spec.cell import Cell
from offloadbench.store.samples import Sample

# Six of these give the CPU figure its second.
SAMPLE_SECONDS = 0.2
# For the tests alone, whose samples need not be precise.
SAMPLE_VARIABLE = "OFFLOADBENCH_TEST_SAMPLE_SECONDS"


class Workload(ABC):
    """Serves all the cells of one comparison. Making it computes the references."""

    def __init__(self, cell: Cell, is_timed: bool) -> None:
        self.cell = cell
        # Hashes of the user's own data.
        self.artefacts: dict[str, str] = {}
        seconds = float(os.environ.get(SAMPLE_VARIABLE, SAMPLE_SECONDS))
        # A simulation or an emulation does its work once.
        self.sample_ns = round(seconds * 1e9) if is_timed else 0

    @abstractmethod
    def prepare(self, agent: Agent, scratch: str) -> Mapping[str, object]:
        """Put what is needed into the folder `scratch`, and return the agent's options."""

    @abstractmethod
    def expected(self, sample: Sample) -> Mapping[str, object]:
        """Fields that the sample must have, with their values."""

    def offloaded_bytes(self, sample: Sample) -> int:
        """What the hardware must have counted."""
        return int(sample["bytes"])

    def check(self, sample: Sample) -> None:
        for name, value in self.expected(sample).items():
            if sample.get(name) != value:
                raise OffloadbenchError(
                    f"wrong output: {name.replace('_', ' ')} is {str(sample.get(name))[:32]}, and "
                    f"the reference has {str(value)[:32]}. The engine or its build is faulty."
                )


def task_options(cell: Cell) -> dict[str, object]:
    """Passthrough has no algorithm, and the agent takes its op for one."""
    keyed = Keyed.named(cell.algorithm).options if cell.algorithm else {"algorithm": cell.op}
    return {**keyed, "op": cell.op}
