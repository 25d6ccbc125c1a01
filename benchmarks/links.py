"""A shaped link's figures beside iperf3's and ping's: the table of docs/background/speed.md."""

import json
import re
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import fmean

from offloadbench import stats
from offloadbench.build.agent import Toolchain, ensure_agent
from offloadbench.kinds.algorithms.reference import generated, sha256
from offloadbench.kinds.workloads.tunnelled import PINGS
from offloadbench.lab import locks
from offloadbench.lab.agent import Agent
from offloadbench.lab.shell import LocalShell
from offloadbench.measure.tunnels.end import End
from offloadbench.measure.tunnels.job import PATIENCE
from offloadbench.measure.tunnels.link import NAMESPACE_ADDRESSES, Link, between_namespaces
from offloadbench.measure.tunnels.traffic import Timing, send_file, time_round_trips
from offloadbench.measure.tunnels.tunnel import Offload, Tunnel
from offloadbench.spec.cell import DEFAULT_COMPILER
from offloadbench.spec.tunnels import NONE

ROUNDS = 6
BITS_PER_SECOND = 100_000_000
FILE_BYTES = 16 * 2**20
PAYLOADS = (56, 1000, 8000, 16000)
TOLERANCE = 0.05
ONCE = Timing(sample_ns=1)
# Takes our figure and the other tool's.
Pair = Callable[[Tunnel], tuple[float, float]]


def iperf3(link: Link) -> float:
    """In MB/s, as received. Its first second is left out, as our warm-up is."""
    link.peer.start("iperf3", f"exec iperf3 --server --one-off --forceflush -B {link.peer.address}")
    link.peer.await_text("iperf3", "listening", PATIENCE)
    said = link.machine.run(f"iperf3 --client {link.peer.address} --omit 1 --time 2 --json")
    link.peer.finish("iperf3")
    return float(json.loads(said)["end"]["sum_received"]["bits_per_second"] / 8e6)


def throughputs(tunnel: Tunnel) -> tuple[float, float]:
    sample = send_file(tunnel, FILE_BYTES, True, sha256(generated(FILE_BYTES)), ONCE)
    return sample["bytes"] / sample["seconds"] / 1e6, iperf3(tunnel.link)


def mean_round_trips(size: int, tunnel: Tunnel) -> tuple[float, float]:
    """In microseconds. The summary is of the same pings, and ping keeps it in whole ones."""
    sample = time_round_trips(tunnel, size, PINGS, ONCE)
    (average,) = re.findall(r"= [\d.]+/([\d.]+)/", tunnel.link.machine.run("tail -n 1 pings"))
    return 1e6 * fmean(sample["round_trips"]), 1e3 * float(average)


def compare(tunnel: Tunnel, what: str, pair: Pair, resolution: float = 0) -> bool:
    pairs = [pair(tunnel) for _ in range(ROUNDS)]
    ours, theirs = (stats.estimate(list(side)).median for side in zip(*pairs, strict=True))
    ratio = stats.estimate([a / b for a, b in pairs])
    spread = f"{ratio.median:.3f} ({ratio.low:.3f}–{ratio.high:.3f})"
    print(f"| {what} | {ours:.4g} | {theirs:.4g} | {spread} |", flush=True)
    return abs(ratio.median - 1) <= max(TOLERANCE, resolution / theirs)


def main() -> int:
    shell = LocalShell()
    agent = Agent(shell, str(ensure_agent(Toolchain(DEFAULT_COMPILER, sysroot=Path("/")))))
    with tempfile.TemporaryDirectory() as folder, locks.timing(locks.controller()):
        machine, peer = (
            End(address, agent, shell, f"{folder}/{address}", address, life=900)
            for address in NAMESPACE_ADDRESSES
        )
        with between_namespaces(machine, peer, BITS_PER_SECOND) as link:
            tunnel = Tunnel(link, NONE, Offload(), PATIENCE)
            print("| Figure | Ours | The tool's | Ratio (95% interval) |\n|---|---|---|---|")
            agreed = [compare(tunnel, "MB/s, against iperf3", throughputs)]
            for size in PAYLOADS:
                what = f"Mean µs for {size:,} bytes, against ping's summary"
                agreed.append(compare(tunnel, what, partial(mean_round_trips, size), resolution=1))
    return int(not all(agreed))


if __name__ == "__main__":
    sys.exit(main())
