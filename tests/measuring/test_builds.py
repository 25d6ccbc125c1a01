"""The agent under strict warnings and sanitizers, and built for other machines."""

import subprocess
from pathlib import Path

import pytest

from offloadbench.build.agent import Toolchain, agent_name, emulator, ensure_agent
from offloadbench.build.cache import ensure_built
from offloadbench.build.debian import Archive
from offloadbench.errors import MissingTool, OffloadbenchError
from support.openssl import offered_rows
from support.running import CTR, faulty, measure, rows

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("folder")]
STRICT = "-Wall -Wextra -Werror"
SANITIZED = f"gcc -O1 {STRICT} -fsanitize=address,undefined -fno-sanitize-recover=all"
KINDS = ["aes-128-cbc", "aes-256-gcm", "chacha20", "hmac-sha256"]
FILES = {"workload": "file", "folder": "tmpfs", "size": 40_001, "chunk": "4 KiB"}


def assert_ok(summary):
    assert list(summary[summary.status != "ok"].reason) == []
    assert summary["median"].notna().any()


def test_software_under_sanitizers():
    entries = [
        {**CTR, "workload": ["sink", "latency"], "algorithm": KINDS, "op": "decrypt"},
        {**CTR, "engine": ["passthrough", "openssl"], "algorithm": "modexp-1024", "size": 128},
        {**FILES, "algorithm": KINDS, "op": ["encrypt", "decrypt"]},
        {**FILES, "algorithm": "aes-128-cbc", "op": "decrypt", "mode": "overlapped", "workers": 2},
        {
            "workload": "connection-rate",
            "algorithm": ["ecdhe-rsa-2048", "dhe-rsa-1024"],
            "clients": 2,
        },
    ]
    assert_ok(offered_rows(measure(*({**entry, "compiler": SANITIZED} for entry in entries))))


def test_the_simulated_engine_under_sanitizers(monkeypatch):
    monkeypatch.setenv("CC", SANITIZED)
    workloads = {"workload": ["sink", "latency", "file"], "size": 1001}
    assert_ok(measure({**CTR, **workloads, "engine": "aes-pipelined"}))


def test_compilers_are_an_axis_and_the_library_is_recorded():
    summary = rows(measure({**CTR, "compiler": ["gcc -O2", f"clang -O3 {STRICT}"]}), unit="MB/s")
    assert list(summary.status) == ["ok", "ok"]
    version = subprocess.check_output(["openssl", "version"], text=True)
    assert all(name.startswith("OpenSSL 3") and name in version for name in summary.openssl)


def elf(binary):
    return subprocess.check_output(["readelf", "-hAd", binary], text=True)


@pytest.mark.parametrize(
    ("compiler", "architecture", "mark"),
    [
        ("gcc", "armv7", "hard-float ABI"),
        ("gcc", "aarch64", "AArch64"),
        ("clang", "armv7", "hard-float ABI"),
    ],
)
def test_a_cross_build_is_static_and_passes_its_known_answers(compiler, architecture, mark):
    header = elf(ensure_agent(Toolchain(f"{compiler} -O2 {STRICT}", architecture)))
    assert mark in header
    assert "NEEDED" not in header


def test_a_cross_build_that_computes_wrongly_is_not_kept():
    toolchain = Toolchain(faulty("WRONG_BYTE=1", "EVP_CipherUpdate"), "armv7")
    with pytest.raises(OffloadbenchError, match="fails the known-answer test of aes-128-ecb"):
        ensure_agent(toolchain)


def arm_root(folder):
    """A board's root file system, with the development files."""
    packages = ["libssl-dev", "libc6-dev", "libgcc-s1"]
    Archive(folder / "apt", ["armhf"]).unpack(packages, folder / "root", with_dependencies=True)


@pytest.mark.parametrize("is_copy", [True, False], ids=["its sysroot", "debian's library"])
def test_a_cross_build_links_dynamically_against(is_copy):
    root = ensure_built("test-arm-root", arm_root) / "root" if is_copy else Path("/")
    toolchain = Toolchain("gcc -O2", "armv7", root)
    agent = ensure_agent(toolchain)
    assert "libcrypto.so.3" in elf(agent)
    info = subprocess.check_output([*emulator(toolchain), agent, "info", "deadline=60"])
    assert b"OpenSSL 3" in info


def test_a_sysroot_without_openssl_is_named(folder):
    with pytest.raises(MissingTool, match=f"The sysroot {folder} has no libcrypto"):
        agent_name(Toolchain("gcc -O2", "armv7", folder))
