"""Turns a described core's steps into the states of a sequencer, one of which is on at a time."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

from offloadbench.build.adapter.interfaces import (
    Access,
    InputStream,
    Offer,
    OutputStream,
    RegisterBus,
)
from offloadbench.build.adapter.wiring import Mismatch, Value, Wiring, any_of
from offloadbench.kinds.algorithms.algorithm import Algorithm, Shape
from offloadbench.names import unknown
from offloadbench.spec.described import (
    ASSOCIATED,
    ASSOCIATED_BLOCK,
    AUTHENTIC,
    BIG,
    BLOCK,
    OUT,
    TEXT,
    Step,
)

_PARTS = {BLOCK: TEXT, ASSOCIATED_BLOCK: ASSOCIATED}
# The registers that steps fill, and the flag that the first holds a block.
TAKEN, RESULT, HAS_TAKEN = "taken_q", "result_q", "taken_valid_q"


@dataclass
class State:
    number: int
    step: Step
    where: str
    # The part of the message whose word or block it is working on.
    part: str | None
    is_in_loop: bool
    finished: str = "1'b1"
    # What it may be stuck on: conditions, each with its sentence.
    waits: list[tuple[str, str]] = field(default_factory=list)

    @property
    def runs(self) -> str:
        return f"runs_{self.number}"

    @property
    def leaves(self) -> str:
        return f"leaves_{self.number}"


class Sequencer:
    def __init__(
        self,
        wiring: Wiring,
        algorithm: Algorithm,
        streams: dict[str, InputStream | OutputStream],
        bus: RegisterBus | None,
    ) -> None:
        self.wiring, self.algorithm, self.streams, self._bus = wiring, algorithm, streams, bus
        self.states: list[State] = []
        # By the part of a message: the size of its words, and when one is used up.
        self.word_bytes: dict[str, int] = {}
        self.uses: dict[str, list[str]] = {TEXT: [], ASSOCIATED: []}
        self.text_streams: list[InputStream] = []
        self.keys_loaded: list[str] = []
        self._advances: list[str] = []

    def build(self, steps: Sequence[Step]) -> str:
        """Returns the condition under which the last step ends."""
        end = self._follow(steps, "begins", "steps", None)
        moves = any_of(f"begins || {state.leaves}" for state in self.states)
        self.wiring.declare("has_begun_q")
        self.wiring.declare("turn_q", 16)
        self.wiring.clocked += [
            f"has_begun_q <= !({moves});",
            f"turn_q <= {moves} ? '0 : turn_q + 16'({any_of(self._advances)});",
        ]
        return end

    def _follow(self, steps: Sequence[Step], entry: str, where: str, loop: str | None) -> str:
        for number, step in enumerate(steps, start=1):
            part = _PARTS.get(step.for_each or loop or "")
            if step.send in (TEXT, ASSOCIATED):
                if loop:
                    raise Mismatch(f"{where}[{number}]", "within a loop, send `block` instead.")
                part = step.send
            state = State(len(self.states), step, f"{where}[{number}]", part, bool(loop))
            self.states.append(state)
            for port, value in step.set.items():
                self.wiring.drive_with(port, f"{state.where}.set", value, when=state.runs)
            if step.do:
                entry = self._loop(state, entry)
            else:
                getattr(self, f"_{step.action}")(state)
                self._add_state(state, entry)
                entry = state.leaves
        return entry

    def _add_state(self, state: State, entry: str) -> None:
        wiring, at = self.wiring, self.wiring.declare(f"at_{state.number}_q")
        given = wiring.expression(state.step.condition or "1'b1", f"{state.where}.if").is_true
        # Asked only as the step begins.
        wiring.wire(state.runs, 1, f"{at} && (has_begun_q || {given})")
        wiring.wire(state.leaves, 1, f"{at} && (!{state.runs} || ({state.finished}))")
        stays = f"{at} && !{state.leaves} && !begins"
        wiring.clocked.append(f"{at} <= !rst_i && (({entry}) || ({stays}));")

    def _loop(self, head: State, entry: str) -> str:
        assert head.step.do
        part, has_work = head.part, "key_is_new"
        if part:
            self._use(head, self.algorithm.block_bytes)
            # The last block's output must be out of the way of the next one's.
            head.finished = f"{part}_valid && (!{HAS_TAKEN} || output_ready)"
            has_work = f"{part}_bytes != '0"
        enters = f"{head.leaves} && {head.runs} && {has_work}"
        end = self._follow(head.step.do, enters, f"{head.where}.do", head.step.for_each)
        again = f"{end} && !{part}_last" if part else "1'b0"
        self._add_state(head, any_of([entry, again]))
        (self.uses[part] if part else self.keys_loaded).append(end)
        done = f"{end} && !({again})"
        return self.wiring.wire(
            f"exits_{head.number}", 1, f"({head.leaves} && !({enters})) || {done}"
        )

    def _use(self, state: State, size: int) -> None:
        assert state.part
        if state.part == ASSOCIATED and self.algorithm.shape is not Shape.AEAD:
            raise Mismatch(state.where, f"{self.algorithm.name} has no associated data.")
        if self.word_bytes.setdefault(state.part, size) != size:
            raise Mismatch(
                state.where,
                f"another step takes the {state.part} in words of {self.word_bytes[state.part]} "
                f"bytes, and this one in words of {size}. Use one size.",
            )

    def _stream(self, name: str, where: str) -> InputStream | OutputStream:
        if name not in self.streams:
            problem = unknown("stream", name, self.streams) if self.streams else "add `streams`."
            raise Mismatch(where, problem)
        return self.streams[name]

    def _turns(self, state: State, count: int, each_done: str) -> None:
        """The step does its work `count` times, which `turn_q` counts."""
        state.finished = f"{each_done} && turn_q == 16'd{count - 1}" if count > 1 else each_done
        if count > 1:
            self._advances.append(f"{state.runs} && {each_done}")

    def _words(self, state: State, expression: str, size: int) -> tuple[str, int, int]:
        """The word whose turn it is, with byte 0 lowest; how many there are; and their bytes."""
        wiring, name = self.wiring, f"value_{state.number}"
        value = wiring.expression(expression, state.where)
        if not value.is_bytes:
            number = wiring.wire(name, 8 * size, f"{8 * size}'({value.text})")
            return number, 1, 0
        if value.bits % 8:
            raise Mismatch(state.where, f"{expression} has {value.bits} bits. Give whole bytes.")
        total, count = value.bits // 8, math.ceil(value.bits / 8 / size)
        own = wiring.ordered(wiring.wire(name, value.bits, value.text), total, wiring.byte_order)
        filled = wiring.wire(f"{name}_bytes", 8 * size * count, f"{8 * size * count}'({own})")
        bits = max(1, (count - 1).bit_length())
        word = (
            f"{filled}[{8 * size}*32'(turn_q[{bits - 1}:0])+:{8 * size}]" if count > 1 else filled
        )
        return wiring.wire(f"{name}_word", 8 * size, word), count, total

    def _order_of(self, stream: InputStream | OutputStream) -> str:
        return stream.ports.byte_order or self.wiring.byte_order

    def _reordered(self, state: State, stream: InputStream | OutputStream, word: str) -> str:
        """Where the step has another byte order than its stream."""
        if state.step.byte_order in (None, self._order_of(stream)):
            return word
        reversed_word = self.wiring.ordered(word, stream.size, BIG)
        return self.wiring.wire(f"reversed_{state.number}", 8 * stream.size, reversed_word)

    def _send(self, state: State) -> None:
        step = state.step
        stream = self._stream(step.to, f"{state.where}.to")
        if not isinstance(stream, InputStream):
            raise Mismatch(f"{state.where}.to", f"{stream.ports.data} is an output. Name an input.")
        if stream.ports.ready:
            state.waits.append((f"!{stream.takes}", stream.stuck()))
        if step.send in (TEXT, ASSOCIATED):
            self._send_part(state, stream, str(step.send))
            return
        word, count, total = self._words(state, str(step.send), stream.size)
        if total:
            word = self._reordered(state, stream, word)
        else:
            word = self.wiring.ordered(word, stream.size, self._order_of(stream))
        is_last, rest = f"turn_q == 16'd{count - 1}", (total - 1) % stream.size + 1
        size = f"({is_last} ? 10'd{rest} : 10'd{stream.size})"
        stream.offers.append(Offer(state.runs, "1'b1", word, size, f"({is_last})"))
        self._turns(state, count, stream.takes)

    def _send_part(self, state: State, stream: InputStream, part: str) -> None:
        self._use(state, stream.size)
        if part == TEXT:
            self.text_streams.append(stream)
        # An empty part is left out, where the stream cannot show that a word is empty.
        is_shown = "1'b1" if stream.shows_size else f"{part}_bytes != '0"
        wires = self._reordered(state, stream, f"{part}_data"), f"{part}_bytes", f"{part}_last"
        stream.offers.append(Offer(state.runs, f"{part}_valid && {is_shown}", *wires))
        passes = f"{part}_valid && ({stream.takes} || !({is_shown}))"
        self.uses[part].append(f"{state.runs} && {passes}")
        state.finished = f"{passes} && {part}_last"

    def _target(self, state: State) -> tuple[str, int]:
        """The register that the step fills, and its bytes."""
        output, algorithm = state.step.output, self.algorithm
        if output == TEXT and not (state.is_in_loop and state.part == TEXT and algorithm.encrypts):
            raise Mismatch(state.where, "a cipher's text is taken within `for_each: block` only.")
        if output != TEXT and not algorithm.result_bytes:
            raise Mismatch(state.where, f"{algorithm.name} has no {output}. Take the {TEXT}.")
        if output == TEXT:
            self.wiring.clocked.append(f"if ({state.leaves} && {state.runs}) {HAS_TAKEN} <= 1'b1;")
        return (
            (TAKEN, algorithm.block_bytes) if output == TEXT else (RESULT, algorithm.result_bytes)
        )

    def _fill(self, state: State, word: str, size: int, each_done: str) -> int:
        """`word` is a wire of `size` bytes, with byte 0 lowest. Returns how many are needed."""
        target, total = self._target(state)
        if state.step.output == AUTHENTIC:
            # The driver compares the result with the tag that came with the message.
            given = f"{word} != '0 ? tag_bytes[{8 * total - 1}:0] : ~tag_bytes[{8 * total - 1}:0]"
            word, size = self.wiring.wire(f"verdict_{state.number}", 8 * total, given), total
        count = math.ceil(total / size)
        for turn in range(count):
            bits = 8 * min(size, total - turn * size)
            self.wiring.clocked.append(
                f"if ({state.runs} && {each_done} && turn_q == 16'd{turn}) "
                f"{target}[{8 * size * turn}+:{bits}] <= {word}[{bits - 1}:0];"
            )
        self._turns(state, count, each_done)
        return count

    def _receive(self, state: State) -> None:
        stream = self._stream(state.step.source, f"{state.where}.from")
        if not isinstance(stream, OutputStream):
            raise Mismatch(
                f"{state.where}.from", f"{stream.ports.data} is an input. Name an output."
            )
        # On the text's own stream, the tag comes after it.
        is_behind_text = stream.name == OUT and state.step.output != TEXT
        may_take = "!output_due" if is_behind_text else "1'b1"
        stream.takers.append(f"{state.runs} && {may_take}")
        word = self._reordered(state, stream, stream.data)
        self._fill(state, word, stream.size, f"{stream.valid} && {may_take}")
        state.waits.append((may_take, stream.stuck()))

    def _register_bus(self, state: State) -> RegisterBus:
        if not self._bus:
            raise Mismatch(state.where, "this needs a register bus. Add `bus`.")
        state.waits += self._bus.stuck(is_write=state.step.action == "write")
        return self._bus

    def _access(self, state: State, first: int, count: int, data: str | None) -> None:
        bus = self._bus
        assert bus
        stride = bus.stride if state.step.stride is None else state.step.stride
        port = bus.address_port
        for address in (first, first + stride * (count - 1)):
            if not 0 <= address < 2**port.bits:
                raise Mismatch(
                    state.where, f"{port.name} has {port.bits} bits, and this needs {address:#x}."
                )
        address_now = f"32'd{first} {'-' if stride < 0 else '+'} 32'd{abs(stride)} * 32'(turn_q)"
        bus.accesses.append(Access(state.runs, address_now if count > 1 else f"32'd{first}", data))

    def _write(self, state: State) -> None:
        bus = self._register_bus(state)
        word, count, total = self._words(state, str(state.step.value), bus.size)
        data = self.wiring.ordered(word, bus.size, self.wiring.byte_order) if total else word
        self._access(state, state.step.write or 0, count, data)
        self._turns(state, count, bus.DONE)

    def _read(self, state: State) -> None:
        wiring, bus, count = self.wiring, self._register_bus(state), 1
        if until := state.step.until:
            value = Value(bus.READ_DATA, 8 * bus.size)
            holds = wiring.observed(until, f"{state.where}.until", value=value).is_true
            state.finished = f"{bus.DONE} && {holds}"
            state.waits = [(f"!was_answered && {c}", sentence) for c, sentence in state.waits]
            state.waits.append(("1'b1", f"{until} never holds"))
        else:
            word = wiring.ordered(bus.READ_DATA, bus.size, wiring.byte_order)
            word = wiring.wire(f"value_{state.number}", 8 * bus.size, word)
            count = self._fill(state, word, bus.size, bus.DONE)
        self._access(state, state.step.read or 0, count, None)

    def _take(self, state: State) -> None:
        wiring, step = self.wiring, state.step
        self._wait(state)
        value = wiring.observed(str(step.take), f"{state.where}.take")
        size = self.algorithm.block_bytes if step.into == TEXT else self.algorithm.result_bytes
        if step.into != AUTHENTIC and size and value.bits != 8 * size:
            raise Mismatch(
                f"{state.where}.take",
                f"{step.take} has {value.bits} bits, and the {step.into} needs {8 * size}.",
            )
        word = wiring.wire(f"value_{state.number}", value.bits, value.text)
        if step.into != AUTHENTIC:
            own = wiring.ordered(word, size, wiring.byte_order)
            word = wiring.wire(f"{word}_bytes", value.bits, own)
        self._fill(state, word, size, state.finished)

    def _wait(self, state: State) -> None:
        if awaited := state.step.wait:
            state.finished = self.wiring.observed(awaited, f"{state.where}.wait").is_true
            state.waits.append(("1'b1", f"{awaited} never holds"))

    def _cycles(self, state: State) -> None:
        self._turns(state, state.step.cycles or 1, "1'b1")

    def _set(self, state: State) -> None:
        """It lasts one cycle."""
