"""`openssl speed` from 1.0 to 3.x, plain and with -mr."""

import math
import re
import statistics
from collections.abc import Iterator
from pathlib import PurePosixPath

from offloadbench.importers.curve import Curve, Lines, Point, algorithm_named, plain
from offloadbench.importers.openssl_calls import Call, Row, Timing, calls_in
from offloadbench.kinds.workloads.public_key import PublicKey
from offloadbench.spec.cell import NOISA, OPENSSL, OPENSSL_ENGINE, PROVIDER
from offloadbench.store.notation import Unreadable

# Of the time on the clock. Below this, dividing by CPU time makes a rate suspect.
LEAST_CPU_SHARE = 0.9
TICK = 0.011
# How far the total of -multi may lie from what its children's lines lead one to expect.
_CHILDREN_TOLERANCE = 0.2
_REMEDY = "Run it again with -elapsed."
_BY_CPU_TIME = "without -elapsed it divided by CPU time, which inflates offload many times over"
_UNKNOWN_CLOCK = "it may have divided by CPU time, as it does without -elapsed, inflating offload"
_DIGEST = re.compile(r"sha|md\d|mdc|rmd|ripemd|whirl|hash|mac\b|kmac|sm3|blake")


def openssl_speed(lines: Lines) -> Iterator[Curve]:
    for call in calls_in(lines):
        # A paste may end before its table. The children of -multi each give only a part.
        tabled = {row.name for row in call.rows}
        untabled = [] if call.workers else [name for name in call.timings if name not in tabled]
        echoes = frozenset(
            call.echoes | (call.key_echoes if any(r.op for r in call.rows) else set())
        )
        for row in [*call.rows, *(_from_timings(call, name) for name in untabled)]:
            if row.points:
                yield _curve(call, row, echoes)


def _from_timings(call: Call, name: str) -> Row:
    points = {
        size: Point(
            timing.line, timing.requests * size / timing.seconds if timing.seconds else math.inf
        )
        for size, timing in call.timings[name].items()
        if timing.requests
    }
    return Row(name, points)


def _name(call: Call, row: Row) -> str:
    if row.op:
        # From `rsa 2048 bits`, `256 bits ecdsa (nistp256)` or `2048 bits ffdh`.
        named = re.sub(r"^(\d+) bits? ([^(]+)$", r"\2 \1", row.name.lower())
        return re.sub(r"^\d+ bits? | bits$", "", named)
    if row.name.lower() != "evp":
        return row.name
    # Before 3.0, the total of -multi has no name of its own.
    given = [name for name in call.values_of("evp") if "$" not in name]
    for name in [*(name for name, _ in call.parts), *call.timings, *given]:
        if name.lower() != "evp":
            return name
    line = next(iter(row.points.values())).line
    raise Unreadable(line, "the row `evp` names no algorithm. Paste its command's line too.")


def _check_children(call: Call, name: str, first: Point) -> None:
    """Without the command, only the children's lines count them, and people snip those."""
    rates = [rate for part, rate in call.parts if part.lower() == name.lower()]
    if rates and first.rate and not call.has_flag("multi"):
        expected = call.children * statistics.fmean(rates)
        if abs(first.rate - expected) > _CHILDREN_TOLERANCE * expected:
            raise Unreadable(
                first.line,
                f"this total is not that of the {call.children} children of -multi above it. "
                "Paste the command's line too, or all of theirs.",
            )


def _engine(call: Call, name: str) -> str:
    # Before 3.0, AES without -evp has a space in its name, and is OpenSSL's plain code.
    if re.match(r"aes-\d+ ", name, re.I):
        return NOISA
    asked = [] if call.engine_failed else call.values_of("engine")
    for engine in filter(None, [call.engine, *asked]):
        return f"{OPENSSL_ENGINE}:{plain(PurePosixPath(engine).stem)}"
    for provider in call.values_of("provider"):
        if provider not in ("default", "base", "legacy"):
            return f"{PROVIDER}:{plain(PurePosixPath(provider).stem)}"
    return NOISA if call.mask or (call.command and call.command.masks_instructions) else OPENSSL


def _is_by_the_clock(call: Call) -> bool:
    """The children of -multi always are. With -mr, only the command or the times can tell."""
    if call.is_mr and call.command is None and not call.workers:
        timings = (each for by_size in call.timings.values() for each in by_size.values())
        return all(timing.seconds >= timing.wall - TICK for timing in timings)
    return call.is_elapsed or bool(call.workers) or call.has_flag("elapsed")


def _curve(call: Call, row: Row, echoes: frozenset[int]) -> Curve:
    name, points = _name(call, row), row.points
    _check_children(call, name, next(iter(points.values())))
    algorithm = algorithm_named(name)
    op = "decrypt" if call.has_flag("decrypt") else "encrypt"
    if _DIGEST.search(algorithm) and "cbc-hmac" not in algorithm:
        op = "digest"
    curve = Curve("openssl speed", _engine(call, name), algorithm, op, points=points, echoes=echoes)
    if row.op:
        curve.workload, curve.op = PublicKey.name, row.op
    curve.workers, curve.openssl = call.workers, call.version
    settings = {
        call.version,
        call.mask,
        row.remark,
        *(call.command.settings if call.command else ()),
    }
    curve.settings = frozenset(filter(None, settings))
    if call.engine_failed and not call.engine:
        engine = " ".join(["the engine", *call.values_of("engine")])
        curve.warnings.append(f"{engine} did not load, so these rates are software's")
    if not _is_by_the_clock(call):
        _doubt_the_clock(call, curve, call.timings.get(row.name, {}))
    for point in points.values():
        if not math.isfinite(point.rate or 0):
            point.rate, point.fault = None, point.fault or f"It divided by no time. {_REMEDY}"
    return curve


def _doubt_the_clock(call: Call, curve: Curve, timings: dict[int, Timing]) -> None:
    is_known = bool(timings) or call.command is not None
    curve.warnings.append(_BY_CPU_TIME if is_known else _UNKNOWN_CLOCK)
    for size, point in curve.points.items():
        if timing := timings.get(size):
            point.fault = _inflation(timing, size)
        elif is_known and ":" in curve.engine:
            point.fault = f"It divided by CPU time, and the work was offloaded. {_REMEDY}"


def _inflation(timing: Timing, size: int) -> str | None:
    if timing.seconds >= LEAST_CPU_SHARE * timing.wall:
        return None
    return (
        f"It divided by {timing.seconds:g} s of CPU time, but ran for {timing.wall} s: by the "
        f"clock, that is {timing.requests * size / timing.wall / 1e6:.4g} MB/s. {_REMEDY}"
    )
