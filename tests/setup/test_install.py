"""setup/install.sh, with the real apt and dpkg on a small system and archive of the test's own."""

import os
import subprocess
from pathlib import Path

import pytest

from offloadbench import paths
from offloadbench.build.cache import run_tool
from support.programs import on_path


class System:
    def __init__(self, folder):
        self.root, self.archive = folder / "root", folder / "archive"
        self.archive.mkdir()
        for part in ("dpkg/info", "dpkg/updates", "apt/lists/partial", "../cache/apt", "../log"):
            (self.root / "var/lib" / part).resolve().mkdir(parents=True)
        for part in ("apt.conf.d", "preferences.d", "sources.list.d"):
            (self.root / "etc/apt" / part).mkdir(parents=True)
        (self.root / "var/lib/dpkg/status").touch()
        (self.root / "etc/apt/sources.list").write_text(f"deb [trusted=yes] file:{self.archive} /")
        self.dpkg = [f"--root={self.root}", "--force-not-root", "--log=/dev/null"]
        options = "".join(f'DPkg::Options:: "{option}";\n' for option in self.dpkg)
        (folder / "apt.conf").write_text(
            f'Dir "{self.root}";\nDir::Log "{self.root}/var/log";\nAPT::Sandbox::User "root";\n'
            f'Dir::State::status "{self.root}/var/lib/dpkg/status";\n{options}'
        )
        self.environment = {"APT_CONFIG": str(folder / "apt.conf"), "DPKG_ROOT": str(self.root)}

    def offer(self, name, version, relations=""):
        tree = Path(f"{name}-{version}")
        control = f"Package: {name}\nVersion: {version}\nArchitecture: all\n{relations}"
        files = {"DEBIAN/control": f"{control}Maintainer: test\nDescription: test\n"}
        files |= {f"{place}/{name}": str(version) for place in ("opt", "usr/share/doc")}
        for path, text in files.items():
            (tree / path).parent.mkdir(parents=True)
            (tree / path).write_text(text)
        run_tool(["dpkg-deb", "--build", "-Znone", tree, self.archive / f"{tree}.deb"])
        return self.archive / f"{tree}.deb"

    def has_outdated(self, name):
        run_tool(["dpkg", *self.dpkg, "--install", self.offer(name, 1)])
        self.offer(name, 2)

    def install(self, name):
        listing = subprocess.check_output(["dpkg-scanpackages", "-m", "."], cwd=self.archive)
        (self.archive / "Packages").write_bytes(listing)
        words = ["sh", paths.ROOT / "setup" / "install.sh", name]
        environment = os.environ | self.environment
        return subprocess.run(words, env=environment, capture_output=True, text=True)

    def files(self):
        return {file.name: file.read_text() for file in self.root.glob("opt/*")}


@pytest.fixture
def system(folder, monkeypatch):
    on_path(monkeypatch, sudo='exec "$@"')
    return System(folder)


def test_an_upgrade_is_named_before_it_is_made_and_no_other_is(system):
    for name in ("helper", "libssl3"):
        system.has_outdated(name)
    # As small images do.
    (system.root / "usr/share/doc/helper").unlink()
    system.offer("tool", 1, "Depends: helper (>= 2), libssl3\n")
    done = system.install("tool")
    assert done.returncode == 0, done.stderr
    assert done.stdout.index("apt must upgrade: helper\n") < done.stdout.index("Unpacking")
    assert system.files() == {"helper": "2", "libssl3": "1", "tool": "1"}


@pytest.mark.parametrize("kept", ["libssl3", "openssl", "libc6"])
def test_the_machines_libraries_are_never_replaced(system, kept):
    system.has_outdated(kept)
    system.offer("tool", 1, f"Depends: {kept} (>= 2)\n")
    done = system.install("tool")
    assert done.returncode == 2
    assert f"  replace {kept}\n" in done.stderr and "apt-get install tool" in done.stderr
    assert system.files() == {kept: "1"}


@pytest.mark.parametrize("change", [lambda file: file.write_text("edited"), Path.unlink])
def test_a_package_that_was_changed_here_is_never_replaced(system, change):
    system.has_outdated("client")
    change(system.root / "opt/client")
    before = system.files()
    system.offer("server", 1, "Depends: client (= 2)\n")
    done = system.install("server")
    assert done.returncode == 2
    assert "replace client, whose /opt/client was changed here" in done.stderr
    assert system.files() == before


def test_nothing_is_removed(system):
    system.has_outdated("rival")
    system.offer("tool", 1, "Conflicts: rival\n")
    done = system.install("tool")
    assert (done.returncode, system.files()) == (2, {"rival": "1"})
    assert "  remove rival\n" in done.stderr
