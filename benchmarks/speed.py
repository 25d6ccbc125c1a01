"""Sets the harness beside OpenSSL's own tools, and prints the table of docs/background/speed.md."""

import os
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from offloadbench import stats
from offloadbench.build.agent import Toolchain, ensure_agent
from offloadbench.kinds.algorithms.reference import Keyed
from offloadbench.kinds.workloads import workload_of
from offloadbench.lab import locks
from offloadbench.lab.agent import Agent
from offloadbench.lab.shell import LocalShell, Reply
from offloadbench.measure.inputs import prepare_job
from offloadbench.measure.rounds import main_value
from offloadbench.spec.cell import DEFAULT_COMPILER, OPENSSL, Cell
from offloadbench.spec.units import format_size
from offloadbench.study.matrix import DEFAULTS

ROUNDS = 21
COMMAND_RUNS = 5
ONE_CELL = "matrix: {workload: sink, algorithm: aes-256-ctr, size: 16 KiB}\n"
KIB, MIB = 2**10, 2**20
# What is measured, its target, and the result.
Row = tuple[str, str, str]
# Takes one sample, in MB/s.
Sampler = Callable[[], float]


class WatchedShell(LocalShell):
    """Notes the most anonymous memory that a command holds."""

    peak_bytes = 0

    def run(self, script: str, seconds: float, stdin: Path | bytes | None = None) -> Reply:
        with subprocess.Popen(["sh", "-c", script], stdout=subprocess.PIPE, text=True) as process:
            while process.poll() is None:
                status = Path(f"/proc/{process.pid}/status").read_text()
                if found := re.search(r"RssAnon:\s+(\d+) kB", status):
                    self.peak_bytes = max(self.peak_bytes, KIB * int(found[1]))
                time.sleep(0.002)
            return Reply(process.returncode, process.communicate()[0])


def ours(cell: Cell, agent: Agent, scratch: str) -> Sampler:
    """The samples that a study would take, with their output checked."""
    job = workload_of(cell).job(cell, is_timed=True)
    options = {**prepare_job(job, agent, scratch), "engine": OPENSSL}

    def take() -> float:
        sample = agent.call(cell.workload, options)
        job.check(sample)
        return main_value(cell, sample)

    return take


def openssl_speed(algorithm: str, size: int) -> Sampler:
    def take() -> float:
        command = ["openssl", "speed", "-mr", "-elapsed", "-seconds", "1", "-bytes", str(size)]
        done = subprocess.run([*command, "-evp", algorithm], capture_output=True, check=True)
        return float(done.stdout.rpartition(b":")[2]) / 1e6

    return take


def openssl_enc(algorithm: str, source: Path) -> Sampler:
    keyed, out = Keyed.named(algorithm), source.with_name("peer")
    command = ["openssl", "enc", f"-{algorithm}", "-K", keyed.key.hex(), "-iv", keyed.iv.hex()]
    command += ["-bufsize", str(256 * KIB), "-out", str(out), "-in"]

    def take() -> float:
        # The agent's clock leaves the start of its process out, so the peer's does too.
        start_up = seconds_of([*command, os.devnull])
        seconds = seconds_of([*command, str(source)]) - start_up
        out.unlink()
        return source.stat().st_size / seconds / 1e6

    return take


def seconds_of(command: list[str], folder: str | None = None) -> float:
    start = time.perf_counter()
    subprocess.run(command, cwd=folder, capture_output=True, check=True)
    return time.perf_counter() - start


def ratio(mine: Sampler, peer: Sampler) -> str:
    rates: dict[Sampler, list[float]] = {mine: [], peer: []}
    chance = random.Random(1)
    for _ in range(ROUNDS):
        for take in chance.sample(list(rates), 2):
            rates[take].append(take())
    found = stats.estimate([a / b for a, b in zip(rates[mine], rates[peer], strict=True)])
    both = " against ".join(f"{stats.estimate(each).median:,.0f}" for each in rates.values())
    return f"{found.median:.3f}× [{found.low:.3f}–{found.high:.3f}]; {both} MB/s"


def file_cell(algorithm: str, size: int) -> Cell:
    shape = {axis: DEFAULTS[axis] for axis in ("op", "cache", "mode", "workers", "chunk")}
    return Cell("file", OPENSSL, algorithm=algorithm, size=size, **shape)


def agent_rows(scratch: str) -> Iterator[Row]:
    binary = ensure_agent(Toolchain(DEFAULT_COMPILER, sysroot=Path("/")))
    agent = Agent(LocalShell(), str(binary))
    for algorithm in ("aes-256-ctr", "aes-128-cbc", "chacha20", "sha256"):
        op = "digest" if algorithm == "sha256" else "encrypt"
        mine = ours(Cell("sink", OPENSSL, None, algorithm, op, 16 * KIB), agent, scratch)
        peer = openssl_speed(algorithm, 16 * KIB)
        yield f"`sink`, {algorithm}, 16 KiB, over `openssl speed`", "≥ 0.97×", ratio(mine, peer)
    for algorithm in ("aes-256-ctr", "aes-128-cbc"):
        mine = ours(file_cell(algorithm, 256 * MIB), agent, scratch)
        peer = openssl_enc(algorithm, Path(scratch, "plain"))
        yield f"`file`, {algorithm}, 256 MiB, over `openssl enc`", "≥ 1×", ratio(mine, peer)
    for size in (256 * MIB, 1024 * MIB):
        for mode, depth in (("blocking", None), ("overlapped", 4)):
            shell = WatchedShell()
            cell = replace(file_cell("aes-256-ctr", size), mode=mode, depth=depth)
            ours(cell, replace(agent, shell=shell), scratch)()
            what = f"Anonymous memory of `file`, {mode}, {format_size(size)}"
            yield what, "< 64 MiB", f"{shell.peak_bytes / MIB:.1f} MiB"


def command_rows(folder: str) -> Iterator[Row]:
    program = str(Path(sys.executable).with_name("offloadbench"))

    def timed(*words: str, runs: int = COMMAND_RUNS) -> str:
        """`{}` in a word is the number of the run."""
        commands = ([program, *(word.format(n) for word in words)] for n in range(runs))
        taken = [seconds_of(command, folder) for command in commands]
        spread = f" [{min(taken):.2f}–{max(taken):.2f}]" if runs > 1 else ""
        return f"{statistics.median(taken):.2f} s{spread}"

    yield "`offloadbench --help`", "≤ 0.5 s", timed("--help")
    yield "`offloadbench list`", "≤ 0.5 s", timed("list")
    Path(folder, "default.yaml").write_text(ONE_CELL)
    Path(folder, "six.yaml").write_text(f"{ONE_CELL}budget: 0\n")
    timed("run", "six.yaml", "--run", "builds", runs=1)
    for what, study in (("six samples", "six.yaml"), ("the default budget", "default.yaml")):
        seconds = timed("run", study, "--run", f"{study}-{{}}")
        yield f"One cell of software with {what}, from command to report", "≤ 8 s", seconds
    timed("run", "quick", "--run", "builds", runs=1)
    yield "`quick`, once built", "≤ 180 s", timed("run", "quick", runs=1)
    yield "`quick` again, with nothing to do", "≤ 2 s", timed("run", "quick")


def rows(parts: list[str]) -> Iterator[Row]:
    yield from [("What", "Target", "Measured"), ("---", "---", "---")]
    if "agent" in parts:
        with (
            tempfile.TemporaryDirectory(dir="/dev/shm") as scratch,
            locks.timing(locks.controller()),
        ):
            yield from agent_rows(scratch)
    if "commands" in parts:
        with tempfile.TemporaryDirectory() as folder:
            yield from command_rows(folder)


if __name__ == "__main__":
    for row in rows(sys.argv[1:] or ["agent", "commands"]):
        print(f"| {' | '.join(row)} |", flush=True)
