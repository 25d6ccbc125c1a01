"""Sorts the lines of a paste into the calls of `openssl speed` that printed them."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from offloadbench.importers.curve import NO_SIZE, Lines, Point
from offloadbench.importers.openssl_command import MASK, Command, commands_in
from offloadbench.store.notation import Unreadable


def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(text, re.I)


_LOOP = _pattern(r"\bfor \w+ in\b")
_EXPORTED = _pattern(rf"(?:\bexport |\$env:|\bset ){MASK.pattern}(?! ?(?:\"\"|''|\$null|$))")
_UNSET = _pattern(r"\bunset OPENSSL_\w+cap|\bOPENSSL_\w+cap ?= ?(?:\"\"|''|\$null|$)")
_MASKED = _pattern(r"^CPUINFO:.* env:(\S+)")
_VERSION = _pattern(r"^(?:(LibreSSL)|OpenSSL|version:) (\d\.\d+\.\d+\w*)")
_ELAPSED = _pattern(r"chosen to measure elapsed")
_ENGINE = _pattern(r"""engine ["“']([^"”']+)["”'] set""")
_NO_ENGINE = _pattern(r"""invalid engine ["“']|can't use that engine""")
_FORKED = _pattern(r"Forked child (\d{1,4})\b")
_GOT = _pattern(r"^Got: (.*) from (\d{1,4})$")
_DOING = _pattern(
    r"Doing (?P<name>.+?)(?: ops)? for (?P<wall>[1-9]\d{0,5})s on (?P<size>[1-9]\d{0,9}) size"
)
_DOING_MR = _pattern(r"\+DT:(?P<name>[^:]+):(?P<wall>[1-9]\d{0,5}):(?P<size>[1-9]\d{0,9})$")
_DID = _pattern(r"(?:^|: )(\d{1,18}) [^:]+ in (\d{1,9}\.\d+)s$")
_DID_MR = _pattern(r"\+R:(\d{1,18}):[^:]+:(\d{1,9}\.\d+)$")
_KEY_TIMING = _pattern(r"^Doing .* for \d+s:|^\+R\d+:")
_HEADER = _pattern(r"^type((?: [1-9]\d{0,9} ?bytes)+)$")
_HEADER_MR = _pattern(r"\+H((?::[1-9]\d{0,9})+)")
_VALUE = r"(?:\d{1,15}[.,]\d\d|-?inf|-?nan)"
_REMARK = r"(?: (?![\d.,]+k?(?: |$))(?!.*\d[.,]\d\dk)(.+))?"
_ROW = _pattern(rf"^([a-z][\w()/ -]{{0,60}}?):?((?: {_VALUE}k?)+){_REMARK}$")
_ROW_MR = _pattern(rf"^\+F:\d+:([^:]+)((?::{_VALUE})+)()$")
_KEY_HEADER = _pattern(r"^(?:[a-z]+ )+((?:[a-z.]+/s ?)+)$")
_KEY_ROW = _pattern(r"^(\w[\w() -]{0,60}?)((?: \d+[.,]\d+s)+)((?: \d{1,12}[.,]\d)+)(?: (\D.*))?$")
_KEY_OPS = {"op": "derive", "encr.": "encrypt", "decr.": "decrypt", "keygens": "keygen"}
# Where a table has lost its header. Three columns may be those of a KEM or of a signature.
_USUAL_KEY_OPS = {1: ["derive"], 2: ["sign", "verify"], 4: ["sign", "verify", "encrypt", "decrypt"]}
# What a mailer leaves of a header or a row, on the next line.
_REST_OF_HEADER = _pattern(r"^(?:bytes ?)?(?:\d+ ?bytes ?)*\d*$")
_REST_OF_ROW = _pattern(rf"^{_VALUE}k(?: {_VALUE}k)*$")


class Timing(NamedTuple):
    line: int
    requests: int
    # What the tool divided by, and how long it ran.
    seconds: float
    wall: int


class Row(NamedTuple):
    name: str
    points: dict[int, Point]
    remark: str | None = None
    # Only a public key's row says what was done.
    op: str | None = None


@dataclass
class Call:
    command: Command | None
    # What hid some of the CPU's instructions.
    mask: str | None = None
    version: str | None = None
    is_elapsed: bool = False
    is_mr: bool = False
    engine: str | None = None
    engine_failed: bool = False
    # Of -multi: how many children were seen, and the name and first rate that each gave.
    children: int = 0
    parts: list[tuple[str, float]] = field(default_factory=list)
    sizes: list[int] = field(default_factory=list)
    key_ops: list[str] = field(default_factory=list)
    timings: dict[str, dict[int, Timing]] = field(default_factory=dict)
    rows: list[Row] = field(default_factory=list)
    echoes: set[int] = field(default_factory=set)
    key_echoes: set[int] = field(default_factory=set)

    def has_flag(self, name: str) -> bool:
        return bool(self.command and self.command.has(name))

    def values_of(self, flag: str) -> list[str]:
        return self.command.values_of(flag) if self.command else []

    @property
    def workers(self) -> int | None:
        return (self.command and self.command.count_of("multi")) or self.children or None


def calls_in(lines: Lines) -> list[Call]:
    reader = _Reader()
    for numbers, line in _unwrapped(lines):
        reader.read(numbers, line)
    return reader.calls


def _unwrapped(lines: Lines) -> list[tuple[list[int], str]]:
    whole: list[tuple[list[int], str]] = []
    for number, line in lines:
        numbers, last = whole[-1] if whole else ([], "")
        is_rest = last.lower().startswith("type ") and _REST_OF_HEADER.match(line)
        is_rest = is_rest or (_REST_OF_ROW.match(line) and _ROW.match(f"{last} {line}"))
        # A table has six columns, so no more lines than that.
        if line and is_rest and len(numbers) < 7:
            whole[-1] = [*numbers, number], f"{last} {line}"
        elif line:
            whole.append(([number], line))
    return whole


class _Reader:
    def __init__(self) -> None:
        self.calls: list[Call] = []
        # Those whose output is still to come. A loop's stays.
        self._commands: list[Command] = []
        self._is_loop = self._is_open = False
        self._program = "openssl"
        self._version: str | None = None
        self._mask: str | None = None
        self._doing: re.Match[str] | None = None
        # One header may stand above the rows of several commands.
        self._sizes: list[int] = []

    def _call(self, is_beginning: bool = True) -> Call:
        """The call that a line belongs to. What precedes a table begins another, after one."""
        if not self._is_open or (is_beginning and self.calls[-1].rows):
            self.calls.append(Call(self._commands[0] if self._commands else None, self._mask))
            self._commands, self._is_open = self._commands[not self._is_loop :], True
        self.calls[-1].version = self.calls[-1].version or self._version
        return self.calls[-1]

    def read(self, numbers: list[int], line: str) -> None:
        number = numbers[0]
        if _EXPORTED.search(line) or _UNSET.search(line):
            self._mask = "an exported mask" if _EXPORTED.search(line) else None
        if commands := commands_in(line):
            self._commands, self._is_open = commands, False
            self._is_loop = bool(_LOOP.search(line))
            if commands[0].program != self._program:
                self._program, self._version = commands[0].program, None
        elif found := _VERSION.match(line):
            self._version = f"{'LibreSSL' if found[1] else 'OpenSSL'} {found[2]}"
            if self._is_open and not self.calls[-1].rows:
                self.calls[-1].version = self._version
        elif found := _MASKED.match(line):
            self._call().mask = f"the mask {found[1]}"
        elif _ELAPSED.search(line):
            self._call().is_elapsed = True
        elif found := _ENGINE.search(line):
            self._call().engine = found[1]
        elif _NO_ENGINE.search(line):
            self._call().engine_failed = True
        elif found := _FORKED.search(line):
            self._see_child(int(found[1]))
        elif found := _GOT.match(line):
            self._add_part(number, found[1], self._see_child(int(found[2])))
        elif found := _HEADER.match(line) or _HEADER_MR.search(line):
            self._set_sizes(number, found[1])
        elif found := _KEY_HEADER.match(line):
            ops = found[1].lower().replace("/s", "").split()
            self._call(is_beginning=False).key_ops = [_KEY_OPS.get(op, op) for op in ops]
        elif found := _KEY_ROW.match(line):
            self._add_key_row(number, found)
        elif found := _ROW_MR.match(line) or _ROW.match(line):
            self._add_row(numbers, found)
        elif _KEY_TIMING.match(line):
            self._call().key_echoes.add(number)
        else:
            self._add_timing(number, line)

    def _see_child(self, child: int) -> Call:
        call = self._call()
        call.children = max(call.children, child + 1)
        return call

    def _add_part(self, number: int, said: str, call: Call) -> None:
        call.echoes.add(number)
        if found := _HEADER_MR.match(said):
            self._set_sizes(number, found[1])
        elif found := _ROW_MR.match(said):
            call.parts.append((found[1], _rate(found[2].split(":")[1])))

    def _set_sizes(self, number: int, header: str) -> None:
        sizes = [int(size) for size in re.findall(r"\d+", header)]
        if len(set(sizes)) < len(sizes):
            raise Unreadable(
                number,
                "the header repeats a size, so its columns come from different calls. "
                "Paste each call's own table.",
            )
        self._call().sizes = self._sizes = sizes

    def _add_timing(self, number: int, line: str) -> None:
        # The kernel's messages may come between the two halves of a line.
        self._doing = _DOING.search(line) or _DOING_MR.search(line) or self._doing
        if self._doing and (did := _DID.search(line) or _DID_MR.search(line)):
            name, size, call = self._doing["name"], int(self._doing["size"]), self._call()
            if size in call.timings.get(name, {}) and not call.workers:
                self._is_open = False
                call = self._call()
            timing = Timing(number, int(did[1]), float(did[2]), int(self._doing["wall"]))
            call.timings.setdefault(name, {})[size] = timing
            call.is_mr, self._doing = did.re is _DID_MR, None
            call.echoes.add(number)
        # The children of -multi print at once, so their lines do not come in pairs.
        elif self._is_open and self.calls[-1].workers and _DID_MR.search(line):
            self.calls[-1].echoes.add(number)

    def _add_row(self, numbers: list[int], row: re.Match[str]) -> None:
        name, values = row[1], re.split("[ :]", row[2].lower())[1:]
        is_marked = row.re is _ROW_MR or any(value.endswith("k") for value in values)
        # Prose has numbers too.
        if not is_marked and (row[3] or len(values) < 3):
            return
        call = self._call(is_beginning=False)
        sizes = call.sizes or list(call.timings.get(name, {}))
        if not sizes and call.command:
            is_shared = len(self._sizes) == len(values) and not call.has_flag("bytes")
            sizes = self._sizes if is_shared else call.command.sizes(len(values))
        if len(values) != len(sizes):
            raise Unreadable(
                numbers[0],
                f"{name} has {len(values)} rates for {len(sizes)} sizes. Paste the table with its "
                "`type` line, or for -multi with a `Got: +H` line.",
            )
        rates = zip(sizes, map(_rate, values), strict=True)
        points = {size: Point(numbers[0], rate) for size, rate in rates if rate}
        call.rows.append(Row(name, points, row[3] or None))
        call.echoes.update(numbers)

    def _add_key_row(self, number: int, row: re.Match[str]) -> None:
        call, rates = self._call(is_beginning=False), list(map(_rate, row[3].split()))
        ops = call.key_ops if len(call.key_ops) == len(rates) else _USUAL_KEY_OPS.get(len(rates))
        if ops and len(row[2].split()) == len(rates):
            call.rows += [
                Row(row[1], {NO_SIZE: Point(number, rate)}, row[4], op)
                for op, rate in zip(ops, rates, strict=True)
                if rate
            ]


def _rate(value: str) -> float:
    return float(value.lower().rstrip("k").replace(",", ".")) * (1000 if value[-1] in "kK" else 1)
