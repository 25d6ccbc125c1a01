"""The workloads `sink` and `latency`: requests from memory."""

import hashlib
import zlib
from collections.abc import Mapping

from offloadbench.kinds.algorithms import ALGORITHMS
from offloadbench.kinds.algorithms.algorithm import Message, Shape
from offloadbench.kinds.algorithms.reference import Keyed, generated, sha256
from offloadbench.lab.agent import Agent
from offloadbench.spec.cell import Cell
from offloadbench.store.metrics import P99_REQUESTS
from offloadbench.store.samples import Sample
from offloadbench.workloads.workload import Workload, task_options

# A longer request is handed over in pieces, so that any size fits in a board's memory.
PIECE_BYTES = 16 * 2**20
# A pass is the work between two looks at the clock: this many bytes, or this many requests.
PASS = (2**20, 1024)
SIMULATED_PASS = (2**18, 64)
# Up to this size, a latency sample goes on until it has a 99th percentile.
P99_BYTES = 2**20


class Requests(Workload):
    def __init__(self, cell: Cell, is_timed: bool) -> None:
        super().__init__(cell, is_timed)
        assert cell.size
        self.size, self.piece = cell.size, min(cell.size, PIECE_BYTES)
        algorithm = ALGORITHMS.get(cell.algorithm or "")
        self.slow = algorithm is not None and algorithm.shape is Shape.OPERATION
        pass_bytes, pass_requests = PASS if is_timed else SIMULATED_PASS
        alone = cell.workload == "latency" or self.slow
        self.requests = 1 if alone else max(1, min(pass_bytes // cell.size, pass_requests))
        self.one_message = algorithm is None or (
            algorithm.shape is Shape.CIPHER and cell.size % algorithm.block_bytes == 0
        )
        self._follow_pass()

    def _input(self) -> bytes:
        data = bytearray().join(generated(self.piece))
        if self.slow and self.cell.algorithm:
            for base in range(0, len(data), ALGORITHMS[self.cell.algorithm].block_bytes):
                data[base] &= 0x7F
        return bytes(data)

    def _begin(self) -> Message:
        if self.cell.algorithm and self.cell.op:
            return Keyed.named(self.cell.algorithm).begin(self.cell.op)
        return Message(bytes)

    def _follow_pass(self) -> None:
        """Do what the agent's run_pass() does."""
        data, everything = self._input(), hashlib.sha256()
        self.checksum, self.result = 0, b""
        for request in range(1, self.requests + 1):
            if request == 1 or not self.one_message:
                message = self._begin()
            for done in range(0, self.size, self.piece):
                output = message.update(data[: self.size - done])
                everything.update(output)
                self.checksum = zlib.crc32(output, self.checksum)
            if request == self.requests or not self.one_message:
                self.result = message.finish()
                everything.update(self.result)
        self.output_hash = everything.hexdigest()
        self.last_hash = sha256([output, self.result])

    def prepare(self, agent: Agent, scratch: str) -> Mapping[str, object]:
        wants_p99 = self.size <= P99_BYTES and self.sample_ns
        return task_options(self.cell) | {
            "size": self.size,
            "piece": self.piece,
            "requests": self.requests,
            "one_message": int(self.one_message),
            "tag": self.result.hex() if self.cell.op == "decrypt" else None,
            "least_timings": P99_REQUESTS if wants_p99 else 1,
            "sample_ns": self.sample_ns,
        }

    def expected(self, sample: Sample) -> Mapping[str, object]:
        if "result" not in sample:
            return {"output": self.output_hash, "last_output": self.last_hash}
        passes = sample["requests"] // self.requests
        return {
            "output": self.output_hash,
            "result": self.result.hex(),
            "sink_bytes": self.size * self.requests * passes,
            "sink_checksum": repeated_crc(self.checksum, self.size * self.requests, passes),
        }


def repeated_crc(checksum: int, length: int, times: int) -> int:
    """The CRC-32 of `length` bytes many times over, from that of once. A CRC is affine."""
    zeros, total = memoryview(bytes(min(length, PIECE_BYTES))), checksum
    for _ in range(times - 1):
        shifted, blank = total, 0
        for done in range(0, length, len(zeros)):
            part = zeros[: length - done]
            shifted, blank = zlib.crc32(part, shifted), zlib.crc32(part, blank)
        total = shifted ^ blank ^ checksum
    return total
