"""Builds the virtual board: Debian for armhf, a device tree, and the library behind the fabric."""

import os
import shutil
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from offloadbench import paths
from offloadbench.build import qemu
from offloadbench.build.cache import (
    ensure_built,
    is_built,
    require,
    run_tool,
    source_hash,
)
from offloadbench.build.debian import Archive, mirrors
from offloadbench.build.kernel import Kernel, unpack_headers
from offloadbench.build.sources import code_hash

FLAVOUR = "armmp"
PACKAGES = (
    *("busybox-static", "dash", "iproute2", "kmod", "openssh-server", "openssl"),
    # The tunnels.
    *("openvpn", "strongswan-charon", "strongswan-swanctl", "wireguard-tools"),
    *("libcharon-extra-plugins", "libstrongswan-standard-plugins"),
)
DISK_BYTES = 2 * 2**30
# The last 2 MiB of the board's RAM.
DMA_MEMORY = "7fe00000"
_VIRTUAL = paths.DRIVERS / "virtual"
STAND_INS = _VIRTUAL / "stand_ins"
_LIBRARY_FLAGS = ("-std=c11", "-D_GNU_SOURCE", "-O2", "-shared", "-fPIC", "-pthread")
_NODE = paths.DRIVERS / "kernel" / "accelerator.dtsi"
_SCRIPTS = [_VIRTUAL / "first_init.sh", _VIRTUAL / "init.sh"]
_FABRIC = [
    *(_VIRTUAL / name for name in ("fabric.c", "fabric.h", "tally.h")),
    *(file for name in ("bench", "axi_memory") for file in paths.DRIVERS.glob(f"sim/{name}.[ch]")),
    paths.DRIVERS / "sim" / "model.h",
    paths.DRIVERS / "lib" / "shell_registers.h",
]
_TOOLS = {
    "arm-linux-gnueabihf-gcc": "gcc-arm-linux-gnueabihf",
    "cpio": "cpio",
    "depmod": "kmod",
    "dtc": "device-tree-compiler",
    "make": "make",
    "mke2fs": "e2fsprogs",
    "qemu-arm": "qemu-user",
    "ssh-keygen": "openssh-client",
    "xz": "xz-utils",
}
_UNUSED = ("usr/share/doc", "usr/share/locale", "usr/share/man", "boot")
_SETTINGS = {
    "etc/passwd": "root:x:0:0::/root:/bin/sh\nsshd:x:100:100::/run/sshd:/bin/false\n",
    "etc/shadow": "root:*:1::::::\n",
    "etc/group": "root:x:0:\ntty:x:5:\nsshd:x:100:\n",
    # The image's files belong to whoever built it, which strict modes would refuse.
    "etc/ssh/board_config": "HostKey /etc/ssh/host_key\nAuthorizedKeysFile /etc/ssh/authorized\n"
    "StrictModes no\nPasswordAuthentication no\nKbdInteractiveAuthentication no\n",
}


@dataclass(frozen=True)
class Board:
    qemu: Path
    fabric: Path
    # Holds vmlinuz, board.dtb, initramfs, root.img, key and known_hosts.
    image: Path
    kernel: Kernel


def _debian_name() -> str:
    return f"debian-{source_hash([], FLAVOUR, PACKAGES)}"


def _image_name() -> str:
    return f"board-{source_hash([_NODE, *_SCRIPTS], _debian_name(), _SETTINGS, DISK_BYTES)}"


def _fabric_name() -> str:
    return f"fabric-{code_hash(_FABRIC)}"


def board_builds() -> dict[str, tuple[str, Callable[[], Path]]]:
    """Each by its name in the cache. Raises MissingTool if one cannot be made here."""
    if not is_built(qemu.qemu_name()):
        qemu.check_tools()
        mirrors()
    if not is_built(_image_name()):
        for program, package in _TOOLS.items():
            require(program, package)
        mirrors()
    return {
        qemu.qemu_name(): ("QEMU, which takes some minutes", qemu.ensure_qemu),
        _image_name(): ("the virtual board's Debian", ensure_image),
        _fabric_name(): ("the virtual board's fabric", ensure_fabric),
    }


def ensure_image() -> Path:
    return ensure_built(_image_name(), _assemble)


def ensure_fabric() -> Path:
    def build(folder: Path) -> None:
        flags = [*_LIBRARY_FLAGS, *(f"-I{paths.DRIVERS / name}" for name in ("sim", "lib"))]
        sources = [file for file in _FABRIC if file.suffix == ".c"]
        run_tool([require("cc", "gcc"), *flags, *sources, "-ldl", "-o", folder / "fabric.so"])

    return ensure_built(_fabric_name(), build) / "fabric.so"


def ensure_counter() -> Path:
    """The QEMU plug-in that counts instructions."""
    source, marks = _VIRTUAL / "counter.c", paths.DRIVERS / "agent" / "core" / "marks.h"

    def build(folder: Path) -> None:
        flags = [*_LIBRARY_FLAGS, f"-I{marks.parent}", f"-I{qemu.ensure_qemu().parent}"]
        run_tool([require("cc", "gcc"), *flags, source, "-ldl", "-o", folder / "counter.so"])

    name = code_hash([source, marks, _VIRTUAL / "tally.h"], qemu.qemu_name())
    return ensure_built(f"counter-{name}", build) / "counter.so"


def ensure_stand_in(name: str, kernel: Kernel) -> Path:
    """Our own small version of a module that Debian lacks."""
    files = [STAND_INS / f"{name}.c", paths.DRIVERS / "agent" / "engines" / "cryptodev_abi.h"]

    def build(folder: Path) -> None:
        kernel.build(name, files, folder)

    return ensure_built(f"{name}-{code_hash(files, kernel.identity())}", build) / f"{name}.ko"


def ensure_board() -> Board:
    board_builds()
    image = ensure_image()
    return Board(
        qemu.ensure_qemu(),
        ensure_fabric(),
        image,
        Kernel(image / "tree", "armv7", is_unpacked=True),
    )


def _fetch(folder: Path) -> None:
    """The root file system, as its packages leave it, and the kernel's tree."""
    with TemporaryDirectory(dir=folder) as name:
        scratch, root = Path(name), folder / "root"
        native = run_tool(["dpkg", "--print-architecture"]).strip()
        archive = Archive(scratch / "apt", ["armhf", native])
        archive.unpack(PACKAGES, root, with_dependencies=True)
        archive.unpack([archive.dependency(f"linux-image-{FLAVOUR}", "linux-image-")], root)
        tree = unpack_headers(archive, FLAVOUR, folder / "headers")
        (folder / "tree").symlink_to(tree.relative_to(folder))
        _use_arm_modpost(archive, tree, scratch)
        _add_uio_driver(archive, Kernel(tree, "armv7", is_unpacked=True), root, scratch)
        shutil.copy(next(root.glob("boot/vmlinuz-*")), folder / "vmlinuz")
        trees = next(root.glob("usr/lib/linux-image-*"))
        shutil.copy(trees / "vexpress-v2p-ca9.dtb", folder / "vexpress.dtb")
        for unused in (trees, *(root / path for path in _UNUSED)):
            shutil.rmtree(unused)


def _use_arm_modpost(archive: Archive, tree: Path, scratch: Path) -> None:
    """A 64-bit machine's own rejects the device table of a 32-bit module."""
    archive.unpack([archive.dependency(tree.name, "linux-kbuild-")], scratch / "kbuild")
    modpost = tree / "scripts" / "mod" / "modpost"
    shutil.copy(next(scratch.glob("kbuild/**/modpost.real-lsb-32")), f"{modpost}.arm")
    script = '#!/bin/sh\nexec qemu-arm -L /usr/arm-linux-gnueabihf "$0.arm" "$@"\n'
    modpost.write_text(script, encoding="utf-8")


def _add_uio_driver(archive: Archive, kernel: Kernel, root: Path, scratch: Path) -> None:
    """Boards' kernels have uio_pdrv_genirq, and Debian's leaves it out."""
    modules = next(root.glob("lib/modules/*"))
    source = f"linux-source-{'.'.join(modules.name.split('.')[:2])}"
    archive.unpack([source], scratch)
    member = f"{source}/drivers/uio/uio_pdrv_genirq.c"
    run_tool(["tar", "xf", f"usr/src/{source}.tar.xz", "--occurrence", member], scratch)
    kernel.build("uio_pdrv_genirq", [scratch / member], modules / "kernel" / "drivers" / "uio")
    run_tool([require("depmod", "kmod"), "-b", root, modules.name])


def _assemble(folder: Path) -> None:
    debian = ensure_built(_debian_name(), _fetch)
    for name in ("vmlinuz", "tree"):
        (folder / name).symlink_to(Path("..", debian.name, name))
    with TemporaryDirectory(dir=folder) as name:
        scratch = Path(name)
        _make_device_tree(debian / "vexpress.dtb", folder / "board.dtb", scratch)
        _make_initramfs(debian / "root", folder / "initramfs", scratch / "initramfs")
        root = shutil.copytree(debian / "root", scratch / "root", True, copy_function=os.link)
        _settle(root, folder)
        size = f"{DISK_BYTES // 1024}k"
        run_tool(
            [require("mke2fs", "e2fsprogs"), "-t", "ext4", "-d", root, folder / "root.img", size]
        )


def _make_device_tree(base: Path, output: Path, scratch: Path) -> None:
    cpp = ["arm-linux-gnueabihf-gcc", "-E", "-P", "-undef", "-x", "assembler-with-cpp"]
    node = run_tool([*cpp, f"-DDMA_MEMORY={DMA_MEMORY}", _NODE])
    source = scratch / "board.dts"
    # A compiled tree has lost its labels, and the node needs the one that a Zynq's has.
    label = "intc: &{/interrupt-controller@1e001000} {};\n"
    source.write_text(run_tool(["dtc", "-q", "-I", "dtb", base]) + label + node, encoding="utf-8")
    run_tool(["dtc", "-q", "-o", output, source])


def _make_initramfs(root: Path, output: Path, contents: Path) -> None:
    (contents / "modules").mkdir(parents=True)
    shutil.copy(root / "bin" / "busybox", contents)
    Path(shutil.copy(_SCRIPTS[0], contents / "init")).chmod(0o755)
    version = next(root.glob("lib/modules/*")).name
    modprobe = [require("modprobe", "kmod"), "-C", "/dev/null", "-d", str(root), "-S", version]
    steps = run_tool([*modprobe, "--show-depends", "-a", "virtio_mmio", "virtio_blk", "ext4"])
    lines = (line.strip() for line in steps.splitlines() if line.startswith("insmod "))
    for number, line in enumerate(dict.fromkeys(lines)):
        shutil.copy(line.removeprefix("insmod "), contents / "modules" / f"{number:02}.ko")
    names = "".join(f"{file.relative_to(contents)}\n" for file in sorted(contents.rglob("*")))
    with output.open("wb") as stream:
        command = ["cpio", "--quiet", "-o", "-H", "newc", "-R", "0:0"]
        subprocess.run(command, input=names.encode(), stdout=stream, cwd=contents, check=True)


def _settle(root: Path, folder: Path) -> None:
    """Does what the packages' own scripts would have, and makes the keys."""
    for name in ("dev", "proc", "sys", "tmp", "root", "run"):
        (root / name).mkdir(exist_ok=True)
    Path(shutil.copy(_SCRIPTS[1], root / "init")).chmod(0o755)
    for path, text in _SETTINGS.items():
        (root / path).write_text(text, encoding="utf-8")
    host_key = root / "etc" / "ssh" / "host_key"
    for key in (host_key, folder / "key"):
        run_tool(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", "", "-f", key])
    shutil.move(folder / "key.pub", root / "etc" / "ssh" / "authorized")
    public = host_key.with_suffix(".pub").read_text(encoding="utf-8")
    (folder / "known_hosts").write_text(f"virtual {public}", encoding="utf-8")
