"""AES on a simulated RISC-V CPU: in C, through registers, or by custom instructions."""

from offloadbench.errors import OffloadbenchError
from offloadbench.kinds.engines.engine import EngineKind, Role
from offloadbench.kinds.evidence import Sample
from offloadbench.spec.cell import SOFT_CPU, Cell
from offloadbench.spec.lab import Machine
from offloadbench.spec.units import format_size

# The slowest board's clock. The soft CPU and its core share it, so it changes no ratio.
SOFT_CPU_MHZ = 50
# What fits in the soft CPU's memory.
MAX_BYTES = 16 * 1024


class SoftCpu(EngineKind):
    is_soft_cpu = True

    def refusal(self, cell: Cell, machine: Machine) -> str | None:
        is_its_task = (cell.workload, cell.algorithm, cell.op) == (
            "latency",
            "aes-128-ecb",
            "encrypt",
        )
        if is_its_task and cell.size and cell.size % 16 == 0 and cell.size <= MAX_BYTES:
            return None
        return (
            "The soft CPU only encrypts with aes-128-ecb. Use the workload latency, and whole "
            f"blocks up to {format_size(MAX_BYTES)}."
        )

    def cycles_per_byte(self, cell: Cell) -> float:
        """About what its slowest way takes."""
        return 300

    def prove(self, cell: Cell, sample: Sample, asked_bytes: int) -> None:
        """Each of the two cores counts its blocks."""
        blocks, counted = asked_bytes // 16, sample["counted_blocks"]
        if counted != [blocks * (cell.engine == each) for each in SOFT_CPU[1:]]:
            raise OffloadbenchError(
                f"ran in another way than {cell.engine}: of {blocks} blocks, the registers "
                f"counted {counted[0]} and the instructions {counted[1]}. Check the firmware."
            )


MEMBERS = [
    SoftCpu(name, Role.OFFLOAD, "AES on a simulated RISC-V soft CPU.", is_compiled=False)
    for name in SOFT_CPU
]
