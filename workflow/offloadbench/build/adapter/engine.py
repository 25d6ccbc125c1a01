"""Puts the adapter together: the message's registers, the core, and the steps between them."""

import math
from typing import NamedTuple

from offloadbench.build.adapter.interfaces import (
    QUEUE_WORDS,
    InputStream,
    OutputStream,
    RegisterBus,
    stream_of,
)
from offloadbench.build.adapter.steps import HAS_TAKEN, RESULT, TAKEN, Sequencer
from offloadbench.build.adapter.watching import watch
from offloadbench.build.adapter.wiring import Mismatch, Value, Wiring, any_of, chosen
from offloadbench.build.ports import Module, literal
from offloadbench.build.sources import settable
from offloadbench.kinds.algorithms import ALGORITHMS
from offloadbench.kinds.algorithms.algorithm import Algorithm, Shape
from offloadbench.spec.described import ASSOCIATED, BLOCK, LOW, OUT, TEXT, DescribedCore
from offloadbench.spec.variant import Variant

MODULE = "described_engine"
_BEAT_BYTES = 16
# What one of the driver's buffers holds at least.
_MOST_PIECE_BYTES = 4096
_INCLUDED = ("engine_socket.svh", "described_registers.svh")


class Adapter(NamedTuple):
    text: str
    # The modules and included files of ours that it needs.
    parts: list[str]
    piece_bytes: int


def write_engine(variant: Variant, module: Module, for_checks: bool) -> Adapter:
    core, algorithms = variant.core, [ALGORITHMS[name] for name in variant.algorithms]
    assert core
    wiring, algorithm = Wiring(module, core.byte_order, for_checks), algorithms[0]
    _add_message(wiring, algorithms)
    _add_fixed_ports(wiring, core)
    streams = {name: stream_of(wiring, name, each) for name, each in core.streams.items()}
    bus = RegisterBus(wiring, core.bus) if core.bus else None
    sequencer = Sequencer(wiring, algorithm, streams, bus)
    wiring.assign("ends", sequencer.build(core.steps))
    wiring.assign("key_is_loaded", any_of(sequencer.keys_loaded))
    _add_inputs(sequencer)
    text_stream, word_bytes = _add_output(sequencer)
    _connect_streams(sequencer, text_stream)
    if bus:
        bus.connect()
    piece_bytes = _add_socket(sequencer, word_bytes)
    if for_checks:
        watch(sequencer, text_stream)
    parts = sorted([*wiring.parts, *(f'"{name}"' for name in _INCLUDED)])
    return Adapter(_text(wiring, core), parts, piece_bytes)


def _add_message(wiring: Wiring, algorithms: list[Algorithm]) -> None:
    first = algorithms[0]
    sizes = {
        "key": max(each.key_bytes for each in algorithms),
        "iv": max(each.iv_bytes for each in algorithms),
        "tag": first.result_bytes,
    }
    words = {name: max(1, math.ceil(size / 4)) for name, size in sizes.items()}
    for name, size in sizes.items():
        wiring.declare(f"{name}_bytes", 32 * words[name])
        if size and (name != "tag" or first.encrypts):
            own = wiring.ordered(f"{name}_bytes", size, wiring.byte_order)
            wiring.values[name] = Value(
                wiring.wire(name, 8 * size, f"{8 * size}'({own})"), 8 * size, True
            )
    wiring.values[BLOCK] = Value(
        wiring.declare(BLOCK, 8 * first.block_bytes), 8 * first.block_bytes, True
    )
    numbers = {"encrypt": 1, "decrypt": 1, "algorithm": 4, "key_bits": 10, "length": 48}
    numbers |= {"associated_length": 16, "first": 1, "last": 1, "bytes": 10}
    for name, bits in numbers.items():
        wiring.values[name] = Value(wiring.declare(name, bits), bits)
    wiring.assign("encrypt", "!decrypt")
    key_bits = (
        (f"algorithm == 4'd{n}", f"10'd{8 * a.key_bytes}") for n, a in enumerate(algorithms)
    )
    wiring.assign("key_bits", chosen(key_bits))
    socket = ["rst_i", "reg_write_i", "reg_address_i", "reg_data_i", "reg_data_o", "start_i"]
    socket += ["busy_o", "in_valid_i", "in_ready_o", "in_bytes_i"]
    own_ports = {"core_reset_o": "core_reset", "begin_o": "begins", "end_i": "ends"}
    own_ports |= {"key_is_new_o": "key_is_new", "key_is_loaded_i": "key_is_loaded"}
    own_ports |= {"all_in_o": "all_in"}
    for part in (TEXT, ASSOCIATED):
        for port in ("valid_o", "ready_i", "last_o"):
            own_ports[f"{part}_{port}"] = f"{part}_beat_{port[:-2]}"
    wiring.instance(
        "adapter_message",
        "message",
        {"KeyWords": words["key"], "IvWords": words["iv"], "ResultWords": words["tag"]},
        **{name: name for name in socket},
        **{f"{name}_o": f"{name}_bytes" for name in sizes},
        **{f"{n}_o": n for n in ("length", "associated_length", "algorithm", "decrypt")},
        **{port: wiring.declare(wire) for port, wire in own_ports.items()},
        result_i=f"{32 * words['tag']}'({wiring.declare(RESULT, 8 * max(1, first.result_bytes))})",
    )
    if not first.result_bytes:
        wiring.assign(RESULT, "'0")
    wiring.clocked.append(f"if (rst_i || output_ready) {wiring.declare(HAS_TAKEN)} <= 1'b0;")


def _add_fixed_ports(wiring: Wiring, core: DescribedCore) -> None:
    for name in core.clock:
        wiring.drive(name, "clock", "clk_i", bits=1)
    for name in core.reset.port if core.reset else ():
        is_low = core.reset and core.reset.active == LOW
        wiring.drive(name, "reset.port", "!core_reset" if is_low else "core_reset", bits=1)
    for name, value in core.ports.items():
        wiring.drive_with(name, f"ports.{name}", value)


def _resizing(size: int) -> dict[str, int]:
    return {"WordBytes": size, "UnitBytes": math.gcd(size, _BEAT_BYTES)}


def _add_inputs(sequencer: Sequencer) -> None:
    """The text and the associated data, and the values that tell of the word in hand."""
    wiring, algorithm, sizes = sequencer.wiring, sequencer.algorithm, sequencer.word_bytes
    for part, loop in ((TEXT, BLOCK), (ASSOCIATED, f"{ASSOCIATED}_{BLOCK}")):
        if part not in sizes and (part == TEXT or algorithm.shape is Shape.AEAD):
            what = "text" if part == TEXT else "associated data"
            remedy = f"Add one with `send: {part}` or `for_each: {loop}`."
            raise Mismatch("steps", f"no step gives the core the {what}. {remedy}")
        if part not in sizes:
            wiring.assign(f"{part}_beat_ready", "1'b0")
            continue
        widths = {"valid": 1, "data": 8 * sizes[part], "bytes": 10, "first": 1, "last": 1}
        wiring.instance(
            "adapter_input",
            part,
            _resizing(sizes[part]),
            begin_i="begins",
            empty_i="length == '0" if part == TEXT else "associated_length == '0",
            **{"beat_valid_i": f"{part}_beat_valid", "beat_ready_o": f"{part}_beat_ready"},
            **{"beat_data_i": "in_data_i", "beat_bytes_i": "in_bytes_i"},
            beat_last_i=f"{part}_beat_last",
            ready_i=any_of(sequencer.uses[part]),
            **{f"{name}_o": wiring.declare(f"{part}_{name}", n) for name, n in widths.items()},
        )
    on_associated = any_of(f"at_{s.number}_q" for s in sequencer.states if s.part == ASSOCIATED)

    def in_hand(name: str, cast: str = "") -> str:
        return chosen((f"({on_associated})", f"{cast}({part}_{name})") for part in sorted(sizes))

    for name in ("first", "last", "bytes"):
        wiring.assign(name, in_hand(name))
    size = algorithm.block_bytes
    block = wiring.wire("block_bytes", 8 * size, in_hand("data", f"{8 * size}'"))
    wiring.assign(BLOCK, wiring.ordered(block, size, wiring.byte_order))


def _add_output(sequencer: Sequencer) -> tuple[OutputStream | None, int]:
    """Returns the stream that gives the text, unless steps take it; and the size of its words."""
    wiring, algorithm = sequencer.wiring, sequencer.algorithm
    outputs = {state.step.output for state in sequencer.states}
    if algorithm.result_bytes and not outputs - {None, TEXT}:
        what = "tag" if algorithm.encrypts else "digest"
        raise Mismatch("steps", f"no step gets the {what}. Add a `receive`, `take` or `read`.")
    widths = {"due": 1, "ready": 1, "bytes": 10, "last": 1}
    wires = {f"{name}_o": wiring.declare(f"output_{name}", n) for name, n in widths.items()}
    if not algorithm.encrypts:
        for wire in (*wires.values(), "out_valid_o", "out_data_o"):
            wiring.assign(wire, "'0")
        return None, 1
    stream, valid, data, size = None, HAS_TAKEN, TAKEN, algorithm.block_bytes
    if TEXT in outputs:
        wiring.declare(TAKEN, 8 * size)
    else:
        found = sequencer.streams.get(OUT)
        if not isinstance(found, OutputStream):
            remedy = f"Add an output stream `{OUT}`, or a step with `into: text`."
            raise Mismatch("steps", f"nothing gets the text from the core. {remedy}")
        stream, valid, data, size = found, found.valid, found.data, found.size
        stream.takers.append("output_ready")
    socket = ("rst_i", "start_i", "out_length_i", "out_valid_o", "out_ready_i", "out_data_o")
    ports = {name: name for name in socket} | wires | {"valid_i": valid, "data_i": data}
    wiring.instance("adapter_output", "output", _resizing(size), **ports)
    return stream, size


def _connect_streams(sequencer: Sequencer, text_stream: OutputStream | None) -> None:
    wiring = sequencer.wiring
    sent = wiring.wire("text_passes", 1, f"({any_of(sequencer.uses[TEXT])}) && text_bytes != '0")
    has_room = "1'b1"
    if text_stream and not text_stream.ports.ready:
        # The core cannot be held up, so the text in it is counted, in a unit of both widths.
        sizes = sequencer.word_bytes[TEXT], text_stream.size
        added, removed = (size // math.gcd(*sizes) for size in sizes)
        count, has_room = (
            wiring.declare("in_core_q", 18),
            f"in_core_q < 18'd{QUEUE_WORDS * removed}",
        )
        taken = f"{text_stream.valid} && output_ready"
        change = f"({sent} ? 18'd{added} : '0) - ({taken} ? 18'd{removed} : '0)"
        wiring.clocked.append(f"{count} <= begins ? '0 : {count} + {change};")
    for stream in sequencer.streams.values():
        if isinstance(stream, InputStream):
            stream.connect(has_room if stream in sequencer.text_streams else "1'b1")
        else:
            stream.connect(sent)


def _add_socket(sequencer: Sequencer, output_bytes: int) -> int:
    """Returns the unit in which the driver may split a message."""
    wiring, algorithm, states = sequencer.wiring, sequencer.algorithm, sequencer.states
    piece = math.lcm(sequencer.word_bytes[TEXT], output_bytes, algorithm.block_bytes)
    if algorithm.encrypts and piece > _MOST_PIECE_BYTES:
        raise Mismatch(
            "streams",
            f"its words and blocks end together only every {piece:,} bytes, and that may be "
            f"{_MOST_PIECE_BYTES:,} at most. Use widths that divide one another.",
        )
    on_text = [state for state in states if state.part == TEXT]
    wiring.assign("id_o", "DescribedId")
    wiring.assign("features_o", f"24'd{piece * algorithm.encrypts} << DescribedFeatureWordBytes")
    wiring.assign("setup_o", any_of(f"at_{s.number}_q" for s in states[: on_text[0].number]))
    wiring.assign("starved_o", f"({any_of(f'at_{s.number}_q' for s in on_text)}) && !text_valid")
    return piece if algorithm.encrypts else 1


def _text(wiring: Wiring, core: DescribedCore) -> str:
    # Escaped, since VHDL may give a port a name that Verilog keeps for itself.
    ports = ", ".join(f".\\{name} ({wire})" for name, wire in wiring.connections().items())
    parameters = settable(core.module, core.parameters)
    settings = ", ".join(f".{name}({literal(value)})" for name, value in parameters.items())
    lines = [
        f'`include "{_INCLUDED[1]}"',
        "// The steps need only some of these.",
        "// verilator lint_off UNUSEDSIGNAL",
        *wiring.declarations,
        "// verilator lint_on UNUSEDSIGNAL",
        f"{core.module}{f' #({settings})' * bool(settings)} u_core ({ports});",
        *wiring.body,
        "always_ff @(posedge clk_i) begin",
        *(f"  {line}" for line in wiring.clocked),
        "end",
    ]
    head = [f"// Generated from a variant: {core.module} behind the socket.", f"module {MODULE} ("]
    head += [f'    `include "{_INCLUDED[0]}"', ");"]
    return "\n".join([*head, *(f"  {line}" for line in lines), "endmodule", ""])
