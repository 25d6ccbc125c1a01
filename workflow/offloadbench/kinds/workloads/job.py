"""What the agent is asked to do for the cells of one comparison, and what it must answer."""

import os
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from offloadbench.errors import OffloadbenchError
from offloadbench.kinds.algorithms.reference import Keyed
from offloadbench.kinds.evidence import Sample
from offloadbench.spec.cell import Cell

# Six of these give the CPU figure its second.
SAMPLE_SECONDS = 0.2
# For the tests alone, whose samples need not be precise.
SAMPLE_VARIABLE = "OFFLOADBENCH_TEST_SAMPLE_SECONDS"


def sample_ns(is_timed: bool) -> int:
    """How long a sample lasts. A simulation or an emulation does its work once."""
    return round(float(os.environ.get(SAMPLE_VARIABLE, SAMPLE_SECONDS)) * 1e9) if is_timed else 0


@dataclass(frozen=True)
class Input:
    """A file that must be on the machine first. It is uploaded, or the agent writes it."""

    name: str
    sha256: str
    size: int
    content: Path | bytes | None = None
    command: str = ""
    options: Mapping[str, object] = field(default_factory=dict)
    # The earlier input that the command reads.
    source: str | None = None


class Job(ABC):
    """Making one computes the reference output."""

    # The files that an earlier comparison may have left, to be removed first.
    leftovers: tuple[str, ...] = ()
    # Whether it has one thread, which can then be pinned to one CPU.
    is_single_threaded = True

    def __init__(self, cell: Cell, is_timed: bool) -> None:
        self.cell = cell
        self.inputs: list[Input] = []
        # Hashes of the user's own data.
        self.artefacts: dict[str, str] = {}
        self.sample_ns = sample_ns(is_timed)

    @abstractmethod
    def options(self, folder: str) -> Mapping[str, object]:
        """For the agent's command, which has the workload's name. The inputs are in `folder`."""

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
