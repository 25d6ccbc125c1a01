"""Runs a cell on the simulated RISC-V soft CPU, whose firmware takes the agent's place."""

import struct
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from offloadbench.build import soft_cpu as builds
from offloadbench.errors import OffloadbenchError
from offloadbench.kinds.algorithms.reference import generated, sha256
from offloadbench.kinds.engines.soft_cpu import SOFT_CPU_MHZ
from offloadbench.lab.agent import Agent, sha256_of
from offloadbench.lab.shell import LocalShell
from offloadbench.measure.engines import Engine
from offloadbench.measure.sites.site import SimulatedSite
from offloadbench.spec.cell import SOFT_CPU, Cell
from offloadbench.spec.target import Fabric

FABRIC = Fabric(part="none", clock_mhz=SOFT_CPU_MHZ, bus_bits=32, memory_latency_cycles=0)
# As in drivers/soft_cpu: the way, the blocks, the cycles and the key; then the data.
_JOB = struct.Struct("<III16s")
_JOB_ADDRESS, _RAM_BYTES, _BLOCK_BYTES = 0x8000, 0x10000, 16


def encrypt(engine: str, key: bytes, data: bytes) -> tuple[bytes, int, list[int]]:
    """The output, the cycles from memory to memory, and the blocks that each core counted."""
    blocks = len(data) // _BLOCK_BYTES
    image = builds.ensure_firmware().read_bytes().ljust(_JOB_ADDRESS, b"\0")
    image += _JOB.pack(SOFT_CPU.index(engine), blocks, 0, key) + data
    done = subprocess.run(
        [builds.ensure_simulator()], input=image.ljust(_RAM_BYTES, b"\0"), capture_output=True
    )
    if done.returncode:
        raise OffloadbenchError(f"The soft CPU failed: {done.stderr.decode().strip()}.")
    cycles = _JOB.unpack_from(done.stdout, _JOB_ADDRESS)[2]
    if not cycles:
        raise OffloadbenchError("The soft CPU trapped before it had finished. Check its firmware.")
    counted = list(struct.unpack_from("<II", done.stdout, _RAM_BYTES))
    start = _JOB_ADDRESS + _JOB.size
    return done.stdout[start : start + len(data)], cycles, counted


class _Firmware(Agent):
    def call(
        self, command: str, options: Mapping[str, object], seconds: float = 60, redirect: str = ""
    ) -> dict[str, Any]:
        data = b"".join(generated(int(str(options["size"]))))
        output, cycles, counted = encrypt(
            str(options["engine"]), bytes.fromhex(str(options["key"])), data
        )
        taken = cycles / FABRIC.clock_mhz / 1e6
        hashes = dict.fromkeys(["output", "last_output"], sha256([output]))
        counts = {"requests": 1, "bytes": len(data), "cycles": cycles, "counted_blocks": counted}
        return hashes | counts | {"seconds": taken, "percentiles": [taken] * 101}


@dataclass
class SoftCpuSite(SimulatedSite):
    def engine(self, cell: Cell) -> Engine:
        simulator = builds.ensure_simulator()
        artefacts = {
            "soft CPU": builds.simulator_name().rpartition("-")[2],
            "firmware": sha256_of(builds.ensure_firmware()),
        }
        agent = _Firmware(LocalShell(), str(simulator))
        return Engine(agent, {"engine": cell.engine}, artefacts, {"cpu_mhz": self.fabric.clock_mhz})
