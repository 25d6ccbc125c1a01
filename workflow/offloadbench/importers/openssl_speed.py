"""`openssl speed` from 1.0 to 3.x, plain and with -mr. Its public-key tables are left out."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import NamedTuple

from offloadbench.importers.curve import Curve, Lines, Point, plain
from offloadbench.spec.cell import NOISA, OPENSSL, OPENSSL_ENGINE, PROVIDER
from offloadbench.store.notation import Unreadable

# Of the time on the clock. Below this, dividing by CPU time makes a rate suspect.
LEAST_CPU_SHARE = 0.9
TICK = 0.011
_REMEDY = "Run it again with -elapsed."
_BY_CPU_TIME = "without -elapsed it divided by CPU time, which inflates offload many times over"
_UNKNOWN_CLOCK = "it may have divided by CPU time, as it does without -elapsed, inflating offload"


def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(text, re.I)


_COMMAND = _pattern(r"((?:OPENSSL_\w+cap=\S+ )?)\S*openssl[\w.>]* speed\b([^;]*)")
_LOOP = _pattern(r"\bfor \w+ in\b")
_VERSION = _pattern(r"^(?:OpenSSL|version:) (\d\.\d+\.\d+\w*)")
_ELAPSED = _pattern(r"chosen to measure elapsed")
_ENGINE = _pattern(r"""engine ["“']([^"”']+)["”'] set""")
_FORKED = _pattern(r"Forked child (\d{1,4})\b")
_DOING = _pattern(
    r"Doing (?P<name>.+?)(?: ops)? for (?P<wall>[1-9]\d{0,5})s on (?P<size>[1-9]\d{0,9}) size"
)
_DOING_MR = _pattern(r"\+DT:(?P<name>[^:]+):(?P<wall>[1-9]\d{0,5}):(?P<size>[1-9]\d{0,9})$")
_DID = _pattern(r"(?:^|: )(\d{1,18}) [^:]+ in (\d{1,9}\.\d+)s$")
_DID_MR = _pattern(r"\+R:(\d{1,18}):[^:]+:(\d{1,9}\.\d+)$")
_HEADER = _pattern(r"^type((?: [1-9]\d{0,9} ?bytes)+)$")
_HEADER_MR = _pattern(r"\+H((?::[1-9]\d{0,9})+)")
_VALUE = r"(?:\d{1,15}[.,]\d\d|-?inf|-?nan)"
_ROW = _pattern(rf"^([a-z][\w()/ -]{{0,60}}?)((?: {_VALUE}k?)+)$")
_ROW_MR = _pattern(rf"^\+F:\d+:([^:]+)((?::{_VALUE})+)$")
_DIGEST = _pattern(r"sha|md\d|mdc|rmd|ripemd|whirl|hash|mac\b|kmac|sm3|blake")


class _Timing(NamedTuple):
    line: int
    requests: int
    # What the tool divided by, and how long it ran.
    seconds: float
    wall: int


@dataclass
class _Call:
    command: str | None
    version: str | None = None
    is_elapsed: bool = False
    is_mr: bool = False
    engine: str | None = None
    workers: int | None = None
    sizes: list[int] = field(default_factory=list)
    timings: dict[str, dict[int, _Timing]] = field(default_factory=dict)
    rows: list[tuple[str, dict[int, Point]]] = field(default_factory=list)

    def has_flag(self, name: str) -> bool:
        return bool(re.search(rf" --?{name}\b(?!-)", self.command or "", re.I))

    def values_of(self, flag: str) -> list[str]:
        return re.findall(rf" --?{flag}[ =]['\"]?([^\s'\"]+)", self.command or "", re.I)


class _Reader:
    def __init__(self) -> None:
        self.calls: list[_Call] = []
        # Those whose output is still to come. A loop's stays.
        self._commands: list[str] = []
        self._is_loop = self._is_open = False
        self._version: str | None = None
        self._doing: re.Match[str] | None = None

    def _call(self, is_beginning: bool = True) -> _Call:
        """The call that a line belongs to. What precedes a table begins another, after one."""
        if not self._is_open or (is_beginning and self.calls[-1].rows):
            self.calls.append(_Call(self._commands[0] if self._commands else None))
            self._commands, self._is_open = self._commands[not self._is_loop :], True
        self.calls[-1].version = self.calls[-1].version or self._version
        return self.calls[-1]

    def read(self, number: int, line: str) -> None:
        if commands := _COMMAND.findall(line):
            self._commands, self._is_open = ["".join(each) for each in commands], False
            self._is_loop = bool(_LOOP.search(line))
        elif found := _VERSION.match(line):
            self._version = f"OpenSSL {found[1]}"
            if self._is_open and not self.calls[-1].rows:
                self.calls[-1].version = self._version
        elif _ELAPSED.search(line):
            self._call().is_elapsed = True
        elif found := _ENGINE.search(line):
            self._call().engine = found[1]
        elif found := _FORKED.search(line):
            call = self._call()
            call.workers = max(call.workers or 0, int(found[1]) + 1)
        elif found := _HEADER.match(line) or _HEADER_MR.search(line):
            self._call().sizes = [int(size) for size in re.findall(r"\d+", found[1])]
        elif found := _ROW_MR.match(line) or _ROW.match(line):
            self._add_row(number, found[1], re.split("[ :]", found[2].lower())[1:])
        else:
            self._add_timing(number, line)

    def _add_timing(self, number: int, line: str) -> None:
        # The kernel's messages may come between the two halves of a line.
        self._doing = _DOING.search(line) or _DOING_MR.search(line) or self._doing
        if self._doing and (did := _DID.search(line) or _DID_MR.search(line)):
            name, size, call = self._doing["name"], int(self._doing["size"]), self._call()
            if size in call.timings.get(name, {}) and not call.workers:
                self._is_open = False
                call = self._call()
            timing = _Timing(number, int(did[1]), float(did[2]), int(self._doing["wall"]))
            call.timings.setdefault(name, {})[size] = timing
            call.is_mr, self._doing = did.re is _DID_MR, None

    def _add_row(self, number: int, name: str, values: list[str]) -> None:
        call = self.calls[-1] if self._is_open else _Call(None)
        sizes = call.sizes or list(call.timings.get(name, {}))
        if len(values) != len(sizes):
            if len(values) < 3 and not any(value.endswith("k") for value in values):
                return
            raise Unreadable(
                number,
                f"{name} has {len(values)} rates for {len(sizes)} sizes. Paste the table with its "
                "`type` or `+H` line, and with no line broken in two.",
            )
        rates = (
            float(value.rstrip("k").replace(",", ".")) * (1000 if value.endswith("k") else 1)
            for value in values
        )
        points = {
            size: Point(number, rate) for size, rate in zip(sizes, rates, strict=True) if rate
        }
        call.rows.append((name, points))


def openssl_speed(lines: Lines) -> Iterator[Curve]:
    reader = _Reader()
    for number, line in lines:
        reader.read(number, line)
    for call in reader.calls:
        # A paste may end before its table. The children of -multi each give only a part.
        untabled = [name for name in call.timings if name not in dict(call.rows)]
        rows = call.rows + [(name, _from_timings(call, name)) for name in untabled]
        for name, points in call.rows if call.workers else rows:
            if points:
                yield _curve(call, name, points)


def _from_timings(call: _Call, name: str) -> dict[int, Point]:
    return {
        size: Point(
            timing.line, timing.requests * size / timing.seconds if timing.seconds else math.inf
        )
        for size, timing in call.timings[name].items()
        if timing.requests
    }


def _engine(call: _Call, name: str) -> str:
    # Before 3.0, AES without -evp has a space in its name, and is OpenSSL's plain code.
    if re.match(r"aes-\d+ ", name, re.I):
        return NOISA
    for engine in filter(None, [call.engine, *call.values_of("engine")]):
        return f"{OPENSSL_ENGINE}:{plain(PurePosixPath(engine).stem)}"
    for provider in call.values_of("provider"):
        if provider.lower() not in ("default", "base", "legacy"):
            return f"{PROVIDER}:{plain(PurePosixPath(provider).stem)}"
    return NOISA if re.match(r"OPENSSL_\w+cap=", call.command or "", re.I) else OPENSSL


def _is_by_the_clock(call: _Call) -> bool:
    """The children of -multi always are. With -mr, only the command or the times can tell."""
    if call.is_mr and call.command is None and not call.workers:
        timings = (each for by_size in call.timings.values() for each in by_size.values())
        return all(timing.seconds >= timing.wall - TICK for timing in timings)
    return call.is_elapsed or bool(call.workers) or call.has_flag("elapsed")


def _curve(call: _Call, name: str, points: dict[int, Point]) -> Curve:
    algorithm = plain(name).replace("sha2-", "sha")
    op = "decrypt" if call.has_flag("decrypt") else "encrypt"
    if _DIGEST.search(algorithm) and "cbc-hmac" not in algorithm:
        op = "digest"
    curve = Curve("openssl speed", _engine(call, name), algorithm, op, points=points)
    curve.workers, curve.openssl = call.workers, call.version
    timings = call.timings.get(name, {})
    if not _is_by_the_clock(call):
        is_known = bool(timings) or call.command is not None
        curve.warnings.append(_BY_CPU_TIME if is_known else _UNKNOWN_CLOCK)
        for size, point in points.items():
            if timing := timings.get(size):
                point.fault = _inflation(timing, size)
            elif is_known and ":" in curve.engine:
                point.fault = f"It divided by CPU time, and the work was offloaded. {_REMEDY}"
    for point in points.values():
        if not math.isfinite(point.rate or 0):
            point.rate, point.fault = None, point.fault or f"It divided by no time. {_REMEDY}"
    return curve


def _inflation(timing: _Timing, size: int) -> str | None:
    if timing.seconds >= LEAST_CPU_SHARE * timing.wall:
        return None
    return (
        f"It divided by {timing.seconds:g} s of CPU time, but ran for {timing.wall} s: by the "
        f"clock, that is {timing.requests * size / timing.wall / 1e6:.4g} MB/s. {_REMEDY}"
    )
