"""The workload `connection-rate`: full TLS 1.2 handshakes over loopback."""

from collections.abc import Mapping

from offloadbench.lab.agent import Agent, upload
from offloadbench.spec.cell import Cell
from offloadbench.spec.handshakes import HANDSHAKES
from offloadbench.store.samples import Sample
from offloadbench.tunnels import keys
from offloadbench.workloads.workload import Workload


class ConnectionRate(Workload):
    def __init__(self, cell: Cell, is_timed: bool) -> None:
        super().__init__(cell, is_timed)
        self.handshake = HANDSHAKES[str(cell.algorithm)]
        self.identity = keys.identity(self.handshake.rsa_bits)

    def prepare(self, agent: Agent, scratch: str) -> Mapping[str, object]:
        path = f"{scratch}/identity.pem"
        upload(agent.shell, self.identity.encode(), path)
        own = {"identity": path, "clients": self.cell.clients, "sample_ns": self.sample_ns}
        return self.handshake.agent_options | own

    def offloaded_bytes(self, sample: Sample) -> int:
        return int(sample["requests"]) * self.handshake.exponentiated_bytes

    def expected(self, sample: Sample) -> Mapping[str, object]:
        return {
            "suite": self.handshake.suite,
            "exchange_bits": self.handshake.exchange_bits,
            "signature_bits": self.handshake.signature_bits,
        }
