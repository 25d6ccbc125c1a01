"""A bad night, behind a real sshd."""

import json
import os
import random
import shlex
import signal
import subprocess
import sys
import threading
import time
from contextlib import closing, suppress
from pathlib import Path

import pytest

import offloadbench
from offloadbench.lab import lease, locks
from offloadbench.lab.lease import LeasedShell
from offloadbench.lab.shell import Unreachable, connect
from offloadbench.measure.sites import machine as machine_site
from offloadbench.spec.lab import load_lab
from support.running import (
    BIN,
    CTR,
    command,
    faulty,
    link_checkout,
    measure,
    row,
    rows,
    sample_files,
    write_lab,
    write_study,
)
from support.sshd import free_port

pytestmark = pytest.mark.slow

STUDY = ("--config", "study=study.yaml", "lab=lab.yaml")
HANG_UP = "kill -9 $PPID; exit"


@pytest.fixture
def board(server, monkeypatch):
    monkeypatch.setattr(machine_site, "RECONNECT_SECONDS", 0.1)
    server.pose_as_another_host()
    server.replace("dmesg", "echo the kernel said this")
    return server


def in_third_sample(board, action):
    """While the file `off` exists, the machine hangs up on every command."""
    board.log_in_with(
        f"cd {board.folder}; [ ! -e off ] || {{ {HANG_UP}; }}\n"
        "case $command in *' sink '*) echo >> count\n"
        f"[ $(wc -l < count) != 3 ] || {{ {action}; }} ;; esac"
    )


def assert_whole(summary):
    assert row(summary, metric="throughput", status="ok")["n"] == len(sample_files()) == 6


def test_a_stalled_link_is_noticed_and_the_cell_goes_on_without_a_power_cycle(board, monkeypatch):
    monkeypatch.setattr("offloadbench.measure.batch.Task.deadline", 1)
    monkeypatch.setattr("offloadbench.lab.agent.GRACE_SECONDS", 1)
    in_third_sample(board, "exec sleep 5")
    write_lab(box=board.entry | {"power_cycle": "touch cycled"})
    assert_whole(measure(CTR))
    assert not Path("cycled").exists()


def test_a_board_that_hangs_is_power_cycled_and_its_console_is_kept(board):
    in_third_sample(board, f"echo Kernel panic > serial; touch off; {HANG_UP}")
    (board.folder / "serial").touch()
    console = f"echo $$ > reader; exec tail -s 0.01 -f {board.folder}/serial"
    write_lab(box=board.entry | {"power_cycle": f"rm {board.folder}/off", "console": console})
    assert_whole(measure(CTR))
    (log,) = Path("results").glob("study/samples/*/*/console.log")
    assert log.read_text() == "Kernel panic\n"
    time.sleep(0.2)
    assert not is_running(int(Path("reader").read_text()))


def test_a_serial_device_is_read_as_a_console(board):
    near, far = os.openpty()
    in_third_sample(board, "echo agent: it broke; exit 1")
    write_lab(box=board.entry | {"console": os.ttyname(far)})
    os.write(near, b"U-Boot\n")
    assert row(measure(CTR), status="failed")["reason"] == "it broke"
    logs = {log.name: log.read_text() for log in Path("results").glob("study/samples/*/*/*.log")}
    assert logs == {"console.log": "U-Boot\n", "kernel.log": "the kernel said this\n"}


def test_a_board_that_reboots_by_itself_is_waited_for(board):
    in_third_sample(board, f"touch off; (sleep 1; rm off) >/dev/null 2>&1 & {HANG_UP}")
    write_lab(box=board.entry)
    assert_whole(measure(CTR))


def test_a_cell_that_always_brings_the_board_down_fails_alone(board):
    board.log_in_with(f"case $command in *' size=64 '*) {HANG_UP} ;; esac")
    write_lab(box=board.entry | {"power_cycle": "echo >> cycles"})
    summary = rows(measure(CTR | {"size": [64, 128]}), metric="throughput")
    assert list(summary.status) == ["failed", "ok"]
    assert "lost 3 times" in summary.reason.iloc[0]
    assert Path("cycles").read_text() == "\n\n"


def test_the_controller_is_never_power_cycled(server, monkeypatch):
    monkeypatch.setattr(machine_site, "RECONNECT_SECONDS", 0.1)
    in_third_sample(server, f"touch off; {HANG_UP}")
    write_lab(box=server.entry | {"power_cycle": "touch cycled", "boot_time": "1 s"})
    with pytest.raises(Unreachable):
        measure(CTR)
    assert not Path("cycled").exists()


def test_a_machine_that_stays_dead_leaves_a_gap_that_the_next_run_fills(board):
    link_checkout()
    in_third_sample(board, f"touch off; {HANG_UP}")
    write_lab(
        box=board.entry | {"boot_time": "1 s", "power_cycle": "true"}, here={"target": "local"}
    )
    write_study(CTR | {"size": [16, 64]})
    assert command("snakemake", *STUDY).returncode == 1
    assert set(rows(offloadbench.load("study"), machine="here").status) == {"ok"}
    assert "Run it again to resume" in Path("reports/study/index.html").read_text()
    before = sample_files()
    (board.folder / "off").unlink()
    assert command("snakemake", *STUDY).returncode == 0
    assert before.items() <= sample_files().items()
    assert len(sample_files()) == 24


def is_running(pid):
    with suppress(OSError):
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    return False


def agents_of(board):
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if (process / "exe").readlink().is_relative_to(board.folder):
                found.append(process.name)
    return found


def test_twenty_kills_lose_no_sample_and_need_no_unlocking(board):
    link_checkout()
    write_lab(box=board.entry)
    write_study(CTR | {"size": list(range(16, 97, 16))})
    chance, kept = random.Random(1), {}
    for kill in range(20):
        with subprocess.Popen([BIN / "snakemake", *STUDY], start_new_session=True) as workflow:
            # Half of the kills fall among the samples, however slow this machine is to start.
            while kill % 2 and sample_files() == kept and workflow.poll() is None:
                time.sleep(0.02)
            time.sleep(chance.uniform(0, 0.3 if kill % 2 else 2))
            if workflow.poll() is None:
                (os.kill if kill % 4 < 2 else os.killpg)(workflow.pid, signal.SIGKILL)
        deadline = time.monotonic() + 10
        while agents_of(board) or has_members(workflow.pid):
            assert time.monotonic() < deadline
            time.sleep(0.05)
        assert kept.items() <= sample_files().items()
        kept = sample_files()
    done = command("snakemake", *STUDY)
    assert done.returncode == 0, done.stderr
    assert "waiting for" not in done.stderr
    assert kept.items() <= sample_files().items()
    assert list(rows(offloadbench.load("study"), metric="throughput").n) == [6] * 6
    assert len(set(sample_files().values())) == len(sample_files()) == 36


def has_members(group):
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if os.getpgid(int(process.name)) == group and is_running(process.name):
                return True
    return False


def leased(name):
    """Under another name, the lock on the controller is another's, as on a second controller."""
    return LeasedShell(
        connect(load_lab(Path("lab.yaml"))["box"]), locks.host_id(f"{name}{Path.cwd()}"), "box"
    )


@pytest.mark.parametrize("second", ["here", "elsewhere"])
def test_a_second_controller_waits_and_says_for_whom(board, monkeypatch, capsys, second):
    monkeypatch.setattr(lease, "POLL_SECONDS", 0.1)
    write_lab(box=board.entry)
    with closing(leased("here")):
        waiting = threading.Thread(target=lambda: leased(second).close())
        waiting.start()
        while not (said := capsys.readouterr().err):
            assert waiting.is_alive()
            time.sleep(0.05)
        assert said.startswith("box: waiting for")
        assert f"@{os.uname().nodename} (process {os.getpid()})" in said
        waiting.join(0.5)
        assert waiting.is_alive()
    waiting.join(30)
    assert not waiting.is_alive()


def test_a_silent_holders_lease_runs_out_and_it_learns_so(board, monkeypatch):
    monkeypatch.setattr(lease, "POLL_SECONDS", 0.1)
    monkeypatch.setattr(lease, "SPARE_SECONDS", 1)
    write_lab(box=board.entry)
    with closing(leased("silent")) as first:
        start = time.monotonic()
        first.run("true", 2)
        with closing(leased("next")):
            assert time.monotonic() - start > 2
            with pytest.raises(Unreachable, match="another controller took it"):
                first.run("true", 5)


def test_a_full_tmpfs_does_not_lock_everyone_out(folder):
    leasing = (
        "from offloadbench.lab import lease, shell; "
        f"held = lease.LeasedShell(shell.LocalShell(), {locks.host_id(str(folder))!r}, 'box'); "
        "print(held.run('echo in', 600).output)"
    )
    script = 'mount -t tmpfs -o size=4k full /dev/shm && ! cat /dev/zero > /dev/shm/a && "$@"'
    words = ["unshare", "-rm", "sh", "-c", script, "sh", sys.executable, "-c", leasing]
    assert subprocess.check_output(words, text=True).strip() == "in"


def test_a_full_disk_on_the_machine_fails_the_cell_and_keeps_the_rest(board):
    write_lab(box=board.entry)
    full = faulty("FULL_DISK", "pwrite64")
    summary = measure(CTR | {"workload": ["sink", "file"], "compiler": full})
    assert "No space left on device" in row(summary, status="failed")["reason"]
    assert row(summary, workload="sink", metric="throughput")["status"] == "ok"


def test_a_full_disk_on_the_controller_is_named_and_the_results_still_open(folder):
    write_study(CTR | {"size": [16, 64, 256]})
    tool = shlex.quote(str(BIN / "offloadbench"))
    script = (
        f"mkdir results; mount -t tmpfs -o size=60k full results; {tool} run study.yaml; "
        "echo status $?; cp -r results/study kept"
    )
    done = subprocess.run(["unshare", "-rm", "sh", "-c", script], capture_output=True, text=True)
    assert "status 0" not in done.stdout
    assert "No space left on device. Fix that" in done.stderr
    assert "Traceback" not in done.stderr
    assert command("offloadbench", "report", "kept").returncode == 0
    assert row(offloadbench.load("kept"), size_bytes=16, metric="throughput")["n"] == 6


CPUFREQ = "sys/devices/system/cpu/cpu{}/cpufreq"


@pytest.fixture
def governors(board, folder):
    """The machine's /sys/devices is a folder of ours."""
    files = [folder / CPUFREQ.format(cpu) / "scaling_governor" for cpu in (0, 1)]
    for file, governor in zip(files, ["ondemand", "powersave"], strict=True):
        file.parent.mkdir(parents=True)
        file.write_text(f"{governor}\n")
        file.with_name("scaling_available_governors").write_text("ondemand performance\n")
    board.log_in_with(
        f"command=$(printf %s \"$command\" | sed 's|/sys/devices|{folder}&|g')\n"
        f"case $command in *' sink '*) cat {files[0]} {files[1]} >> {folder}/seen ;; esac"
    )
    write_lab(box=board.entry)
    return lambda: [file.read_text().strip() for file in files]


def test_the_governor_is_set_while_timing_and_then_restored(governors):
    measure(CTR)
    assert set(Path("seen").read_text().split()) == {"performance"}
    assert governors() == ["ondemand", "powersave"]
    manifest = json.loads(Path("results/study/manifest.json").read_text())
    assert manifest["machines"]["box"]["governor"] == "performance"


@pytest.mark.parametrize("contact", ["run", "doctor"])
def test_after_a_crash_the_next_contact_restores_it(governors, contact):
    write_study(CTR)
    dying = (
        "import os; from support.running import CTR, measure; "
        "from offloadbench.measure import rounds; "
        "rounds.write_sample = lambda *_: os._exit(9); measure(CTR)"
    )
    tests = {"PYTHONPATH": str(Path(__file__).parents[1])}
    assert subprocess.run([sys.executable, "-c", dying], env=os.environ | tests).returncode == 9
    assert governors() == ["performance"] * 2
    if contact == "run":
        measure(CTR)
    else:
        assert "set to performance while timing" in command("offloadbench", "doctor").stdout
    assert governors() == ["ondemand", "powersave"]


def test_samples_are_pinned_and_say_where_conditions_moved(folder, monkeypatch):
    monkeypatch.setenv("SPY", str(folder / "readings"))
    summary = measure(
        CTR | {"compiler": faulty("WARMS_UP", "fopen64")},
        CTR | {"workload": "file", "mode": "overlapped"},
    )
    assert row(summary, workload="sink", metric="temperature")["median"] == pytest.approx(
        52.5, abs=1
    )
    note = row(summary, workload="sink", metric="throughput")["note"]
    assert "the temperature moved between 40 and 65 degC" in note
    assert "the CPU's frequency moved between 400 and 650 MHz" in note
    pinned = {
        ("sink" in str(file), "pinned_to" in json.loads(text))
        for file, text in sample_files().items()
    }
    assert pinned == {(True, True), (False, False)}


@pytest.mark.usefixtures("folder")
def test_doctor_passes_this_machine_and_names_one_that_is_off():
    assert command("offloadbench", "doctor").returncode == 0
    write_lab(
        off={"target": "zedboard", "ssh": f"127.0.0.1:{free_port()}"}, here={"target": "local"}
    )
    done = command("offloadbench", "doctor", env=os.environ | {"COLUMNS": "200"})
    assert done.returncode == 1
    assert "Check that the machine is on" in done.stdout
    assert "here (local)" in done.stdout
    assert command("offloadbench", "doctor", "here").returncode == 0
    assert command("offloadbench", "doctor", "there").returncode == 2
