"""OpenSSL for the cross-builds comes from Debian's packages, into the cache."""

import subprocess
from pathlib import Path

import pytest

from offloadbench import paths
from offloadbench.build import agent, cross_openssl, debian
from offloadbench.errors import OffloadbenchError
from offloadbench.spec.target import ARCHITECTURES
from support.running import CTR, plan, write_lab, write_study
from support.sshd import free_port

ARM = ARCHITECTURES["armv7"]


@pytest.fixture
def first_run(folder, monkeypatch):
    """A study for a Zedboard, on a controller that has no OpenSSL for it yet."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(folder / "cache"))
    monkeypatch.setattr(agent, "_borrowed_openssl", lambda toolchain: toolchain.foreign)
    write_lab(zed={"target": "zedboard", "ssh": f"127.0.0.1:{free_port()}"})
    write_study(CTR)
    agent._libcrypto.cache_clear()
    agent._agent_name.cache_clear()
    yield
    agent._libcrypto.cache_clear()
    agent._agent_name.cache_clear()


def use_sources(monkeypatch, text):
    Path("sources.list").write_text(text)
    Path("apt.conf").write_text(
        f'Dir::Etc::SourceList "{Path.cwd()}/sources.list";\nDir::Etc::SourceParts "/dev/null";\n'
    )
    monkeypatch.setenv("APT_CONFIG", str(Path("apt.conf").absolute()))


def skip_reason(dry_run):
    (entry,) = plan(dry_run).cells.by_cell.values()
    return entry.skipped


@pytest.mark.slow
def test_the_first_run_unpacks_it_and_a_dry_run_does_not(first_run):
    installed = ["dpkg-query", "--show", "libssl*", "openssl", "libc6"]
    before = subprocess.check_output(installed)
    assert skip_reason(dry_run=True) is None
    assert not paths.cache().exists()
    with pytest.raises(OffloadbenchError, match="machine zed"):
        plan()
    assert (cross_openssl.libraries(ARM) / "libcrypto.a").is_file()
    assert subprocess.check_output(installed) == before


@pytest.mark.parametrize("dry_run", [True, False])
def test_a_controller_that_is_not_debian_is_told_what_to_give(first_run, monkeypatch, dry_run):
    use_sources(monkeypatch, "deb file:/absent/ubuntu noble main\n")
    assert "set `sysroot` to a copy of the machine's root file system" in skip_reason(dry_run)


def test_a_mirror_that_does_not_answer_skips_the_cells_with_the_cause(first_run, monkeypatch):
    use_sources(monkeypatch, "deb file:/absent/debian bookworm main\n")
    reason = skip_reason(dry_run=False)
    assert "could not be fetched" in reason and "/absent/debian" in reason
    assert not cross_openssl.folder_of(ARM).exists()


def test_a_later_debian_takes_our_release_from_its_own_mirrors(folder, monkeypatch):
    use_sources(
        monkeypatch,
        "deb file:/absent/debian trixie main\ndeb file:/absent/debian trixie-backports main\n"
        "deb file:/absent/debian-security trixie-security main\ndeb file:/absent/other trixie main",
    )
    assert debian.mirrors() == [
        "file:/absent/debian-security/ bookworm-security",
        "file:/absent/debian/ bookworm",
    ]
