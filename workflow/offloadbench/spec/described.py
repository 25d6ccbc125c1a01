"""A core of the user's, with ports of its own: a variant's key `core`."""

import re
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from offloadbench.documents.document import KeyProblem, Model
from offloadbench.documents.fields import Identifier, Name, OneOrMore, one_of
from offloadbench.names import fold, quoted
from offloadbench.spec.parameters import Parameters

LITTLE, BIG = BYTE_ORDERS = ("little", "big")
HIGH, LOW = LEVELS = ("high", "low")
# In the order of the driver's `enum accel_padding`.
PADDINGS = ("none", "sha2", "sha3")
# The parts of a message, and what a core makes of them.
TEXT, ASSOCIATED, TAG, DIGEST, AUTHENTIC = "text", "associated", "tag", "digest", "authentic"
OUTPUTS = (TEXT, TAG, DIGEST, AUTHENTIC)
KEY, BLOCK, ASSOCIATED_BLOCK = LOOPS = ("key", "block", "associated_block")
# The streams that a step means, unless it names another.
IN, OUT = "in", "out"
MAX_STEPS = 64
# The driver takes 100,000 cycles without a byte for a hang.
MAX_CYCLES = 50_000


def as_expression(given: Any) -> str:
    # YAML reads a concatenation without quotes as a mapping.
    if isinstance(given, dict) and not any(given.values()):
        given = f"{{{', '.join(given)}}}"
    allowed = r"[\w '{}()\[\]:,.?!~&|^<>=+*/%-]{1,400}"
    text = str(given).strip()
    if not isinstance(given, str | int) or not re.fullmatch(allowed, text, re.ASCII):
        raise ValueError(f"{quoted(given)} is no plain Verilog expression. Put one in quotes.")
    if re.search(r"//|/\*", text):
        raise ValueError("an expression holds no comment. Start one with #.")
    return text


Expression = Annotated[str, BeforeValidator(as_expression)]
ByteOrder = Annotated[str, one_of("byte order", lambda: BYTE_ORDERS)]
Output = Annotated[str, one_of("output", lambda: OUTPUTS)]
# Tuples, so that a variant which extends another replaces them and does not add to them.
Ports = Annotated[OneOrMore[Identifier], AfterValidator(tuple)]
Address = Annotated[int, Field(ge=0, lt=2**32)]


class Reset(Model):
    port: Ports
    active: Annotated[str, one_of("level", lambda: LEVELS)]


class Interface(Model):
    """Some ports: each by its name, or those of AXI by what their names begin with."""

    axi: Identifier | None = None


def from_prefix(given: Any) -> Any:
    return {"axi": given} if isinstance(given, str) else given


class Stream(Interface):
    data: Identifier | None = None
    valid: Expression | None = None
    ready: Expression | None = None
    keep: Identifier | None = None
    count: Identifier | None = None
    last: Identifier | None = None
    latency: Annotated[int, Field(ge=1, le=1024)] | None = None
    byte_order: ByteOrder | None = None

    @model_validator(mode="after")
    def _has_data(self) -> Self:
        if not (self.axi or self.data):
            raise ValueError("the key data is missing. Add it, or give an AXI prefix as `axi`.")
        return self


class Bus(Interface):
    address: Identifier | None = None
    write_data: Identifier | None = None
    read_data: Identifier | None = None
    write: Ports | None = None
    read: Ports | None = None
    select: Ports | None = None
    ready: Expression | None = None
    latency: Annotated[int, Field(ge=0, le=255)] = 0
    stride: int | None = None

    @model_validator(mode="after")
    def _can_write(self) -> Self:
        for key in () if self.axi else ("address", "write_data", "write"):
            if not getattr(self, key):
                raise ValueError(f"the key {key} is missing. Add it, or an AXI prefix as `axi`.")
        return self


# What a step does -> the keys that it needs, and those that it may have beside `if` and `set`.
_STEP_KEYS = {
    "for_each": ({"do"}, set()),
    "send": (set(), {"to", "byte_order"}),
    "receive": (set(), {"source", "byte_order"}),
    "write": ({"value"}, {"stride"}),
    "read": (set(), {"until", "into", "stride"}),
    "take": ({"into"}, {"wait"}),
    "wait": (set(), set()),
    "cycles": (set(), set()),
    "set": (set[str](), set[str]()),
}


class Step(Model):
    for_each: Annotated[str, one_of("loop", lambda: LOOPS)] | None = None
    do: "Steps | None" = None
    send: Expression | None = None
    to: Name = IN
    receive: Output | None = None
    source: Name = Field(OUT, alias="from")
    write: Address | None = None
    value: Expression | None = None
    read: Address | None = None
    until: Expression | None = None
    stride: int | None = None
    # In place of its stream's.
    byte_order: ByteOrder | None = None
    take: Expression | None = None
    into: Output | None = None
    wait: Expression | None = None
    cycles: Annotated[int, Field(ge=1, le=MAX_CYCLES)] | None = None
    set: dict[Identifier, Expression] = {}
    condition: Expression | None = Field(None, alias="if")

    @model_validator(mode="after")
    def _does_one_thing(self) -> Self:
        given = self.model_fields_set
        if not given & _STEP_KEYS.keys():
            raise ValueError(f"this step does nothing. Give it one of {', '.join(_STEP_KEYS)}.")
        needed, optional = _STEP_KEYS[self.action]
        for key in sorted(needed - given):
            raise ValueError(f"the key {key} is missing. A step with {self.action} needs it.")
        common = {"condition"} if self.do else {"condition", "set"}
        for name in sorted(given - {self.action, *needed, *optional, *common}):
            key = Step.model_fields[name].alias or name
            raise KeyProblem(key, f"a step with {self.action} has no {key}. Give it its own step.")
        if self.action == "read" and bool(self.until) == bool(self.into):
            raise KeyProblem("read", "a read needs either `until` or `into`. Give it one.")
        if any(step.do for step in self.do or ()):
            raise KeyProblem("do", "loops do not nest. Put one after the other.")
        return self

    @property
    def action(self) -> str:
        return next(key for key in _STEP_KEYS if key in self.model_fields_set)

    @property
    def output(self) -> str | None:
        return self.receive or self.into

    def __str__(self) -> str:
        what = getattr(self, self.action)
        if self.action in ("read", "write"):
            return f"{self.action} {what:#x}"
        return f"{self.action} {', '.join(what) if isinstance(what, dict) else what}"


Steps = Annotated[OneOrMore[Step], Field(max_length=MAX_STEPS), AfterValidator(tuple)]
Step.model_rebuild()
_PREFIX = BeforeValidator(from_prefix)


class DescribedCore(Model):
    module: Identifier
    parameters: Parameters = {}
    clock: Ports
    reset: Reset | None = None
    byte_order: ByteOrder = LITTLE
    padding: Annotated[str, one_of("padding", lambda: PADDINGS)] = PADDINGS[0]
    ports: dict[Identifier, Expression] = {}
    streams: dict[Annotated[Identifier, BeforeValidator(fold)], Annotated[Stream, _PREFIX]] = {}
    bus: Annotated[Bus, _PREFIX] | None = None
    steps: Steps
