"""It stops when told, says when it waits, and refuses what cannot fit."""

import os
import signal
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from unittest.mock import patch

import psutil
import pytest

import offloadbench
from offloadbench.errors import BadInput
from offloadbench.lab import locks
from offloadbench.lab.probe import _free_memory
from offloadbench.lab.shell import LocalShell
from offloadbench.stopping import SIGNALS
from support.running import BIN, CTR, command, measure, plan, rows, write_lab, write_study
from support.sshd import free_port

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("folder")]
FILE = {**CTR, "workload": "file", "mode": "overlapped", "chunk": "64 MiB", "depth": 32}


@contextmanager
def started(*arguments, **options):
    def heed_signals():
        for each in SIGNALS:
            signal.signal(each, signal.SIG_DFL)

    options |= {"stderr": subprocess.PIPE, "text": True, "preexec_fn": heed_signals}
    words = [BIN / "offloadbench", *arguments]
    with psutil.Popen(words, start_new_session=True, **options) as process:
        try:
            yield process
        finally:
            if process.poll() is None:
                process.kill()


def await_child(process, word):
    while True:
        assert process.poll() is None, process.stderr.read()
        for child in process.children(recursive=True):
            with suppress(psutil.Error):
                if "agent" in child.name() and word in child.cmdline():
                    return child
        time.sleep(0.02)


def survivors(processes):
    _, alive = psutil.wait_procs(processes, timeout=2)
    return [each for each in alive if each.is_running() and each.status() != psutil.STATUS_ZOMBIE]


@pytest.mark.parametrize(
    ("send", "which"), [(os.kill, signal.SIGTERM), (os.killpg, signal.SIGINT)], ids=["kill", "^C"]
)
def test_a_signal_ends_a_run_in_mid_sample_with_one_line(send, which, sample_seconds):
    sample_seconds(60)
    write_study({**CTR, "workload": "file"})
    with started("run", "study.yaml") as run:
        words = await_child(run, "file").cmdline()
        family = run.children(recursive=True)
        send(run.pid, which)
        said = run.communicate(timeout=30)[1]
    assert run.returncode == 130
    assert said.endswith("Stopped. The samples are kept. Repeat the command to resume.\n")
    assert not any(word in said for word in ("Exception", "Error", "Slurm", "snakemake"))
    assert survivors(family) == []
    options = dict(word.split("=", 1) for word in words[2:])
    assert not Path(options["in"]).parent.exists()
    assert "key" not in options


@pytest.mark.parametrize("which", [signal.SIGHUP, signal.SIGKILL])
def test_crypt_shows_no_key_and_leaves_nothing(which):
    task = ["--engine", "openssl", "--algorithm", "aes-256-ctr", "--pass", "env:PATH"]
    with started("crypt", *task, "-", "out", stdin=subprocess.PIPE) as crypt:
        agent = await_child(crypt, "crypt")
        assert not any(word.startswith(("key=", "iv=")) for word in agent.cmdline())
        # It has begun to read, and so has tied its life to ours.
        crypt.stdin.write("x" * 2**20)
        crypt.stdin.flush()
        crypt.send_signal(which)
        assert survivors([agent]) == []
    assert list(Path().iterdir()) == []


def test_a_job_that_cannot_write_says_so_in_plain_words():
    write_study(CTR)
    Path("results/study").mkdir(parents=True)
    Path("results/study/samples").symlink_to("/dev/full")
    done = command("offloadbench", "run", "study.yaml")
    assert done.returncode == 1
    cause, ending = done.stderr.splitlines()[-2:]
    assert cause.startswith("results/study/samples/")
    assert ending.endswith("Repeat the command to resume.")
    assert not any(word in done.stderr for word in ("Exception", "Slurm", "snakemake"))


def test_a_command_says_for_whom_it_waits():
    with locks.timing(locks.controller()), started("regress") as waiting:
        said = waiting.stderr.readline()
    assert said == f"Waiting for process {os.getpid()}: it is timing this machine.\n"


def test_with_keep_going_a_dead_machine_fails_its_own_cells():
    off = {"target": "x86", "ssh": f"127.0.0.1:{free_port()}"}
    write_lab(here={"target": "local"}, off=off)
    write_study(CTR)
    with pytest.raises(BadInput, match="--keep-going"):
        plan()
    done = command("offloadbench", "run", "study.yaml", "--keep-going")
    assert done.returncode == 1
    summary = rows(offloadbench.load("study"), metric="throughput")
    assert dict(zip(summary.machine, summary.status, strict=True)) == {
        "here": "ok",
        "off": "failed",
    }
    assert "machine off: 127.0.0.1" in Path("reports/study/index.html").read_text()


def test_a_short_file_takes_no_more_memory_than_it_fills():
    # Far less than the 2 GiB of 32 chunks.
    limited = "ulimit -v 1000000; "
    run = LocalShell.run
    with patch.object(
        LocalShell, "run", lambda self, script, *a, **k: run(self, limited + script, *a, **k)
    ):
        assert set(measure({**FILE, "size": "1 MiB"}).status) == {"ok"}


def test_memory_is_checked_in_the_plan(monkeypatch):
    assert _free_memory(["MemTotal: 9 kB", "MemAvailable: 4 kB"]) == 4096
    assert _free_memory(["MemTotal: 9 kB", "MemFree: 1 kB"]) == 9216
    monkeypatch.setattr("offloadbench.lab.probe._free_memory", lambda _: 100_000_000)
    write_study({**FILE, "size": "1 MiB"})
    assert plan().batches
    write_study({**FILE, "size": "128 MiB"})
    with pytest.raises(BadInput, match=r"too little memory.* needs 134.2 MB, and 100.0 MB is"):
        plan()
