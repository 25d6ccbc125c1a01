"""Why a cell cannot run, with the remedy, as far as that can be told before trying."""

from offloadbench.kinds.algorithms import ALGORITHMS
from offloadbench.kinds.algorithms.algorithm import Algorithm, Shape
from offloadbench.lab.families import needs_module
from offloadbench.spec.cell import (
    AFALG,
    AFTER,
    CRYPTODEV,
    DIRECT,
    KERNEL_PATHS,
    NOISA,
    OPENSSL,
    PASSTHROUGH,
    PROVIDER,
    SOFTWARE,
    XFRM,
    Cell,
)
from offloadbench.spec.foreign import foreign_obstacle
from offloadbench.spec.handshakes import HANDSHAKES
from offloadbench.spec.lab import LOCAL, Machine
from offloadbench.spec.simulation import core_cycles, soft_cpu_obstacle
from offloadbench.spec.tunnels import IPSEC, TUNNELS, WIREGUARD, cipher_of
from offloadbench.spec.units import format_size
from offloadbench.spec.variant import load_variant, variant_names

# The kernel takes an AEAD's message whole. As in drivers/agent/afalg.c and cryptodev.c.
MAX_AEAD_BYTES = {AFALG: 64 * 1024, CRYPTODEV: 2**20}
# Some minutes of Verilator.
MAX_VIRTUAL_CYCLES = 50_000_000


def obstacle(cell: Cell, machine: Machine) -> str | None:
    if cell.is_soft_cpu:
        return soft_cpu_obstacle(cell)
    if cell.profile and machine.is_virtual:
        return "A profile of the virtual board would show its emulator. Use a real machine."
    if cell.tunnel:
        reason = _for_link(cell, machine) or _for_tunnel(cell)
        return reason or (_for_machine(cell, machine) if cell.is_hardware else None)
    if cell.route == XFRM:
        return f"The path {XFRM} is the kernel's IPsec. Use `tunnel: {IPSEC}`, or another path."
    if cell.is_foreign and not cell.is_kernel:
        unfit = foreign_obstacle(cell, machine.access.engines.get(cell.engine))
        return unfit or _for_workload(cell, ALGORITHMS[str(cell.algorithm)])
    if cell.workload == "connection-rate":
        reason = _for_handshakes(cell)
    elif cell.algorithm is None or cell.op is None:
        return None
    elif cell.route in AFTER:
        reason = _for_relay(cell) or _for_workload(cell, ALGORITHMS[cell.algorithm])
    else:
        algorithm = ALGORITHMS[cell.algorithm]
        reason = (
            (lack(cell.engine, cell.algorithm, cell.op) if cell.is_hardware else None)
            or _for_workload(cell, algorithm)
            or _for_path(cell, algorithm)
        )
    return reason or (_for_machine(cell, machine) if cell.is_hardware else None)


def lack(variant: str, algorithm: str, op: str) -> str | None:
    """Why a hardware variant cannot do `op`, and which can."""

    def offers(name: str) -> bool:
        return op in load_variant(name).algorithms.get(algorithm, {})

    if offers(variant):
        return None
    others = ", ".join([*filter(offers, variant_names()), OPENSSL])
    return f"{variant} cannot {op} with {algorithm}. Use one of: {others}."


def _for_link(cell: Cell, machine: Machine) -> str | None:
    if not (machine.peer or machine.is_virtual or machine.access.target == LOCAL):
        return f"{machine.name} has no peer. Add `peer`, `address` and `peer_address` in the lab."
    if cell.link_rate and machine.peer:
        return "Only our own namespaces are shaped. Remove `link_rate`, and set the link's speed."
    if cell.is_hardware and not machine.drives(cell) and machine.access.target != LOCAL:
        return f"A tunnel reaches a simulation only on the controller. Use the target {LOCAL}."
    return None


def _for_tunnel(cell: Cell) -> str | None:
    kind, is_handshake = TUNNELS[str(cell.tunnel)], cell.workload == "connection-rate"
    if is_handshake and not kind.shakes_hands:
        others = " or ".join(name for name, each in TUNNELS.items() if each.shakes_hands)
        return f"Handshakes are not counted through {cell.tunnel}. Use {others}."
    if not is_handshake and cell.algorithm not in kind.protections:
        return f"{cell.tunnel} has no {cell.algorithm}. Use one of: {', '.join(kind.protections)}."
    if not cell.is_hardware:
        is_masked = kind.uses_openssl and cell.engine in SOFTWARE and cell.engine != PASSTHROUGH
        if cell.engine == OPENSSL or is_masked:
            return None
        return f"{cell.tunnel} cannot use {cell.engine}. For its own software, use {OPENSSL}."
    if cell.tunnel == WIREGUARD:
        return f"WireGuard has its crypto built in, and offloads none. Use {OPENSSL}."
    if cell.route not in (PROVIDER, cell.default_path):
        return f"{cell.tunnel} does not go through {cell.route}. Use the path {cell.default_path}."
    if is_handshake:
        return _for_handshakes(cell)
    cipher = cipher_of(str(cell.tunnel), str(cell.algorithm))
    if cell.route == XFRM and cipher.startswith("chacha20"):
        return f"Our kernel module has no ChaCha20. Use the path {PROVIDER}."
    return lack(cell.engine, cipher, "encrypt") or lack(cell.engine, cipher, "decrypt")


def _for_handshakes(cell: Cell) -> str | None:
    if cell.is_kernel or cell.engine == PASSTHROUGH:
        return f"TLS handshakes cannot go through {cell.engine}. Use {OPENSSL} or {NOISA}."
    if not cell.is_hardware:
        return None
    if cell.route != PROVIDER:
        return f"TLS handshakes reach hardware only through OpenSSL. Use the path {PROVIDER}."
    bits = HANDSHAKES[str(cell.algorithm)].exponentiation_bits
    if not bits:
        return f"No variant has elliptic curves. Use {OPENSSL}, or a handshake with RSA."
    return lack(cell.engine, f"modexp-{bits}", "exponentiate")


def _for_relay(cell: Cell) -> str | None:
    if cell.workload != "sink" or not ALGORITHMS[str(cell.algorithm)].encrypts:
        return f"The path {cell.route} sends a cipher's output to the sink. Use the workload sink."
    return None


def _for_workload(cell: Cell, algorithm: Algorithm) -> str | None:
    assert cell.size
    if cell.workload != "file":
        if algorithm.whole_blocks and cell.size % algorithm.block_bytes:
            return (
                f"{algorithm.name} takes whole blocks. Use a multiple of {algorithm.block_bytes}."
            )
    elif algorithm.shape is Shape.OPERATION:
        return "Exponentiation is not done to files. Use the workload sink or latency."
    elif cell.workers != 1 and cell.op not in algorithm.parallel_ops:
        return f"To {cell.op} with {algorithm.name}, each chunk needs the last. Use one worker."
    elif cell.workers != 1 and cell.is_hardware:
        return "One worker drives the hardware. Use one worker."
    return None


def _for_path(cell: Cell, algorithm: Algorithm) -> str | None:
    assert cell.size
    if cell.route != DIRECT and algorithm.shape is Shape.OPERATION:
        return (
            f"The path {cell.route} has no bare exponentiation. "
            f"Use a variant's path {DIRECT}, or the workload connection-rate."
        )
    if cell.route not in KERNEL_PATHS:
        return None
    if algorithm.name.startswith("chacha20") and cell.is_hardware:
        return f"Our kernel module has no ChaCha20. Use the path {DIRECT} or {PROVIDER}."
    if algorithm.name.startswith("chacha20") and cell.route == CRYPTODEV:
        return f"cryptodev has no ChaCha20. Use the path {AFALG}."
    most = min(MAX_AEAD_BYTES[cell.route], cell.chunk or cell.size)
    if algorithm.shape is Shape.AEAD and cell.size > most:
        return (
            f"The kernel takes an AEAD's message in one piece. Through {cell.route}, use a size "
            f"of at most {format_size(MAX_AEAD_BYTES[cell.route])}, and no smaller chunk."
        )
    return None


def _for_machine(cell: Cell, machine: Machine) -> str | None:
    if cell.route in KERNEL_PATHS:
        if not load_variant(cell.engine).parameters.get("Dma", 1):
            return f"Our kernel module needs a DMA, which {cell.engine} lacks. Use another path."
        if not machine.drives(cell):
            remedy = f"the path {PROVIDER}" if cell.tunnel else "the target virtual"
            return f"A simulation has no kernel, and so no {cell.route}. Use {remedy}."
    if cell.is_real and not (machine.has_fpga and cell.board == machine.target_name):
        return f"{machine.name} is no {cell.board} with an FPGA. Use `fabric: simulated`."
    if cell.is_real and needs_module(cell, machine) and not machine.access.kernel:
        return "This needs our kernel module. Name the machine's `kernel` in the lab file."
    if machine.is_virtual and core_cycles(cell) * (cell.clients or 1) > MAX_VIRTUAL_CYCLES:
        return "The virtual board would take too long over this. Use a smaller size."
    return None
