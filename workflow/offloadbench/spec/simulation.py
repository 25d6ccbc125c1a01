"""Which simulations stand behind a hardware cell, and what bounds it."""

from dataclasses import replace

from offloadbench.kinds.algorithms import ALGORITHMS
from offloadbench.spec.cell import AFTER, Cell
from offloadbench.spec.handshakes import HANDSHAKES
from offloadbench.spec.target import Fabric
from offloadbench.spec.tunnels import cipher_of
from offloadbench.spec.units import format_size
from offloadbench.spec.variant import load_variant

MAX_SIMULATED_BYTES = 2**20
MAX_SIMULATED_CYCLES = 8_000_000
# The loopback passes one beat a cycle.
BEAT_BYTES = 16
# The slowest board's clock. The soft CPU and its core share it, so it changes no ratio.
SOFT_CPU_MHZ = 50
# What fits in the soft CPU's memory, and about what its slowest way takes.
MAX_SOFT_CPU_BYTES, SOFT_CPU_CYCLES_PER_BYTE = 16 * 1024, 300


def _core_cycles_per_byte(cell: Cell) -> float:
    if cell.tunnel:
        cell = replace(
            cell, algorithm=cipher_of(cell.tunnel, str(cell.algorithm)), op=cell.op or "encrypt"
        )
    assert cell.algorithm and cell.op
    if cell.is_soft_cpu:
        return SOFT_CPU_CYCLES_PER_BYTE
    if cell.route in AFTER:
        return 1 / BEAT_BYTES
    cycles = load_variant(cell.engine).algorithms[cell.algorithm][cell.op]
    return cycles / ALGORITHMS[cell.algorithm].block_bytes


def soft_cpu_obstacle(cell: Cell) -> str | None:
    is_its_task = (cell.workload, cell.algorithm, cell.op) == ("latency", "aes-128-ecb", "encrypt")
    if is_its_task and cell.size and cell.size % 16 == 0 and cell.size <= MAX_SOFT_CPU_BYTES:
        return None
    return (
        "The soft CPU only encrypts with aes-128-ecb. Use the workload latency, and whole blocks "
        f"up to {format_size(MAX_SOFT_CPU_BYTES)}."
    )


def core_cycles(cell: Cell) -> float:
    """About how many one request takes."""
    if cell.size:
        return cell.size * _core_cycles_per_byte(cell)
    handshake = HANDSHAKES[str(cell.algorithm)]
    cycles = load_variant(cell.engine).algorithms[f"modexp-{handshake.exponentiation_bits}"]
    return handshake.exponentiations * cycles["exponentiate"]


def hardware_ceilings(cell: Cell, fabric: Fabric) -> dict[str, float]:
    """In MB/s. AXI reads and writes at once, so the bus's width counts in each direction."""
    if not cell.size:
        return {}
    return {
        "core": fabric.clock_mhz / _core_cycles_per_byte(cell),
        "bus": fabric.clock_mhz * fabric.bus_bits / 8,
    }


def simulations_for(cell: Cell) -> list[Cell]:
    """The cell itself if it is short enough, else two shorter ones that give a line.

    They belong to no machine, so machines that simulate the same board share them.
    """
    simulation = replace(cell, machine=None)
    if cell.workload == "connection-rate":
        return [replace(simulation, clients=1)]
    assert cell.algorithm and cell.size
    if cell.workload == "file":
        simulation = replace(simulation, folder="disk", cache="warm", mode="blocking", depth=None)
        simulation = replace(simulation, output=None, storage_rate=None)
    block = ALGORITHMS[cell.algorithm].block_bytes
    longest = min(MAX_SIMULATED_BYTES, MAX_SIMULATED_CYCLES / _core_cycles_per_byte(cell))
    blocks = max(2, int(longest // block))
    if cell.size <= blocks * block:
        return [simulation]
    return [replace(simulation, input=None, size=n * block) for n in (max(1, blocks // 4), blocks)]
