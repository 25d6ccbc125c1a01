"""`snakemake --profile nightly`, as a lab's timer starts it."""

import json
import shutil
import subprocess
import time
from pathlib import Path
from xml.etree import ElementTree

import pytest

import offloadbench
from offloadbench import paths
from support.running import BIN, CTR, command, link_checkout, write_lab, write_study
from support.sshd import free_port

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("folder")]
NIGHT = ("--profile", "nightly", "--config", "study=study.yaml")
HERE = {"target": "local"}
TELL = "cat >> told"


def night(status=None):
    """Returns the night's name."""
    done = command("snakemake", *NIGHT)
    assert done.returncode in ((0, 1) if status is None else (status,)), done.stderr
    assert "Traceback" not in done.stderr
    return Path("results/latest").resolve().name


def told():
    file = Path("told")
    file.touch()
    text = file.read_text()
    file.unlink()
    return text


def git(*arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    return subprocess.check_output(["git", *identity, *arguments], text=True).strip()


def commit(file, old, new):
    """Returns the range of the one commit."""
    text, before = Path(file).read_text(), git("rev-parse", "HEAD")
    assert text.count(old) == 1
    Path(file).write_text(text.replace(old, new))
    git("commit", "--all", "--message", "A change")
    return f"{before[:12]}..{git('rev-parse', 'HEAD')[:12]}"


@pytest.fixture
def own_checkout(folder, monkeypatch):
    for name in ("workflow", "drivers", "hdl", "targets"):
        shutil.copytree(paths.ROOT / name, name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("Snakefile", "nightly", "profiles"):
        shutil.copy(paths.ROOT / name, name, follow_symlinks=False)
    git("init", "--quiet")
    git("add", ".")
    git("commit", "--message", "The start")
    monkeypatch.setenv("PYTHONPATH", str(folder / "workflow"))


def test_one_more_cycle_and_a_slower_agent_are_each_blamed_on_their_run(own_checkout):
    write_study(CTR, {**CTR, "engine": "sha1-dma", "algorithm": "sha1", "size": 256})
    # Other tests share the machine, and only a change far beyond their noise may count.
    write_lab(here=HERE, nightly={"notify": TELL, "least_change": "90%"})
    night(status=0)
    assert told() == ""

    core = commit("hdl/cores/sha/sha_frame.sv", "if (last_q[0]) word", "if (last_q[1]) word")
    slower_core = night(status=1)
    assert f"from {slower_core}.** Commits {core}. Also changed: hardware design" in told()
    night(status=1)
    assert command("offloadbench", "accept", slower_core, "--reason", "for timing").returncode == 0
    night(status=0)
    night(status=0)
    assert told() == ""

    start = "    if (evp->cipher)\n        ok = EVP_CipherUpdate(evp->cipher, out"
    spin = "    for (volatile int turn = 0; turn < 10000000; turn++) {}\n"
    agent = commit("drivers/agent/engines/openssl.c", start, spin + start)
    slower_agent = night(status=0)
    for _ in range(2):
        last = night()
    assert told().count(f"from {slower_agent}.** Commits {agent}. Also changed: agent") == 1
    assert list(Path("results").glob("*-confirm/summary.csv"))
    assert ElementTree.parse(f"reports/{last}/junit.xml").getroot()[0].get("failures") == "1"

    done = command("offloadbench", "regress", "--json")
    entries = [entry for entry in json.loads(done.stdout) if entry["verdict"] == "regression"]
    assert {(e["run"], e["evidence"], e["stands"]) for e in entries} == {
        (slower_core, "simulated", False),
        (slower_agent, "measured", True),
    }
    assert done.returncode == 1


def test_dead_boards_do_not_stop_the_others_and_undelivered_news_is_repeated(server):
    link_checkout()
    write_study(CTR)
    # It answers the probe, and dies as the agent is sent.
    server.log_in_with("case $command in *umask*) kill $PPID ;; esac")
    off = {"target": "x86", "ssh": f"127.0.0.1:{free_port()}"}
    write_lab(off=off, dying=server.entry, here=HERE, nightly={"notify": "false"})
    first = night(status=1)
    assert list(offloadbench.load(first).query("status == 'ok'").machine.unique()) == ["here"]
    assert set(json.loads(Path("results/latest/night.json").read_text())["problems"]) == {
        "off",
        "dying",
    }

    write_lab(off=off, dying=server.entry, here=HERE, nightly={"notify": TELL})
    assert night(status=1) == f"{first}.2"
    assert told().count(f"1 cell failed from {first}.**") == 2


def test_a_night_keeps_to_its_time_and_its_order_and_overlaps_no_other(sample_seconds):
    sample_seconds(0.05)
    link_checkout()
    sizes = [16 * n for n in range(200, 0, -1)]
    write_study({**CTR, "workload": "latency"}, {**CTR, "size": sizes})
    write_lab(here=HERE, nightly={"time": "12 s"})
    with subprocess.Popen([BIN / "snakemake", *NIGHT]) as first:
        while not list(Path("results").glob("*/night.json")):
            assert first.poll() is None
            time.sleep(0.05)
        second = command("snakemake", *NIGHT)
    assert (first.returncode, second.returncode) == (0, 2)
    assert "Another night is still running" in second.stderr

    main = offloadbench.load("latest").query("metric in ('latency', 'throughput')")
    reached = list(main.status == "ok")
    assert reached == sorted(reached, reverse=True)
    assert not reached[-1]
    assert "The run ended before" in Path("reports/latest/summary.md").read_text()
