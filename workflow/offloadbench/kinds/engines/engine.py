"""What differs from one kind of engine to the next."""

from abc import ABC, abstractmethod
from collections.abc import Collection
from dataclasses import dataclass
from enum import Enum
from typing import ClassVar

from offloadbench.errors import OffloadbenchError
from offloadbench.kinds.counted import Case, Part, Style, kernel_code, software_task
from offloadbench.kinds.evidence import Note, Sample
from offloadbench.spec.cell import DIRECT, Cell
from offloadbench.spec.lab import Machine
from offloadbench.spec.target import Target


class Role(Enum):
    # No crypto; software to compare with; and what may take the work off the CPU.
    COPY, BASELINE, OFFLOAD = "copy", "baseline", "offload"


@dataclass(frozen=True)
class EngineKind(ABC):
    # `KIND:` stands for all the engines that a user names KIND:NAME.
    name: str
    role: Role
    # For `offloadbench list`, and for a sentence of the report.
    description: str = ""
    title: str = ""
    # Its place among the baselines.
    rank: int = 0
    # The paths that a study may choose, the default first. None leaves both to the workload.
    paths: tuple[str, ...] | None = (DIRECT,)
    # Whether a study's `compiler` makes a difference to it.
    is_compiled: bool = True

    in_kernel: ClassVar[bool] = False
    is_external: ClassVar[bool] = False
    is_soft_cpu: ClassVar[bool] = False
    # Whether OpenSSL does its work, so that a TLS server or a tunnel's program can use it.
    is_openssl: ClassVar[bool] = False
    # A static agent cannot load a plug-in.
    loads_plug_in: ClassVar[bool] = False
    # Whether each message can have a key, an IV and associated data of its own.
    takes_packets: ClassVar[bool] = True

    def refusal(self, cell: Cell, machine: Machine) -> str | None:
        """Why it cannot run the cell, with the remedy."""
        return None

    def piece_refusal(self, cell: Cell, piece: int) -> str | None:
        """Why it cannot take the cell's message in pieces of that many bytes."""
        return None

    def agent_options(self, cell: Cell, path: str) -> dict[str, object]:
        return {"engine": self.name}

    def counted_part(self, cell: Cell, path: str, target: Target, style: Style) -> Part:
        """One request, as it was counted. An engine that never was gets an unknown case."""
        assert cell.algorithm and cell.op and cell.size
        task = software_task(cell.algorithm, cell.op)
        if self.in_kernel:
            return Part(Case(kernel_code(cell.engine, path), task), cell.size)
        return Part(Case(cell.engine, task, style.in_software), cell.size)

    def key_slots(self, cell: Cell, target: Target) -> int:
        """The keys that it holds for the cell's packets. Zero unless it takes them from rings."""
        return 0

    def cycles_per_byte(self, cell: Cell) -> float:
        raise OffloadbenchError(f"{cell.engine} is software, and has no count of cycles.")

    @abstractmethod
    def prove(self, cell: Cell, sample: Sample, asked_bytes: int) -> None:
        """Raises if the sample shows that something else did the work."""

    def is_verified(self, samples: Collection[Sample]) -> bool:
        """Whether the samples themselves show that an accelerator took part."""
        return False

    def notes(self, samples: Collection[Sample]) -> list[Note]:
        return []
