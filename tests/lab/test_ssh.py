"""Machines behind a real sshd."""

import getpass
import os
import shutil
from contextlib import closing
from pathlib import Path

import pytest

from offloadbench import paths
from offloadbench.errors import BadInput
from offloadbench.lab.shell import Unreachable, connect
from offloadbench.spec.lab import load_lab
from support.running import CTR, measure, plan, row, write_lab, write_study
from support.sshd import NATIVE_TARGET, free_port, new_key, sshd

pytestmark = pytest.mark.slow

EVERY_WORKLOAD = (
    {**CTR, "workload": ["sink", "latency", "file"], "engine": ["openssl", "openssl-noisa"]},
    {"workload": "connection-rate", "algorithm": "ecdhe-ecdsa-p256"},
)


@pytest.fixture(autouse=True)
def home(folder, monkeypatch):
    """The user's own SSH configuration and keys stay out of it."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(paths.cache().parent))
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.delenv("SSH_AUTH_SOCK", raising=False)
    (folder / ".ssh").mkdir()
    (folder / ".ssh/config").touch()


def reach(entry):
    write_lab(box=entry)
    return closing(connect(load_lab(Path("lab.yaml"))["box"]))


def refusal(entry):
    write_lab(box=entry)
    write_study(CTR)
    with pytest.raises(BadInput, match=r"^lab\.yaml, machine box: ") as raised:
        plan()
    return str(raised.value)


def test_a_machine_with_only_busybox_runs_every_workload(server, folder):
    server.log_in_with("echo 'Welcome {\"to\": 1}'; echo noise >&2")
    (folder / "data").write_bytes(bytes(range(256)) * 1000)
    write_lab(box=server.entry)
    own_file = {"workload": "file", "algorithm": "aes-128-gcm", "op": "decrypt", "input": "data"}
    summary = measure(*EVERY_WORKLOAD, own_file)
    assert (set(summary.machine), set(summary.status)) == ({"box"}, {"ok"})
    assert summary.cell.nunique() == 8
    assert [file.name[:6] for file in server.deployed] == ["agent-"]


def test_an_arm_board_gets_the_arm_build(server):
    """qemu-user stands in for the board's CPU."""
    server.replace("uname", '[ "$1" = -m ] && echo armv7l || exec busybox uname "$@"')
    emulated = f"s|; exec /|; exec {shutil.which('qemu-arm')} /|"
    server.log_in_with(f"command=$(printf %s \"$command\" | sed '{emulated}')")
    write_lab(box=server.entry | {"target": "zedboard"})
    summary = measure(
        {**CTR, "engine": ["openssl", "openssl-noisa", "aes-pipelined"]},
        {**CTR, "workload": "file", "mode": "overlapped", "workers": 2, "chunk": "4 KiB"},
    )
    assert (set(summary.target), set(summary[summary.fabric != "real"].status)) == (
        {"zedboard"},
        {"ok"},
    )
    assert row(summary, fabric="simulated", metric="throughput")["evidence"] == "simulated"
    assert "bitstreams" in row(summary, fabric="real", status="skipped")["reason"]


def test_only_what_changed_is_uploaded(server):
    write_lab(box=server.entry)
    measure(CTR)
    (agent,) = server.deployed
    whole, uploaded = agent.read_bytes(), agent.stat().st_ino
    measure({**CTR, "size": 16})
    assert agent.stat().st_ino == uploaded
    with agent.open("ab") as stream:
        stream.write(b"damage")
    assert set(measure({**CTR, "size": 32}).status) == {"ok"}
    assert agent.read_bytes() == whole


def test_an_upload_that_arrives_damaged_is_not_used(server):
    server.replace("cat", 'busybox cat "$@"; [ $# -gt 0 ] || echo damage')
    write_lab(box=server.entry)
    assert "damaged on its way" in row(measure(CTR), status="failed")["reason"]


def test_an_alias_with_an_include_and_a_jump_host(server, folder):
    with sshd(folder / "gate") as gate:
        hosts = {"box": server, "gate": gate}
        (folder / ".ssh/lab").write_text(
            "Host box\n ProxyJump gate\n"
            + "".join(
                f"Host {name}\n HostName 127.0.0.1\n Port {each.port}\n User {getpass.getuser()}\n"
                f" IdentityFile {each.entry['key']}\n"
                f" UserKnownHostsFile {each.entry['known_hosts']}\n"
                for name, each in hosts.items()
            )
        )
        (folder / ".ssh/config").write_text(f"Include {folder}/.ssh/lab\n")
        with reach({"target": NATIVE_TARGET, "ssh": "box"}) as shell:
            assert shell.run("echo $XDG_CACHE_HOME", 60).output == f"{server.folder}/cache\n"
        assert "Accepted publickey" in (gate.folder / "log").read_text()


def test_a_hashed_known_hosts_in_its_usual_place(server, folder):
    known = shutil.copy(server.entry["known_hosts"], folder / ".ssh")
    assert os.spawnlp(os.P_WAIT, "ssh-keygen", "ssh-keygen", "-qHf", known) == 0
    with reach(server.entry | {"known_hosts": None}) as shell:
        assert shell.run("exit 7", 60).status == 7


def test_an_unknown_changed_or_revoked_host_key_is_refused(server, folder):
    known = Path(server.entry["known_hosts"])
    line = known.read_text()
    for content, message in [
        ("", "is not known"),
        (f"{line.split()[0]} {new_key(folder / 'other')}", "has changed"),
        (f"{line}@revoked {line}", "is not known"),
    ]:
        known.write_text(content)
        assert message in refusal(server.entry)
    assert "Accepted" not in (server.folder / "log").read_text()


def test_a_machine_that_will_not_do_is_named(server, folder):
    new_key(folder / "other")
    assert "accepted none of our keys" in refusal(server.entry | {"key": "other"})
    assert "is unreachable" in refusal(server.entry | {"ssh": f"127.0.0.1:{free_port()}"})
    assert "target zedboard is armv7" in refusal(server.entry | {"target": "zedboard"})
    server.replace("sudo", "echo sudo: a password is required; exit 1")
    assert "sudo refuses this account (sudo: a pass" in refusal(server.entry | {"sudo": True})
    server.log_in_with("echo This account is not available; exit 1")
    assert "does not run a POSIX shell" in refusal(server.entry)


@pytest.mark.parametrize(
    "settings", ["HostKeyAlgorithms ssh-rsa", "KexAlgorithms diffie-hellman-group14-sha1"]
)
def test_a_server_with_only_sha1_is_told_the_fix(folder, settings):
    with sshd(folder / "old", settings, key_type="rsa") as old:
        assert "Give it an ECDSA host key" in refusal(old.entry)


def test_a_password_is_named_and_never_written_down(server):
    assert "is not set" in refusal(server.entry | {"password_env": "ABSENT_PASSWORD"})
    write_lab(box=server.entry | {"password_env": "open sesame!"})
    with pytest.raises(BadInput, match="name of an environment variable") as raised:
        plan()
    assert "sesame" not in str(raised.value)


def test_with_a_nearly_full_card_the_agent_lives_in_memory(server, folder):
    server.replace(
        "df", 'case $2 in *cache*) echo mmc 9000 8000 1000 89% / ;; *) busybox df "$@" ;; esac'
    )
    user = f"test-{server.port}"
    home = Path(f"/dev/shm/offloadbench-{user}")
    server.log_in_with(f"export USER={user}")
    write_lab(box=server.entry)
    try:
        assert set(measure(CTR).status) == {"ok"}
        assert (len(list(home.iterdir())), server.deployed) == (1, [])
    finally:
        shutil.rmtree(home)
    with pytest.raises(BadInput, match="box has too little disk space"):
        measure(CTR | {"workload": "file", "size": "1 MiB"})


def test_names_and_paths_stay_text(server, folder):
    odd = folder / 'it\'s "a" $(touch ran) `touch ran` {} ;b'
    odd.mkdir()
    (odd / "in 'put").write_bytes(bytes(999))
    server.log_in_with(f"cd {folder}")
    write_lab(box=server.entry | {"disk": str(odd)})
    file = {"workload": "file", "algorithm": "aes-128-cbc", "op": "decrypt"}
    assert set(measure(file | {"input": str(odd / "in 'put")}).status) == {"ok"}
    assert [each.name for each in odd.iterdir()] == ["in 'put"]
    assert not (folder / "ran").exists()


def test_a_dry_run_plans_for_a_machine_that_is_off(capsys):
    write_lab(box={"target": "zedboard", "ssh": f"127.0.0.1:{free_port()}"})
    write_study(CTR)
    assert list(plan(dry_run=True).batches) == ["box.sink"]
    assert "is unreachable" in capsys.readouterr().err


def test_a_command_that_outlasts_its_time_is_given_up(server):
    with reach(server.entry) as shell, pytest.raises(Unreachable, match="no answer in time"):
        shell.run("busybox sleep 3", 0.2)
