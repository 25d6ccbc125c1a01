"""Puts a cell's steps together into its metrics."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import cycle, islice

from offloadbench.analysis.forecast import timing
from offloadbench.analysis.forecast.timing import Hardware, Prices, Spent
from offloadbench.kinds import counted, stages
from offloadbench.kinds.evidence import Note
from offloadbench.kinds.workloads import workload_of
from offloadbench.kinds.workloads.job import SAMPLE_SECONDS
from offloadbench.kinds.workloads.packets import OVERLOADED, Traffic
from offloadbench.spec.cell import Cell
from offloadbench.store.forecasts import Step

# The most that TCP carries in one packet, and that packet with Ethernet's header, preamble and gap.
SEGMENT_BYTES, FRAME_BYTES = 1448, 1538
# What a ping has on the wire besides its payload.
PING_FRAME_BYTES = 66
_OVERHEADS = {
    **dict.fromkeys([counted.OPENING, counted.READING, counted.COPYING], stages.FILE_IO),
    **dict.fromkeys([counted.CLIENT, counted.SERVER], stages.PROTOCOL),
    **dict.fromkeys([counted.STACK, counted.PACKETS], stages.PROTOCOL),
}


@dataclass(frozen=True)
class Outcome:
    metrics: dict[str, float]
    # Stage -> seconds of one request, file or handshake; and the seconds that each of those takes.
    stages: Mapping[str, float]
    seconds: float
    # Metrics that mean nothing at these prices, though another cost's range may need them.
    void: tuple[str, ...] = ()
    note: Note | None = None


@dataclass(frozen=True)
class Priced:
    """A cell's steps, at one set of prices."""

    cell: Cell
    steps: Sequence[tuple[Step, Hardware | None]]
    cpus: int
    prices: Prices

    def of(self, *roles: str) -> Spent:
        usual = stages.DRIVER if self.cell.is_hardware else stages.SET_UP
        return timing.total(
            (
                step.times,
                timing.spent(step, hardware, self.prices, _OVERHEADS.get(step.role, usual)),
            )
            for step, hardware in self.steps
            if step.role in roles
        )

    def outcome(self) -> Outcome:
        return FORMULAS[str(workload_of(self.cell).forecast)](self)


def _rates(cell: Cell, time: float, cpu: float) -> dict[str, float]:
    return {"throughput": (cell.size or 0) / time / 1e6, "time": time, "cpu": 100 * cpu / time}


def _requests(priced: Priced) -> Outcome:
    one = priced.of(counted.CIPHER)
    return Outcome(_rates(priced.cell, one.time, one.cpu), one.stages, one.time)


def _one_request(priced: Priced) -> Outcome:
    one = priced.of(counted.CIPHER)
    metrics = {"latency": 1e6 * one.time, "cpu": 100 * one.cpu / one.time}
    return Outcome(metrics, one.stages, one.time)


def _packets(priced: Priced) -> Outcome:
    traffic, one = Traffic.of(priced.cell), priced.of(counted.CIPHER, counted.BATCH)
    interval = 1 / traffic.rate if traffic.rate else 0
    time = max(one.time, interval)
    if priced.steps[0][0].role == counted.BATCH:
        group, services = traffic.batch, [one.time] * traffic.packets
    else:
        each = (
            replace(priced, steps=[step]).of(counted.CIPHER).time / step[0].times
            for step in priced.steps
        )
        of_size = dict(zip(sorted(set(traffic.sizes)), each, strict=True))
        group = 1 if interval else traffic.batch
        services = [of_size[size] for size in islice(cycle(traffic.sizes), traffic.packets)]
    # If it cannot keep up, this is how late the packet in the middle of a sample is.
    backlog = SAMPLE_SECONDS / 2 * (1 - interval / time) if interval else 0
    latencies = sorted(backlog + latency for latency in _latencies(services, group, interval))
    metrics = {
        "throughput": sum(traffic.sizes) / len(traffic.sizes) / time / 1e6,
        "packet_rate": 1 / time,
        "time": time,
        "cpu": 100 * one.cpu / time,
        # By the nearest rank, as the agent takes them.
        "latency": 1e6 * latencies[math.ceil(0.5 * len(latencies)) - 1],
        "latency_p99": 1e6 * latencies[math.ceil(0.99 * len(latencies)) - 1],
    }
    if interval and one.time >= interval:
        return Outcome(metrics, one.stages, time, ("latency", "latency_p99"), OVERLOADED)
    return Outcome(metrics, one.stages, time)


def _latencies(services: list[float], group: int, interval: float) -> Iterator[float]:
    """Follows the agent's packets.c: a group starts when its last packet is due, or later."""
    now = 0.0
    for first in range(0, len(services), group):
        start = max(now, (first + group - 1) * interval)
        now = start + sum(services[first : first + group])
        yield from (
            now - (n * interval if interval else start) for n in range(first, first + group)
        )


def _storage(cell: Cell, prices: Prices) -> tuple[float, float]:
    """The seconds that reading waits, and that the sync at the end does."""
    size, on_card = cell.size or 0, cell.folder != "tmpfs"
    reading = size * prices[timing.CARD_READ] if on_card and cell.cache == "cold" else 0
    if cell.storage_rate:
        reading = max(reading, size / cell.storage_rate)
    if not on_card or cell.output or cell.op in ("digest", "read"):
        return reading, 0
    return reading, size * prices[timing.CARD_WRITE] + prices[timing.CARD_SYNC]


def _file(priced: Priced) -> Outcome:
    cell, cipher = priced.cell, priced.of(counted.CIPHER)
    assert cell.size and cell.chunk
    opening, reading, moving = (
        priced.of(role).time for role in (counted.OPENING, counted.READING, counted.COPYING)
    )
    read_wait, sync_wait = _storage(cell, priced.prices)
    chunks = math.ceil(cell.size / cell.chunk)
    workers = min(cell.workers or 1, priced.cpus, chunks)
    cipher_time, cpu = cipher.time / workers, opening + moving + cipher.cpu
    flowing, io = read_wait + moving + cipher_time, moving
    if cell.mode == "overlapped":
        # The reader, the workers and the writer are threads, which share the CPUs.
        io = max(reading, moving - reading)
        slowest = max(reading + read_wait, io, cipher_time, (cpu - opening) / priced.cpus)
        flowing = slowest + max(0, flowing - slowest) / chunks
    time = opening + flowing + sync_wait
    metrics = _rates(cell, time, cpu)
    if cell.algorithm:
        metrics |= {"cipher_time": cipher_time, "cipher_throughput": cell.size / cipher_time / 1e6}
    own = {stage: seconds / workers for stage, seconds in cipher.stages.items()}
    own |= {stages.FILE_IO: opening + io}
    return Outcome(metrics, own | {stages.STORAGE: read_wait + sync_wait}, time)


def _handshakes(priced: Priced) -> Outcome:
    """The asymptotic bounds of a closed queueing network (Denning and Buzen, 1978)."""
    client, server = priced.of(counted.CLIENT), priced.of(counted.SERVER)
    both, clients = timing.total([(1, client), (1, server)]), priced.cell.clients or 1
    each = max(both.time / clients, both.cpu / priced.cpus, both.hardware)
    metrics = {
        "connection_rate": 1 / each,
        "connect_time": 1e6 * clients * each,
        "cpu": 100 * both.cpu / each,
        "server_cpu": 100 * server.cpu / each,
        "client_cpu": 100 * client.cpu / each,
    }
    if both.hardware:
        metrics["exponentiation_time"] = both.hardware
    threads = min(clients, priced.cpus)
    own = {
        stage: seconds if stage in (stages.CORE, stages.BUS) else seconds / threads
        for stage, seconds in both.stages.items()
    }
    return Outcome(metrics, own, each)


def _wire(priced: Priced, length: float) -> float:
    rate = priced.cell.link_rate
    return length * (8 / rate if rate else priced.prices[timing.LINK_RATE])


def _tunnel_file(priced: Priced) -> Outcome:
    """The peer takes no time, and this end does one packet's work after another's."""
    cell, own = priced.cell, priced.of(counted.STACK, counted.PACKETS, counted.CIPHER)
    wire = _wire(priced, (cell.size or 0) / SEGMENT_BYTES * FRAME_BYTES)
    time = max(own.time, wire)
    return Outcome(_rates(cell, time, own.cpu), {**own.stages, stages.LINK: wire}, time)


def _pings(priced: Priced) -> Outcome:
    own = priced.of(counted.STACK, counted.PACKETS, counted.CIPHER)
    wire = 2 * _wire(priced, (priced.cell.size or 0) + PING_FRAME_BYTES)
    # The fragments of a long ping are worked on while the next are on the wire.
    time = max(own.time, wire)
    return Outcome({"latency": 1e6 * time}, {**own.stages, stages.LINK: wire}, time)


# A workload names one of these as its `forecast`.
FORMULAS: dict[str, Callable[[Priced], Outcome]] = {
    "requests": _requests,
    "one request": _one_request,
    "packets": _packets,
    "file": _file,
    "handshakes": _handshakes,
    "tunnel file": _tunnel_file,
    "pings": _pings,
}
