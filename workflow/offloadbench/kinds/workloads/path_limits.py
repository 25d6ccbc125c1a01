"""What a path cannot do with a message."""

from offloadbench.kinds.algorithms import ALGORITHMS
from offloadbench.kinds.algorithms.algorithm import Shape
from offloadbench.spec.cell import (
    AFALG,
    AFTER,
    CRYPTODEV,
    DIRECT,
    KERNEL_PATHS,
    OPENSSL,
    PROVIDER,
    Cell,
)
from offloadbench.spec.units import format_size

# The kernel takes an AEAD's message whole. As in the agent's afalg.c and cryptodev.c.
MAX_AEAD_BYTES = {AFALG: 64 * 1024, CRYPTODEV: 2**20}


def relay_refusal(cell: Cell, has_sink: bool) -> str | None:
    if cell.path in AFTER and not (has_sink and ALGORITHMS[str(cell.algorithm)].encrypts):
        return f"The path {cell.path} sends a cipher's output to the sink. Use the workload sink."
    return None


def path_refusal(cell: Cell, path: str) -> str | None:
    assert cell.size and cell.algorithm
    algorithm = ALGORITHMS[cell.algorithm]
    if path != DIRECT and algorithm.shape is Shape.OPERATION:
        return (
            f"The path {path} has no {algorithm.title}. "
            f"Use a variant's path {DIRECT}, or the workload connection-rate."
        )
    if path not in KERNEL_PATHS:
        return None
    if cell.is_hardware and not algorithm.in_our_module:
        return f"Our kernel module has no {algorithm.title}. Use the path {DIRECT} or {PROVIDER}."
    if not algorithm.linux_name:
        return f"Linux has no {algorithm.title}. Use the engine {OPENSSL}."
    if path == CRYPTODEV and not algorithm.cryptodev_number:
        return f"cryptodev has no {algorithm.title}. Use the path {AFALG}."
    if algorithm.shape is Shape.AEAD and cell.size > min(
        MAX_AEAD_BYTES[path], cell.chunk or cell.size
    ):
        return (
            f"The kernel takes an AEAD's message in one piece. Through {path}, use a size "
            f"of at most {format_size(MAX_AEAD_BYTES[path])}, and no smaller chunk."
        )
    return None
