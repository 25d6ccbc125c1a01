"""A described core's streams and register bus, as its steps use them."""

from dataclasses import dataclass, field

from offloadbench.build.adapter.wiring import Mismatch, Wiring, any_of, chosen
from offloadbench.build.ports import INPUT, OUTPUT
from offloadbench.spec.described import Bus, Stream

# A core that cannot be held up is never given more words than this has room for.
QUEUE_WORDS = 64
_AXI_LITE = {
    INPUT: ("awaddr", "awvalid", "wdata", "wvalid", "bready", "araddr", "arvalid", "rready"),
    OUTPUT: ("awready", "wready", "bvalid", "arready", "rdata", "rvalid"),
}


def axi_port(wiring: Wiring, prefix: str, signal: str) -> str | None:
    wanted = {f"{prefix.rstrip('_')}{gap}{signal}".lower() for gap in ("_", "")}
    wanted |= {f"{name}{suffix}" for name in wanted for suffix in ("_i", "_o")}
    return next((name for name in wiring.module.ports if name.lower() in wanted), None)


def _needed(wiring: Wiring, prefix: str, signal: str, where: str) -> str:
    return axi_port(wiring, prefix, signal) or wiring.port(f"{prefix}_{signal}", where).name


def with_axi_ports(wiring: Wiring, stream: Stream, where: str) -> Stream:
    if not (prefix := stream.axi):
        return stream
    found = {role: axi_port(wiring, prefix, f"t{role}") for role in ("ready", "keep", "last")}
    found |= {role: _needed(wiring, prefix, f"t{role}", where) for role in ("data", "valid")}
    return stream.model_copy(update={r: p for r, p in found.items() if not getattr(stream, r)})


@dataclass(frozen=True)
class Offer:
    """What one step has for a stream. The data has byte 0 in its lowest bits."""

    when: str
    valid: str
    data: str
    size: str
    last: str


@dataclass
class InputStream:
    wiring: Wiring
    name: str
    ports: Stream
    size: int
    offers: list[Offer] = field(default_factory=list)

    @property
    def where(self) -> str:
        return f"streams.{self.name}"

    @property
    def shows_size(self) -> bool:
        return bool(self.ports.keep or self.ports.count)

    @property
    def takes(self) -> str:
        """Whether a word that is on offer passes."""
        return f"to_{self.name}_takes"

    @property
    def passes(self) -> str:
        return f"(to_{self.name}_valid && {self.takes})"

    def connect(self, has_room: str) -> None:
        wiring, ports, name = self.wiring, self.ports, f"to_{self.name}"
        order = ports.byte_order or wiring.byte_order
        ready = wiring.observed(ports.ready or "1'b1", f"{self.where}.ready").is_true
        is_open = wiring.pause(f"{name}_open", hold=f"{name}_valid && !{ready}")
        offered = any_of(f"{offer.when} && {offer.valid}" for offer in self.offers)
        valid = wiring.wire(f"{name}_valid", 1, f"({offered}) && {is_open} && {has_room}")
        wiring.wire(self.takes, 1, f"{ready} && {is_open} && {has_room}")
        offers = self.offers or [Offer("", "", "'0", "'0", "'0")]
        data = wiring.wire(f"{name}_data", 8 * self.size, chosen((o.when, o.data) for o in offers))
        size = wiring.wire(f"{name}_bytes", 10, chosen((o.when, o.size) for o in offers))
        last = chosen((offer.when, offer.last) for offer in offers)
        mask = f"{{{', '.join(f'{valid} && {size} > {i}' for i in reversed(range(self.size)))}}}"
        keep = wiring.wire(f"{name}_keep", self.size, mask) if ports.keep else ""
        for role, value, bits in (
            ("data", wiring.ordered(data, self.size, order), 0),
            ("valid", valid, 1),
            ("last", f"{valid} && ({last})", 1),
            ("keep", wiring.ordered(keep, self.size, order, unit_bits=1), self.size),
            ("count", size, 0),
        ):
            if port := getattr(ports, role):
                is_negated = role == "valid" and port.startswith(("!", "~"))
                value = f"!{value}" if is_negated else value
                wiring.drive(port.lstrip("!~ "), f"{self.where}.{role}", value, bits)

    def stuck(self) -> str:
        valid = self.ports.valid or self.ports.keep or self.ports.data
        return f"{valid} offers a word, and {self.ports.ready} stays low"


@dataclass
class OutputStream:
    """Its words wait in a buffer, so that no path runs from the core's valid to its ready."""

    wiring: Wiring
    name: str
    ports: Stream
    size: int
    # The conditions under which somebody takes a word.
    takers: list[str] = field(default_factory=list)

    @property
    def where(self) -> str:
        return f"streams.{self.name}"

    @property
    def valid(self) -> str:
        return f"from_{self.name}_valid"

    @property
    def data(self) -> str:
        return f"from_{self.name}_data"

    @property
    def passes(self) -> str:
        return f"({self.valid} && from_{self.name}_ready)"

    def connect(self, sent: str) -> None:
        """`sent` is high when a word of text goes in, for a core that has a `latency`."""
        wiring, ports, name = self.wiring, self.ports, f"from_{self.name}"
        order, bits = ports.byte_order or wiring.byte_order, 8 * self.size
        data = wiring.ordered(
            wiring.output(str(ports.data), f"{self.where}.data"), self.size, order
        )
        size = self._size()
        last = wiring.output(ports.last, f"{self.where}.last", 1) if ports.last else "1'b0"
        is_open, room = wiring.pause(f"{name}_open"), wiring.declare(f"{name}_room")
        offered = f"{self._offered(sent)} && {size} != '0"
        taken = wiring.wire(f"{name}_ready", 1, any_of(self.takers))
        if ports.ready:
            ready = f"{'!' * ports.ready.startswith(('!', '~'))}({room} && {is_open})"
            wiring.drive(ports.ready.lstrip("!~ "), f"{self.where}.ready", ready, 1)
            offered += f" && {is_open}"
        wiring.declare(self.valid)
        # Only a check looks at the last two.
        marks = [wiring.declare(f"{name}_{mark}", n) for mark, n in (("bytes", 10), ("last", 1))]
        wiring.instance(
            "shell_skid" if ports.ready else "shell_fifo",
            name,
            {"Bits": bits + 11} | ({} if ports.ready else {"Depth": 2 * QUEUE_WORDS}),
            rst_i="core_reset || begins",
            in_valid_i=offered,
            in_ready_o=room,
            in_data_i=f"{{{size}, {last}, {data}}}",
            out_valid_o=self.valid,
            out_ready_i=taken,
            out_data_o=f"{{{', '.join(marks)}, {wiring.declare(self.data, bits)}}}",
        )

    def _size(self) -> str:
        wiring, ports = self.wiring, self.ports
        if ports.count:
            return f"10'({wiring.output(ports.count, f'{self.where}.count')})"
        if not ports.keep:
            return f"10'd{self.size}"
        keep = wiring.output(ports.keep, f"{self.where}.keep", self.size)
        return "(" + " + ".join(f"10'({keep}[{i}])" for i in range(self.size)) + ")"

    def _offered(self, sent: str) -> str:
        wiring, ports = self.wiring, self.ports
        if bool(ports.valid) == bool(ports.latency) or (ports.latency and ports.ready):
            raise Mismatch(
                self.where, "an output needs either `valid`, or `latency` and no `ready`."
            )
        if ports.valid:
            return wiring.observed(ports.valid, f"{self.where}.valid").is_true
        delay = wiring.declare(f"from_{self.name}_delay_q", cycles := ports.latency or 1)
        wiring.clocked.append(f"{delay} <= core_reset ? '0 : {cycles}'({{{delay}, {sent}}});")
        return f"{delay}[{cycles - 1}]"

    def stuck(self) -> str:
        return f"{self.ports.valid or self.ports.data} gives no word"


def stream_of(wiring: Wiring, name: str, given: Stream) -> InputStream | OutputStream:
    ports = with_axi_ports(wiring, given, f"streams.{name}")
    data = wiring.byte_port(str(ports.data), f"streams.{name}.data")
    kind = InputStream if data.direction == INPUT else OutputStream
    return kind(wiring, name, ports, data.bits // 8)


@dataclass(frozen=True)
class Access:
    when: str
    address: str
    # None for a read.
    data: str | None


class RegisterBus:
    DONE, READ_DATA = "bus_done", "bus_read_data"

    def __init__(self, wiring: Wiring, ports: Bus) -> None:
        self.wiring, self.ports = wiring, ports
        self.accesses: list[Access] = []
        data = _needed(wiring, ports.axi, "wdata", "bus") if ports.axi else str(ports.write_data)
        self.size = wiring.byte_port(data, "bus.write_data", INPUT).bits // 8
        self.stride = ports.stride if ports.stride is not None else self.size if ports.axi else 1
        address = _needed(wiring, ports.axi, "awaddr", "bus") if ports.axi else str(ports.address)
        self.address_port = wiring.port(address, "bus.address", INPUT)
        wiring.declare(self.READ_DATA, 8 * self.size)

    def connect(self) -> None:
        wiring, bits = self.wiring, 8 * self.size
        writes = [each for each in self.accesses if each.data]
        reads = [each for each in self.accesses if not each.data]
        wiring.wire("bus_address", 32, chosen([(a.when, a.address) for a in self.accesses], "'0"))
        wiring.wire("bus_data", bits, chosen([(a.when, str(a.data)) for a in writes], "'0"))
        wiring.instance(
            "adapter_bus",
            "bus",
            {"Latency": self.ports.latency},
            rst_i="core_reset",
            writes_i=any_of(each.when for each in writes),
            reads_i=any_of(each.when for each in reads),
            done_o=wiring.declare(self.DONE),
            write_o=wiring.declare("bus_write"),
            read_o=wiring.declare("bus_read"),
            ready_i=wiring.declare("bus_ready"),
        )
        if self.ports.axi:
            self._connect_axi(self.ports.axi)
        else:
            self._connect_plain(has_reads=bool(reads))

    def _connect_plain(self, has_reads: bool) -> None:
        wiring, ports = self.wiring, self.ports
        wiring.drive(str(ports.address), "bus.address", "bus_address")
        wiring.drive(str(ports.write_data), "bus.write_data", "bus_data")
        strobes = {"write": "bus_write", "read": "bus_read", "select": "bus_write || bus_read"}
        for role, value in strobes.items():
            for name in getattr(ports, role) or ():
                # A write may have a bit for each byte.
                bits = wiring.port(name, f"bus.{role}").bits
                wiring.drive(name, f"bus.{role}", f"{{{bits}{{{value}}}}}")
        wiring.assign("bus_ready", wiring.observed(ports.ready or "1'b1", "bus.ready").is_true)
        if has_reads and not ports.read_data:
            raise Mismatch("bus", "a step reads a register, and `read_data` is missing. Add it.")
        data = ports.read_data and wiring.output(ports.read_data, "bus.read_data", 8 * self.size)
        wiring.assign(self.READ_DATA, data or "'0")

    def _connect_axi(self, prefix: str) -> None:
        wiring = self.wiring
        inputs = {name: _needed(wiring, prefix, name, "bus") for name in _AXI_LITE[INPUT]}
        outputs = {
            name: wiring.output(_needed(wiring, prefix, name, "bus"), "bus")
            for name in _AXI_LITE[OUTPUT]
        }
        wiring.assign(self.READ_DATA, outputs.pop("rdata"))
        valids = {name: wiring.declare(f"bus_{name}") for name in inputs if name.endswith("valid")}
        wiring.instance(
            "adapter_axi_lite",
            "axi_lite",
            {},
            **{"rst_i": "core_reset", "write_i": "bus_write", "read_i": "bus_read"},
            ready_o="bus_ready",
            **{f"{name}_o": wire for name, wire in valids.items()},
            **{f"{name}_i": wire for name, wire in outputs.items()},
        )
        values = {"awaddr": "bus_address", "araddr": "bus_address", "wdata": "bus_data", **valids}
        for name, port in inputs.items():
            wiring.drive(port, "bus", values.get(name, "1'b1"))
        optional = {"wstrb": f"{{{self.size}{{1'b1}}}}", "awprot": "3'd0", "arprot": "3'd0"}
        for name, value in optional.items():
            if found := axi_port(wiring, prefix, name):
                wiring.drive(found, "bus", value)

    def stuck(self, is_write: bool) -> list[tuple[str, str]]:
        """Each way in which an access can wait: a condition, and a sentence."""
        if not (prefix := self.ports.axi):
            return [("1'b1", f"{self.ports.ready} stays low")] if self.ports.ready else []

        def named(signal: str) -> str:
            return _needed(self.wiring, prefix, signal, "bus")

        channels, response = (("aw", "w"), "bvalid") if is_write else (("ar",), "rvalid")
        return [
            *(
                (
                    f"bus_{c}valid",
                    f"{named(c + 'valid')} is high, and {named(c + 'ready')} stays low",
                )
                for c in channels
            ),
            ("1'b1", f"{named(response)} stays low"),
        ]
