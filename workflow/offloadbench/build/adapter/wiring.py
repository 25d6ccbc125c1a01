"""The text of the adapter as it grows, and who drives and reads each of the core's ports."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from offloadbench.build.ports import INPUT, OUTPUT, Module, Port, bits_of
from offloadbench.names import quoted, unknown
from offloadbench.spec.described import BIG, LITTLE

# Not the digits of a literal such as 8'hff.
_NAME = re.compile(r"(?<![\w'])(core\.)?([A-Za-z_]\w*)")


class Mismatch(Exception):
    def __init__(self, where: str, problem: str) -> None:
        super().__init__(f"{where}: {problem}")


@dataclass(frozen=True)
class Value:
    text: str
    bits: int
    # Whether it is made of bytes, as a key is. Otherwise it is a number, which fits any width.
    is_bytes: bool = False

    @property
    def is_true(self) -> str:
        return f"(({self.text}) != '0)"


def any_of(terms: Iterable[str]) -> str:
    return " || ".join(f"({term})" for term in terms) or "1'b0"


def chosen(choices: Iterable[tuple[str, str]], otherwise: str | None = None) -> str:
    """The value whose condition holds. With no `otherwise`, the last needs no condition."""
    pairs = list(choices)
    if otherwise is None:
        *pairs, (_, otherwise) = pairs
    return "".join(f"{condition} ? {value} : " for condition, value in pairs) + otherwise


class Wiring:
    def __init__(self, module: Module, byte_order: str, for_checks: bool) -> None:
        self.module, self.byte_order, self.for_checks = module, byte_order, for_checks
        # What expressions may name, beside the core's ports.
        self.values: dict[str, Value] = {}
        self.declarations: list[str] = []
        self.body: list[str] = []
        self.clocked: list[str] = []
        # Modules and included files of ours.
        self.parts: set[str] = set()
        # Input -> its values, each with its condition; and its value when none holds.
        self._driven: dict[str, list[tuple[str, str]]] = {}
        self._resting: dict[str, str] = {}

    def declare(self, name: str, bits: int = 1) -> str:
        self.declarations.append(f"logic [{bits - 1}:0] {name};")
        return name

    def assign(self, name: str, value: str) -> None:
        self.body.append(f"assign {name} = {value};")

    def wire(self, name: str, bits: int, value: str) -> str:
        self.assign(self.declare(name, bits), value)
        return name

    def instance(self, module: str, name: str, parameters: Mapping[str, int], **ports: str) -> None:
        self.parts.add(module)
        settings = ", ".join(f".{each}({value})" for each, value in parameters.items())
        wires = ", ".join(
            f".{each}({value})" for each, value in {"clk_i": "clk_i", **ports}.items()
        )
        self.body.append(f"{module}{f' #({settings})' * bool(settings)} u_{name} ({wires});")

    def pause(self, name: str, hold: str = "1'b0") -> str:
        """Whether a stream is open. Only a check ever shuts one."""
        if not self.for_checks:
            return "1'b1"
        salt = {"Salt": len(self.declarations)}
        self.instance("check_pause", name, salt, hold_i=hold, open_o=self.declare(name))
        return name

    def ordered(self, name: str, size: int, order: str, unit_bits: int = 8) -> str:
        """Between our order, with byte 0 in the lowest bits, and `order`. `name` is a wire's."""
        if order != BIG or size == 1:
            return name
        return f"{{{', '.join(f'{name}[{unit_bits * i}+:{unit_bits}]' for i in range(size))}}}"

    def port(self, name: str, where: str, direction: str | None = None, bits: int = 0) -> Port:
        if name not in self.module.ports:
            raise Mismatch(where, unknown("port", name, self.module.ports))
        port = self.module.ports[name]
        if direction and port.direction != direction:
            raise Mismatch(where, f"{name} is an {port.direction}, and this needs an {direction}.")
        if bits and port.bits != bits:
            raise Mismatch(where, f"{name} has {port.bits} bits, and this needs {bits}.")
        return port

    def byte_port(self, name: str, where: str, direction: str | None = None) -> Port:
        port = self.port(name, where, direction)
        if port.bits % 8 or not 8 <= port.bits <= 4096:
            raise Mismatch(where, f"{name} has {port.bits} bits, and this needs 1 to 512 bytes.")
        return port

    def output(self, name: str, where: str, bits: int = 0) -> str:
        return _wire_of(self.port(name, where, OUTPUT, bits))

    def drive(self, name: str, where: str, value: str, bits: int = 0, when: str = "") -> None:
        """Without `when`, it is the input's value whenever no step gives it another."""
        cast = f"{self.port(name, where, INPUT, bits).bits}'({value})"
        if when:
            self._driven.setdefault(name, []).append((when, cast))
        elif name in self._resting:
            raise Mismatch(where, f"{name} already has another use. Remove one of the two.")
        else:
            self._resting[name] = cast

    def drive_with(self, name: str, where: str, expression: str, when: str = "") -> None:
        value, port = self.expression(expression, where), self.port(name, where, INPUT)
        if value.is_bytes and value.bits != port.bits:
            spare = port.bits - value.bits
            filled = [expression, f"{spare}'b0"][:: -1 if self.byte_order == LITTLE else 1]
            remedy = f"Fill it, as in {{{', '.join(filled)}}}" if spare > 0 else "Take a part of it"
            raise Mismatch(
                where, f"{name} has {port.bits} bits, and {expression} has {value.bits}. {remedy}."
            )
        self.drive(name, where, value.text, when=when)

    def observed(self, text: str, where: str, **more: Value) -> Value:
        """For what looks at the core: where an output has a value's name, it means the output."""
        ports = self.module.ports
        own = {
            n: v for n, v in self.values.items() if n not in ports or ports[n].direction == INPUT
        }
        return self._translated(text, where, own | more)

    def expression(self, text: str, where: str) -> Value:
        return self._translated(text, where, self.values)

    def _translated(self, text: str, where: str, values: Mapping[str, Value]) -> Value:
        used = {}

        def translate(found: re.Match[str]) -> str:
            prefix, name = found.groups()
            if prefix or name not in values:
                if not (port := self.module.ports.get(name)):
                    known = dict.fromkeys([*values, *self.module.ports])
                    raise Mismatch(where, unknown("value or port", name, known))
                value = Value(_wire_of(port), port.bits or 1)
            else:
                value = values[name]
            used[value.text] = value
            return value.text

        translated = _NAME.sub(translate, text)
        try:
            bits = bits_of(translated, {name: value.bits for name, value in used.items()})
        except ValueError as error:
            raise Mismatch(where, f"{quoted(text)} is not right: {error}.") from None
        return Value(translated, bits, any(value.is_bytes for value in used.values()))

    def connections(self) -> dict[str, str]:
        """Each port of the core, with its wire."""
        for name, port in self.module.ports.items():
            if port.direction not in (INPUT, OUTPUT):
                raise Mismatch(
                    "module",
                    f"{name} is an {port.direction}. Give the core a top with plain ports.",
                )
            self.declare(_wire_of(port), port.bits)
            if port.direction == INPUT:
                if name not in self._driven and name not in self._resting:
                    raise Mismatch(
                        "ports",
                        f"nothing drives the {port.bits}-bit input {name}. Give it a value here, "
                        f"such as `{name}: 0`.",
                    )
                resting = self._resting.get(name, f"{port.bits}'d0")
                self.assign(_wire_of(port), chosen(self._driven.get(name, []), resting))
        return {name: _wire_of(port) for name, port in self.module.ports.items()}


def _wire_of(port: Port) -> str:
    return "port_" + re.sub(r"\W", "_", port.name)
