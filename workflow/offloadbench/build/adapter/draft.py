"""Guesses a variant's YAML from the names and widths of a module's ports."""

import re
from collections.abc import Iterator

from offloadbench.build.ports import INPUT, OUTPUT, Module, Port
from offloadbench.kinds.algorithms import ALGORITHMS
from offloadbench.kinds.algorithms.algorithm import Algorithm, Shape
from offloadbench.spec.described import ASSOCIATED, IN, OUT

_GUESS = "  # a guess"
# Words of a port's name that only tell its direction.
_DIRECTIONS = {"i", "o", "in", "out", "input", "output"}
_ASSOCIATED = r"\b(aad|ad|assoc\w*)\b"
_DATA_IN = r"\b(t?data|din|block|plain\w*|pt|text|msg|message|state|datain|indata)\b|^$"
_DATA_OUT = r"\b(t?data|dout|result|cipher\w*|ct|text|digest|hash|block|dataout|outdata)\b|^$"
_READY, _VALID = r"\b(ready|rdy|accept)\b", r"\b(valid|vld)\b"


def _words(name: str) -> str:
    parts = re.split(r"_|(?<=[a-z])(?=[A-Z])", name)
    return " ".join(part.lower() for part in parts if part and part.lower() not in _DIRECTIONS)


def guess_algorithm(module: Module) -> str | None:
    """The one that most of the module's name speaks for."""
    name = module.name.lower()
    key = next((p.bits for p in module.ports.values() if _words(p.name) == "key"), 128)

    def fit(algorithm: str) -> tuple[int, bool, int]:
        parts = re.findall(r"[a-z]+|\d+", algorithm)
        found = [part for part in parts if part in name]
        score = len(found) if any(map(str.isalpha, found)) and parts[0] in found else 0
        return score, 8 * ALGORITHMS[algorithm].key_bytes in (0, key), -len(parts)

    usable = (each for each in ALGORITHMS if ALGORITHMS[each].shape is not Shape.OPERATION)
    best = max(usable, key=fit)
    return best if fit(best)[0] else None


class _Draft:
    def __init__(self, module: Module, algorithm: Algorithm) -> None:
        self.module, self.algorithm = module, algorithm
        # Those that have no use yet.
        self.left = dict(module.ports)
        self.streams: dict[str, str] = {}
        self.has_axi = False

    def take(self, pattern: str, direction: str, is_wide: bool = False) -> list[Port]:
        found = [
            port
            for port in self.left.values()
            if port.direction == direction and (port.bits >= 8) == is_wide
            if re.search(pattern, _words(port.name))
        ]
        for port in found:
            del self.left[port.name]
        return found

    def one(self, pattern: str, direction: str, is_wide: bool = False) -> str | None:
        found = self.take(pattern, direction, is_wide)
        self.left |= {port.name: port for port in found[1:]}
        return found[0].name if found else None

    def prefixes(self, signal: str) -> Iterator[tuple[str, Port]]:
        for port in list(self.left.values()):
            if found := re.fullmatch(rf"(\w+?)_?{signal}(_[io])?", port.name, re.IGNORECASE):
                yield found[1], port

    def claim(self, prefix: str, signals: str) -> None:
        self.has_axi = True
        pattern = re.compile(rf"{prefix}_?({signals})(_[io])?", re.IGNORECASE)
        self.left = {name: p for name, p in self.left.items() if not pattern.fullmatch(name)}

    def clock_and_reset(self) -> Iterator[str]:
        clocks = [port.name for port in self.take(r"cl(oc)?k\b", INPUT)]
        yield f"clock: {_listed(clocks)}" if clocks else "clock: clk" + _GUESS
        if resets := [port.name for port in self.take(r"\b\w?(rst|reset)[nb]?\b", INPUT)]:
            is_low = re.search(r"(rst|reset) ?[nb]\b|\bn ?(rst|reset)", _words(resets[0]))
            line = f"reset: {{port: {_listed(resets)}, active: {'low' if is_low else 'high'}}}"
            yield line + _GUESS * (not is_low)

    def bus(self) -> str | None:
        for prefix, _ in self.prefixes("awaddr"):
            self.claim(
                prefix, "a[wr](addr|valid|ready|prot)|[wr]data|wstrb|[wbr](valid|ready|resp)"
            )
            return prefix
        if not any(re.search(r"\b(addr|address|adr)\b", _words(name)) for name in self.left):
            return None
        address = r"\b(addr|address|adr)\b"
        ports = {
            "address": self.one(address, INPUT, is_wide=True) or self.one(address, INPUT),
            "write_data": self.one(r"\b(write data|w ?data|wr data|dat)\b", INPUT, is_wide=True)
            or self.one(r"data|\bdin\b", INPUT, is_wide=True),
            "read_data": self.one(r"\b(read data|r ?data|rd data|dat)\b", OUTPUT, is_wide=True)
            or self.one(r"data|\bdout\b", OUTPUT, is_wide=True),
            "write": self.one(r"\b(we|wr|wen|write)\b", INPUT),
            "read": self.one(r"\b(re|rd|ren|read)\b", INPUT),
            "select": _listed([p.name for p in self.take(r"\b(cs|sel|en|cyc|stb)\b", INPUT)]),
            "ready": self.one(r"\b(ack|ready)\b", OUTPUT),
        }
        return _mapping(ports)

    def axi_streams(self) -> None:
        for prefix, port in self.prefixes("tdata"):
            words = _words(prefix)
            special = {ASSOCIATED: _ASSOCIATED, "key": r"\bkey\b", "iv": r"\b(iv|nonce)\b"}
            named = (n for n, p in (special | {"tag": r"\btag\b"}).items() if re.search(p, words))
            name = next(named, IN if port.direction == INPUT else OUT)
            self.streams[prefix.lower() if name in self.streams else name] = prefix
            self.claim(prefix, "t(data|valid|ready|keep|last)")

    def plain_streams(self) -> None:
        for name, data, forth, back in (
            (IN, _DATA_IN, INPUT, OUTPUT),
            (OUT, _DATA_OUT, OUTPUT, INPUT),
        ):
            # An output with only a valid may be a level that stays, which a step must wait for.
            if name in self.streams or (name == OUT and IN not in self.streams):
                continue
            before = dict(self.left)
            ports = {"data": self.one(data, forth, is_wide=True), "valid": self.one(_VALID, forth)}
            if not all(ports.values()):
                self.left = before
                continue
            ports["ready"], ports["last"] = self.one(_READY, back), self.one(r"\blast\b", forth)
            ports["keep"] = self.one(r"\bkeep\b", forth) or self.one(r"\bkeep\b", forth, True)
            self.streams[name] = _mapping(ports)

    def port_values(self, byte_order: str) -> Iterator[str]:
        algorithm = self.algorithm
        sizes = {"key": algorithm.key_bytes, "iv": algorithm.iv_bytes}
        sizes["block"] = algorithm.block_bytes * (IN not in self.streams)
        patterns = {"key": r"\bkey\b", "iv": r"\b(iv|nonce|npub)\b", "block": _DATA_IN}
        for value in filter(sizes.__getitem__, sizes):
            if name := self.one(patterns[value], INPUT, is_wide=True):
                spare, bits = self.module.ports[name].bits - 8 * sizes[value], 8 * sizes[value]
                filled = [value, f"{spare}'b0"][:: 1 if byte_order == "big" else -1]
                part = (
                    f"{value}[{bits - 1}:{-spare}]"
                    if byte_order == "big"
                    else f"{value}[{bits + spare - 1}:0]"
                )
                fitted = f'"{{{", ".join(filled)}}}"' if spare > 0 else part if spare else value
                yield f"{name}: {fitted}" + _GUESS * bool(spare)
        flags = {
            r"\b(encdec|enc|encrypt)\b": "encrypt",
            r"\b(dec|decrypt|mode|inv|inverse)\b": "decrypt",
            r"\b(keylen|key (len|size))\b": "key_bits == 256",
            r"\b(first|sop)\b" + r"|\bstart\b" * (IN in self.streams and not self.has_axi): "first",
        }
        for pattern, value in flags.items() if algorithm.encrypts else ():
            yield from (f"{port.name}: {value}{_GUESS}" for port in self.take(pattern, INPUT))

    def steps(self, has_bus: bool) -> Iterator[str]:
        algorithm = self.algorithm
        result = "digest" if algorithm.shape is Shape.DIGEST else "tag"
        if has_bus:
            yield "# No port tells of the registers: give their addresses and bits."
            if algorithm.key_bytes:
                yield from ("- for_each: key", "  do: {write: 0x00, value: key}")
            if algorithm.iv_bytes:
                yield "- {write: 0x00, value: iv}"
        yield from (f"- {{send: {n}, to: {n}}}" for n in ("key", "iv") if n in self.streams)
        start = self.one(r"\b(start|next|go|load|ld|en|enable)\b", INPUT)
        is_ended = self.one(r"\b(done|finished|(tag|digest|result|hash) valid)\b", OUTPUT)
        is_ended = is_ended or self.one(_VALID, OUTPUT) or self.one(_READY, OUTPUT)
        pulse = [f"- set: {{{start}: 1}}"] if start else []
        if init := self.one(r"\binit\b", INPUT):
            is_idle = self.one(_READY, OUTPUT) or is_ended
            if algorithm.encrypts:
                yield from (
                    "- for_each: key",
                    f"  do: [set: {{{init}: 1}}, wait: {is_idle}]{_GUESS}",
                )
            else:
                others = f', {start}: "!first"' if start else ""
                pulse = [f"- set: {{{init}: first{others}}}{_GUESS}"]
        wait = f"wait: {is_ended}, " if is_ended else ""
        if IN in self.streams:
            yield from pulse
            if algorithm.shape is Shape.AEAD:
                yield self._associated_step()
            yield "- send: text"
        else:
            for loop in ["associated_block"] * (algorithm.shape is Shape.AEAD) + ["block"]:
                yield from (f"- for_each: {loop}", "  do:")
                body = [*pulse, f"- wait: {is_ended}" if is_ended else "- cycles: 100" + _GUESS]
                if has_bus:
                    body = ["- {write: 0x00, value: block}", "- {write: 0x00, value: 1}"]
                    body.append('- {read: 0x00, until: "value[0]"}')
                if loop == "block" and algorithm.encrypts:
                    output = self.one(_DATA_OUT, OUTPUT, True) or self.one("", OUTPUT, True)
                    body = [*body, "- {read: 0x00, into: text}"] if has_bus else body
                    body = body if has_bus else [*pulse, f"- {{{wait}take: {output}, into: text}}"]
                yield from (f"    {line}" for line in body)
        if not algorithm.result_bytes:
            return
        if name := self.one(r"\b(tag|digest|hash|mac|result)\b", OUTPUT, is_wide=True):
            yield f"- {{{wait}take: {name}, into: {result}}}"
        elif "tag" in self.streams or OUT in self.streams or not has_bus:
            yield f"- {{receive: {result}, from: {'tag' if 'tag' in self.streams else OUT}}}"
        else:
            yield f"- {{read: 0x00, into: {result}}}"

    def _associated_step(self) -> str:
        if ASSOCIATED in self.streams:
            return f"- {{send: associated, to: {ASSOCIATED}}}"
        mark = self.one(rf"\btuser\b|{_ASSOCIATED}", INPUT)
        marked = f", set: {{{mark}: 1}}" if mark else ""
        return f"- {{send: associated{marked}, if: associated_length > 0}}{_GUESS}"


def _listed(names: list[str]) -> str:
    return f"[{', '.join(names)}]" if len(names) > 1 else "".join(names)


def _mapping(ports: dict[str, str | None]) -> str:
    return f"{{{', '.join(f'{role}: {name}' for role, name in ports.items() if name)}}}"


def draft_variant(module: Module, algorithm: Algorithm) -> str:
    draft = _Draft(module, algorithm)
    core = [f"module: {module.name}", *draft.clock_and_reset()]
    if numbers := {name: str(n) for name, n in module.parameters.items() if n is not None}:
        core.append(f"parameters: {_mapping(dict(numbers))}")
    draft.axi_streams()
    draft.plain_streams()
    bus = draft.bus()
    # AXI has byte 0 in the lowest bits. Most other cores are written as their standard prints them.
    order = "little" if draft.has_axi else "big"
    core.append(f"byte_order: {order}{_GUESS}")
    if algorithm.shape is Shape.DIGEST and IN not in draft.streams:
        core.append(f"padding: {'sha3' if 'sha3' in algorithm.name else 'sha2'}{_GUESS}")
    values, steps = list(draft.port_values(order)), list(draft.steps(bool(bus)))
    values += [f"{p.name}: 0{_GUESS}" for p in draft.left.values() if p.direction == INPUT]
    streams = [f"{name}: {ports}" for name, ports in draft.streams.items()]
    core += [f"bus: {bus}"] if bus else []
    for key, lines in (("ports", values), ("streams", streams), ("steps", steps)):
        core += [f"{key}:", *(f"  {line}" for line in lines)] if lines else []
    can_decrypt = any(re.search(r": (en|de)crypt\b", line) for line in values)
    ops = algorithm.ops if can_decrypt else algorithm.ops[:1]
    lines = [
        "# yaml-language-server: $schema=../.schemas/variant.json",
        f"description: {algorithm.title} by {module.name}.",
        f"clock_mhz: 50{_GUESS}; a study's `synthesis` gives an estimate",
        "algorithms:",
        "  # `offloadbench check` gives each op's cycles a block. Add them, as in `encrypt: 11`.",
        f"  {algorithm.name}: {{{', '.join(ops)}}}",
        "core:",
        *(f"  {line}" for line in core),
    ]
    return "\n".join([*lines, ""])
