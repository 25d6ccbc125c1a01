"""Somebody else's engine, as a machine's entry in the lab file describes it."""

import re
from typing import Annotated, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from offloadbench.documents.document import KeyProblem, Model
from offloadbench.documents.fields import Command, OneOrMore, one_of
from offloadbench.kinds.algorithms import ALGORITHMS
from offloadbench.names import fold, quoted
from offloadbench.spec.cell import EXTERNAL_KINDS, KERNEL, OPENSSL_ENGINE, PROVIDER, STREAM
from offloadbench.spec.units import parse_seconds

HEADER_FIELDS = ("op", "length", "key", "iv")
WORD_BYTES = (1, 2, 4, 8, 16, 32, 64)
_FOR_ALL = {"interrupt", "counter", "prepare"}
_KEYS = {
    KERNEL: _FOR_ALL,
    PROVIDER: _FOR_ALL | {"module", "config"},
    OPENSSL_ENGINE: _FOR_ALL | {"module"},
    STREAM: _FOR_ALL | {"write", "read", "algorithm", "header", "word", "flush", "timeout"},
}


def external_name(name: object) -> str:
    kind, _, own = (part.strip() for part in fold(name).partition(":"))
    if kind not in EXTERNAL_KINDS or not re.fullmatch(r"[\w.-]{1,64}", own, re.ASCII):
        forms = ", ".join(f"{kind}:NAME" for kind in EXTERNAL_KINDS)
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


class ExternalEngine(Model):
    """The user's description of an engine. Its paths are on the machine."""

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


def check_kinds(engines: dict[str, ExternalEngine]) -> dict[str, ExternalEngine]:
    for name, engine in engines.items():
        kind, given = name.partition(":")[0], engine.model_fields_set
        for key in sorted(given - _KEYS[kind]):
            raise KeyProblem(name, f"{name} has no {key}. Use: {', '.join(sorted(_KEYS[kind]))}.")
        for key in sorted({"write", "read", "algorithm"} - given) if kind == STREAM else ():
            raise KeyProblem(name, f"{name} lacks the key {key}. Add it.")
    return engines


Engines = Annotated[
    dict[
        Annotated[str, BeforeValidator(external_name)],
        Annotated[ExternalEngine, BeforeValidator(described_or_not)],
    ],
    AfterValidator(check_kinds),
]
