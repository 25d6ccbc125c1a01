"""What a path cannot do with a message."""

from offloadbench.kinds.algorithms import ALGORITHMS
from offloadbench.kinds.algorithms.algorithm import Shape
from offloadbench.kinds.algorithms.own import MAX_MESSAGE_BYTES
from offloadbench.kinds.engines import engine_of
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


def path_refusal(cell: Cell, path: str, piece: int | None = None) -> str | None:
    """`piece` is how much of a message is handed over at a time, unless all of it is."""
    assert cell.size and cell.algorithm
    algorithm = ALGORITHMS[cell.algorithm]
    if not algorithm.streams and cell.size > MAX_MESSAGE_BYTES:
        return f"A message of your own algorithm has at most {format_size(MAX_MESSAGE_BYTES)}."
    if piece and (reason := engine_of(cell).piece_refusal(cell, piece)):
        return reason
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
