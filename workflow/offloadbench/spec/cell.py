"""One point of a study's matrix."""

import hashlib
import json
from dataclasses import dataclass, replace
from functools import cached_property

from offloadbench.spec.units import format_size

PASSTHROUGH = "passthrough"
OPENSSL = "openssl"
NOISA = "openssl-noisa"
SOFTWARE = (PASSTHROUGH, OPENSSL, NOISA)
DEFAULT_COMPILER = "gcc -O2"


def short_hash(*values: object) -> str:
    text = json.dumps(values, sort_keys=True, default=str)
    return hashlib.sha256(text.encode()).hexdigest()[:12]


@dataclass(frozen=True)
class Cell:
    """An axis that does not apply is None."""

    workload: str
    engine: str
    machine: str | None = None
    algorithm: str | None = None
    op: str | None = None
    size: int | None = None
    compiler: str | None = None
    board: str | None = None
    input: str | None = None
    folder: str | None = None
    cache: str | None = None
    mode: str | None = None
    workers: int | None = None
    chunk: int | None = None
    depth: int | None = None
    clients: int | None = None

    @property
    def is_hardware(self) -> bool:
        return self.engine not in SOFTWARE

    @cached_property
    def id(self) -> str:
        """Leaves out what is None, so that a new axis changes no existing cell's id."""
        axes = {name: getattr(self, name) for name in self.__dataclass_fields__}
        words = (self.machine, self.workload, self.engine, self.algorithm, self.op, self.size)
        tail = short_hash({name: value for name, value in axes.items() if value is not None})
        return "_".join(str(word) for word in (*words, tail) if word)

    @property
    def comparison(self) -> "Cell":
        """What this cell shares with those that it is compared to."""
        return replace(self, engine="", compiler=None, board=None)

    @property
    def settings(self) -> str:
        """What `str` leaves out, but for the machine and the default compiler."""
        chunk = self.chunk and f"{format_size(self.chunk)} chunks"
        counts = (self.workers != 1 and self.workers and f"{self.workers} workers", chunk)
        depth, cache = self.depth and f"depth {self.depth}", self.cache and f"{self.cache} cache"
        compiler = self.compiler != DEFAULT_COMPILER and self.compiler
        words = (self.input, self.folder, cache, self.mode, *counts, depth, compiler, self.board)
        return "".join(f", {word}" for word in words if word)

    def __str__(self) -> str:
        size = self.size and format_size(self.size)
        clients = self.clients and f"×{self.clients}"
        words = (self.workload, self.engine, self.algorithm, self.op, size, clients)
        return " ".join(word for word in words if word)
