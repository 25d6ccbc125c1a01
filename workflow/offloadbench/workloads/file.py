"""The workload `file`: from one file to another, until the second is on its storage."""

import shlex
from collections.abc import Iterator, Mapping
from pathlib import Path

from offloadbench.errors import OffloadbenchError
from offloadbench.kinds.algorithms.reference import BLOCK_BYTES, Keyed, generated, sha256
from offloadbench.lab.agent import Agent, seconds_to_move, shell_call, upload
from offloadbench.spec.cell import OPENSSL, Cell
from offloadbench.store.samples import Sample
from offloadbench.workloads.workload import Workload, task_options


class File(Workload):
    """The size is the plaintext's. To decrypt, the input is first encrypted, untimed."""

    def __init__(self, cell: Cell, is_timed: bool) -> None:
        super().__init__(cell, is_timed)
        assert cell.size
        self.size = cell.size
        self.plain_hash = self.output_hash = sha256(self._plaintext())
        if cell.input:
            self.artefacts["input"] = self.plain_hash
        if cell.algorithm:
            self.cipher_hash = sha256(Keyed.named(cell.algorithm).file(self._plaintext()))
            self.output_hash = self.plain_hash if cell.op == "decrypt" else self.cipher_hash

    def _plaintext(self) -> Iterator[bytes]:
        if self.cell.input is None:
            yield from generated(self.size)
            return
        with Path(self.cell.input).open("rb") as stream:
            while block := stream.read(BLOCK_BYTES):
                yield block

    def prepare(self, agent: Agent, scratch: str) -> Mapping[str, object]:
        cell = self.cell
        source = plain = f"{scratch}/plain"
        sealed, out = f"{scratch}/sealed", f"{scratch}/out"
        shell_call(agent.shell, shlex.join(["rm", "-f", sealed, out]))
        if not self._holds(agent, plain, self.plain_hash):
            self._place_plaintext(agent, plain)
        if cell.op == "decrypt":
            options = task_options(cell) | {"engine": OPENSSL, "op": "encrypt"}
            redirect = f"< {shlex.quote(plain)} > {shlex.quote(sealed)}"
            agent.call("crypt", options, seconds_to_move(self.size), redirect)
            self._require(agent, sealed, self.cipher_hash)
            source = sealed
        axes = ("cache", "mode", "workers", "chunk", "storage_rate")
        shape = {name: getattr(cell, name) for name in axes} | {"discard": cell.output}
        files = {"in": source, "out": out, "depth": cell.depth or 0, "sample_ns": self.sample_ns}
        return task_options(cell) | shape | files

    def _place_plaintext(self, agent: Agent, path: str) -> None:
        if self.cell.input:
            upload(agent.shell, Path(self.cell.input), path)
        else:
            redirect = f"> {shlex.quote(path)}"
            agent.call("generate", {"size": self.size}, seconds_to_move(self.size), redirect)
        self._require(agent, path, self.plain_hash)

    def _holds(self, agent: Agent, path: str, wanted: str) -> bool:
        exists = agent.shell.run(f"test -f {shlex.quote(path)}", seconds=60).status == 0
        return exists and agent.hash(path, self.size) == wanted

    def _require(self, agent: Agent, path: str, wanted: str) -> None:
        if not self._holds(agent, path, wanted):
            raise OffloadbenchError(
                f"wrong output while preparing {path}. Check the storage and the agent's build."
            )

    def expected(self, sample: Sample) -> Mapping[str, object]:
        if self.cell.op == "read":
            return {"bytes": self.size * sample["requests"]}
        return {"output": self.output_hash}
