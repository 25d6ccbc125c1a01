"""Somebody else's engine, as a machine's entry in the lab file describes it."""

import re
from typing import Annotated, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from offloadbench.kinds.algorithms import ALGORITHMS
from offloadbench.kinds.algorithms.algorithm import Shape
from offloadbench.names import fold, quoted
from offloadbench.spec.cell import FOREIGN_KINDS, KERNEL, OPENSSL_ENGINE, PROVIDER, STREAM, Cell
from offloadbench.spec.document import KeyProblem, Model
from offloadbench.spec.fields import Command, OneOrMore, one_of
from offloadbench.spec.units import format_size, parse_seconds

NOT_VERIFIED = "offload not verified"
HEADER_FIELDS = ("op", "length", "key", "iv")
WORD_BYTES = (1, 2, 4, 8, 16, 32, 64)
# As workloads/requests.py hands a long request over.
MAX_MESSAGE_BYTES = 16 * 2**20
_FOR_ALL = {"interrupt", "counter", "prepare"}
_KEYS = {
    KERNEL: _FOR_ALL,
    PROVIDER: _FOR_ALL | {"module", "config"},
    OPENSSL_ENGINE: _FOR_ALL | {"module"},
    STREAM: _FOR_ALL | {"write", "read", "algorithm", "header", "word", "flush", "timeout"},
}


def foreign_name(name: object) -> str:
    kind, _, own = (part.strip() for part in fold(name).partition(":"))
    if kind not in FOREIGN_KINDS or not re.fullmatch(r"[\w.-]{1,64}", own, re.ASCII):
        forms = ", ".join(f"{kind}:NAME" for kind in FOREIGN_KINDS)
        raise ValueError(f"{quoted(name)} cannot be an engine of your own. Use one of: {forms}.")
    return f"{kind}:{own}"


def _one_line(text: str) -> str:
    if not text.strip() or not text.strip().isprintable():
        raise ValueError(f"{quoted(text)} is empty, or holds an odd character. Retype it.")
    return text.strip()


def _word(size: int) -> int:
    if size not in WORD_BYTES:
        raise ValueError(f"a word cannot have {size} bytes. Use 4 for a 32-bit stream, up to 64.")
    return size


Text = Annotated[str, AfterValidator(_one_line)]


class Foreign(Model):
    """Its paths are on the machine."""

    # The proof of offload: a line of /proc/interrupts, or a file that holds a count.
    interrupt: Text | None = None
    counter: Text | None = None
    # For the machine's shell, before each sample.
    prepare: Command | None = None
    module: Text | None = None
    config: Text | None = None
    write: Text | None = None
    read: Text | None = None
    algorithm: OneOrMore[Annotated[str, one_of("algorithm", ALGORITHMS.keys)]] = []
    header: OneOrMore[Annotated[str, one_of("header field", lambda: HEADER_FIELDS)]] = []
    word: Annotated[int, AfterValidator(_word)] = 4
    flush: bool = True
    timeout: Annotated[float, BeforeValidator(parse_seconds), Field(ge=1, le=3600)] = 10

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if self.interrupt and self.counter:
            raise KeyProblem("counter", "one proof is enough. Remove interrupt or counter.")
        if self.module and self.config:
            raise KeyProblem("module", "the config loads the provider. Give the module there.")
        if len(set(self.header)) < len(self.header):
            raise KeyProblem("header", "a field is in the header twice. Remove one.")
        return self


def described_or_not(given: object) -> object:
    return given or {}


def check_kinds(engines: dict[str, Foreign]) -> dict[str, Foreign]:
    for name, engine in engines.items():
        kind, given = name.partition(":")[0], engine.model_fields_set
        for key in sorted(given - _KEYS[kind]):
            raise KeyProblem(name, f"{name} has no {key}. Use: {', '.join(sorted(_KEYS[kind]))}.")
        for key in sorted({"write", "read", "algorithm"} - given) if kind == STREAM else ():
            raise KeyProblem(name, f"{name} lacks the key {key}. Add it.")
    return engines


Engines = Annotated[
    dict[
        Annotated[str, BeforeValidator(foreign_name)],
        Annotated[Foreign, BeforeValidator(described_or_not)],
    ],
    AfterValidator(check_kinds),
]


def foreign_obstacle(cell: Cell, described: Foreign | None) -> str | None:
    """For a cell that is not the kernel's."""
    algorithm = ALGORITHMS.get(cell.algorithm or "")
    if algorithm is None or cell.workload not in ("file", "sink", "latency"):
        return f"{cell.engine} can run the workloads file, sink and latency. Use one of those."
    if algorithm.shape is Shape.OPERATION:
        return f"{cell.engine} cannot be asked for a bare exponentiation. Exclude it."
    if cell.kind != STREAM:
        return None
    if described is None:
        return f"The lab file has no {cell.engine} for {cell.machine}. Add it to its `engines`."
    if algorithm.name not in described.algorithm:
        return f"{cell.engine} has no {algorithm.name}. Use {', '.join(described.algorithm)}."
    if cell.workers not in (None, 1):
        return "One worker drives a stream. Use one worker."
    # A counter mode is its own inverse, and `prepare` may set the direction.
    has_ways = (algorithm.whole_blocks or algorithm.shape is Shape.AEAD) and not described.prepare
    needed = {
        "iv": algorithm.iv_bytes,
        "length": algorithm.shape is not Shape.CIPHER,
        "op": cell.op == "decrypt" and has_ways,
    }
    for field in (name for name in needed if needed[name] and name not in described.header):
        return (
            f"To {cell.op} with {algorithm.name}, the logic needs the {field}. Add it to `header`."
        )
    most = cell.chunk or MAX_MESSAGE_BYTES
    if algorithm.shape is not Shape.CIPHER and (cell.size or 0) > most:
        return (
            "A stream takes a digest's or an AEAD's message in one piece. "
            f"Use a size of at most {format_size(most)}{', or a larger chunk' * bool(cell.chunk)}."
        )
    return None
