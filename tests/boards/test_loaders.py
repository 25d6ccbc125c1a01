"""Loading, against files that stand for the kernel's."""

import os
import struct
import subprocess
from pathlib import Path

import pytest

from offloadbench.build.agent import Toolchain, ensure_agent
from offloadbench.errors import OffloadbenchError
from offloadbench.lab import checkup, loaders
from offloadbench.lab.agent import Agent, Skipped
from offloadbench.lab.families import FAMILIES, cyclone5, zynq7
from offloadbench.lab.loaders import MANAGER, OVERLAYS
from offloadbench.lab.physical import Memory
from offloadbench.measure.artefacts import FabricDesign, Image
from offloadbench.measure.sites.session import MachineSession
from offloadbench.spec.lab import load_lab
from support.rooted import RootedShell
from support.running import command, write_lab

SEARCH = "/sys/module/firmware_class/parameters/path"
NODE = "/sys/bus/platform/devices/43c00000.offloadbench"
CARD = "/sys/bus/pci/devices/0000:01:00.0"
PAYLOAD = bytes.fromhex("ffffffff" * 7 + "aa995566")
SWAPPED = bytes.fromhex("ffffffff" * 7 + "665599aa")
OUR_CARD = {f"{CARD}/vendor": "0x10ee", f"{CARD}/subsystem_device": "0x4f46"}


def write_bit(name="demo.bit", part="7z020clg484"):
    texts = {b"a": "demo;UserID=0XFFFFFFFF", b"b": part, b"c": "2026/01/02", b"d": "03:04:05"}
    fields = (
        tag + struct.pack(">H", len(text) + 1) + text.encode() + b"\0"
        for tag, text in texts.items()
    )
    start = bytes.fromhex("00090ff00ff00ff00ff0000001")
    Path(name).write_bytes(
        start + b"".join(fields) + b"e" + struct.pack(">I", len(PAYLOAD)) + PAYLOAD
    )
    return Path(name)


@pytest.fixture
def shell(folder):
    rooted = RootedShell(folder / "root")
    rooted.put({SEARCH: "/own", f"{MANAGER}/state": "operating", "/it's $(home)": None})
    return rooted


def machine(target="zedboard", **keys):
    write_lab(m={"target": target, "ssh": "m.invalid", **keys})
    return load_lab(Path("lab.yaml"))["m"]


def load(shell, file, **keys):
    """Returns what lay in the machine's folder when each script began."""
    home, seen, kernel = shell.path("/it's $(home)"), {}, shell.before

    def watch(script):
        seen.update({each.name: each.read_bytes() for each in home.iterdir()})
        kernel(script)

    shell.before = watch
    try:
        loaders.load(loaders.Loading(machine(**keys), shell, shell, str(home), file))
    finally:
        assert list(home.iterdir()) == []
        assert shell.text(SEARCH) == "/own"
    return seen


def test_the_fpga_manager_gets_swapped_words_and_a_full_load(shell):
    shell.put({f"{MANAGER}/firmware": "", f"{MANAGER}/flags": "1", NODE: None})
    assert load(shell, write_bit()) == {"offloadbench.bin": SWAPPED}
    assert (shell.text(f"{MANAGER}/flags"), shell.text(f"{MANAGER}/firmware")) == (
        "0",
        "offloadbench.bin",
    )


def test_a_state_other_than_operating_is_quoted(shell):
    shell.put({f"{MANAGER}/state": "write error"})
    with pytest.raises(
        OffloadbenchError, match='bit was not loaded: the FPGA manager reports "write error"'
    ):
        load(shell, write_bit(), loader="fpga-manager")


def test_a_refused_write_is_a_failure_though_the_last_design_still_runs(shell):
    shell.put({f"{MANAGER}/firmware": None})
    with pytest.raises(OffloadbenchError, match="was not loaded"):
        load(shell, write_bit(), loader="fpga-manager")


def test_xdevcfg_must_report_that_it_is_done(shell):
    done = "/sys/class/xdevcfg/xdevcfg/device/prog_done"
    shell.put({"/dev/xdevcfg": "", done: "1"})
    load(shell, write_bit())
    assert shell.path("/dev/xdevcfg").read_bytes() == SWAPPED
    shell.put({done: "0"})
    with pytest.raises(OffloadbenchError, match="prog_done is not 1"):
        load(shell, write_bit())


def with_overlays(shell, status):
    """configfs makes an overlay's files when its folder is made, and takes them with it."""
    shell.put({OVERLAYS: None})
    run = shell.run
    functions = (
        f'mkdir() {{ command mkdir "$1"; echo {status} > "$1/status"; }}\n'
        'rmdir() { rm -r "$1"; }\n'
    )
    shell.run = lambda script, *rest, **more: run(functions + script, *rest, **more)


def decompiled(blob):
    return subprocess.check_output(["dtc", "-q", "-I", "dtb"], input=blob).decode()


@pytest.mark.parametrize("has_node", [False, True])
def test_an_overlay_replaces_the_last_and_adds_the_node_only_if_it_is_missing(shell, has_node):
    with_overlays(shell, "applied")
    shell.put({f"{OVERLAYS}/offloadbench/old": ""} | ({NODE: None} if has_node else {}))
    seen = load(shell, write_bit())
    tree = decompiled(seen["offloadbench.dtbo"])
    assert 'firmware-name = "offloadbench.bin"' in tree
    assert ("offloadbench,accelerator" in tree) != has_node
    assert shell.text(f"{OVERLAYS}/offloadbench/path") == "offloadbench.dtbo"
    assert not shell.path(f"{OVERLAYS}/offloadbench/old").exists()


def test_an_overlay_that_was_not_applied_is_a_failure(shell):
    with_overlays(shell, "unapplied")
    with pytest.raises(OffloadbenchError, match="the overlay was not applied"):
        load(shell, write_bit())


def test_a_cyclone_gets_its_rbf_as_it_is_and_its_bridges_must_come_on(shell):
    with_overlays(shell, "applied")
    bridge, region = "/sys/class/fpga_bridge/br0", "/sys/firmware/devicetree/base/soc/fpga-region0"
    shell.put({f"{bridge}/name": "lwhps2fpga", f"{bridge}/state": "enabled", region: None})
    unused = "/sys/class/fpga_bridge/br1"
    shell.put({f"{unused}/name": "hps2fpga", f"{unused}/state": "disabled"})
    shell.put({"/sys/class/fpga_region/region0": None})
    shell.path("/sys/class/fpga_region/region0/of_node").symlink_to(shell.path(region))
    Path("demo.rbf").write_bytes(PAYLOAD)
    seen = load(shell, Path("demo.rbf"), target="de10-nano")
    assert seen["offloadbench.rbf"] == PAYLOAD
    assert '"/soc/fpga-region0"' in decompiled(seen["offloadbench.dtbo"])
    shell.put({f"{bridge}/state": "disabled"})
    with pytest.raises(OffloadbenchError, match="the bridge lwhps2fpga is still off"):
        load(shell, Path("demo.rbf"), target="de10-nano")
    with pytest.raises(Skipped, match="cannot load our compressed"):
        load(shell, Path("demo.rbf"), target="de10-nano", loader="openfpgaloader")


def test_a_card_leaves_the_bus_while_it_is_programmed(shell, folder, monkeypatch):
    shell.put(OUR_CARD | {"/sys/bus/pci/rescan": "", f"{CARD}/remove": ""})
    states = f"cat {shell.path(CARD)}/remove {shell.path('/sys/bus/pci/rescan')}"
    program = folder / "bin" / "openFPGALoader"
    program.parent.mkdir()
    program.write_text(f'#!/bin/sh\n{{ {states}; printf "%s\\n" "$@"; }} > {folder}/called\n')
    program.chmod(0o755)
    monkeypatch.setenv("PATH", f"{program.parent}:{os.environ['PATH']}")
    file = write_bit("a b.bit", "7z045ffg900")
    load(shell, file, target="zc706-pcie")
    assert Path("called").read_text().splitlines() == ["1", "", "-b", "zc706", str(file.absolute())]
    assert shell.text("/sys/bus/pci/rescan") == "1"
    with pytest.raises(OffloadbenchError, match="the card is not on the bus"):
        load(shell, file, target="zc706-pcie", load_command=f"rm -r {shell.path(CARD)}")


def test_the_users_command_gets_the_path_as_text_and_is_never_quoted_back(shell):
    file = write_bit("$(touch ran) it's.bit")
    load(shell, file, load_command='cp "$BITSTREAM" copy')
    assert Path("copy").read_bytes() == file.read_bytes()
    assert not Path("ran").exists()
    with pytest.raises(OffloadbenchError, match="status 3: no cable") as raised:
        load(shell, file, load_command="echo no cable; exit 3 # sesame")
    assert "sesame" not in str(raised.value)


@pytest.mark.usefixtures("folder")
@pytest.mark.parametrize("key", ["load_command", "power_cycle", "console"])
def test_a_command_with_a_pasted_space_is_refused_at_once(key):
    with pytest.raises(OffloadbenchError, match="no-break"):
        machine(**{key: "pdu\N{NO-BREAK SPACE}on"})


def test_a_kernel_without_a_loader_skips_with_the_remedy(shell):
    with pytest.raises(Skipped, match="set `loader` or `load_command`"):
        load(shell, write_bit())


@pytest.fixture
def memory(shell):
    shell.put({"/dev/mem": "", "/proc/device-tree/compatible": "avnet,zedboard\0xlnx,zynq-7000"})
    os.truncate(shell.path("/dev/mem"), 2**32)
    physical = Memory(Agent(shell, str(ensure_agent(Toolchain("gcc -O2", sysroot=Path("/"))))))
    # As a Zedboard boots: an IO PLL of 1 GHz, the clock gated, and HP0 narrow.
    start = {zynq7.IO_PLL: 30 << 12, zynq7.CLOCK_GATE: 1, zynq7.IDCODE: 0x23727093}
    for address, value in (start | dict.fromkeys(zynq7.PORT_CONTROLS, 0b1001)).items():
        physical.write(address, value)
    return physical


def visit(shell, memory, file, variant="suite"):
    board = machine(load_command="true")
    visiting = MachineSession(board, shell, str(shell.path("/it's $(home)")))
    shell.put({f"{NODE}/driver/unbind": "", f"{NODE}/driver_override": ""})
    design = FabricDesign(board, variant, board.target.fabric.running(variant))
    try:
        visiting.load(design, Image(file), Path(memory.agent.path))
    finally:
        visiting.tidy()


def test_a_zynq_gets_its_clock_and_port_before_any_driver(shell, memory):
    memory.write(zynq7.INTERRUPT_STATUS, zynq7.IS_CONFIGURED)
    shell.put({"/sys/bus/platform/drivers_probe": ""})
    shell.scripts.clear()
    visit(shell, memory, write_bit())
    first, *_, release, last = shell.scripts
    assert first.endswith("override none")
    assert f"address={zynq7.RESETS} value=0" in release
    assert last.endswith("probe")
    # 1000 MHz / 14 is the most that does not pass 75.
    assert memory.read(zynq7.CLOCK_CONTROL) == 1 << 20 | 14 << 8
    assert (memory.read(zynq7.CLOCK_GATE), memory.read(zynq7.LEVEL_SHIFTERS)) == (0, 0xF)
    assert [memory.read(control) for control in zynq7.PORT_CONTROLS] == [0b1000] * 2


def test_no_driver_is_bound_to_an_unconfigured_fabric(shell, memory):
    with pytest.raises(OffloadbenchError, match="The FPGA is not configured"):
        visit(shell, memory, write_bit())
    assert shell.text(f"{NODE}/driver/unbind") == Path(NODE).name
    assert shell.text(f"{NODE}/driver_override") == "none"


def test_the_part_is_checked_against_the_target_and_the_chip(shell, memory):
    with pytest.raises(
        OffloadbenchError, match="is for 7z045ffg900, and target zedboard has xc7z020"
    ):
        visit(shell, memory, write_bit(part="7z045ffg900"))
    assert shell.text(f"{NODE}/driver/unbind") == ""
    memory.write(zynq7.IDCODE, 0x23731093)
    with pytest.raises(OffloadbenchError, match="The chip is an xc7z045"):
        visit(shell, memory, write_bit())


def test_the_clock_is_the_fastest_that_is_not_too_fast():
    possible = {a * b for a in range(1, 64) for b in range(1, 64)}
    for wanted in [0.3, 1, 7.7, *range(10, 251, 5)]:
        first, second = zynq7.divisors(100 / 3 * 30, wanted)
        assert max(first, second) < 64
        assert first * second == min(total for total in possible if 1000 / total <= wanted)


def test_a_cyclones_port_mask_is_checked(memory):
    with pytest.raises(OffloadbenchError, match="port mask is 0x0"):
        cyclone5.check_ports(memory)
    memory.write(cyclone5.PORT_RESETS, 0x3FFF)
    with pytest.raises(OffloadbenchError, match="0x0 at 0xffd0808c"):
        cyclone5.check_ports(memory)
    memory.write(cyclone5.HANDOFF, 0x333)
    cyclone5.check_ports(memory)


def test_doctor_reads_a_cards_link_iommu_and_secure_boot(shell):
    def verdicts(lanes, lockdown):
        link = {f"{CARD}/current_link_width": lanes, f"{CARD}/current_link_speed": "5.0 GT/s PCIe"}
        shell.put(OUR_CARD | link | {"/sys/kernel/security/lockdown": lockdown})
        checks = FAMILIES["pcie"].checks(
            machine("zc706-pcie", kernel="tree"), checkup.ask(shell), None
        )
        return {check.name: (check.status, check.finding) for check in checks}

    assert {status for status, _ in verdicts(4, "[none] integrity").values()} == {"ok"}
    shell.put({"/sys/kernel/iommu_groups/0": None})
    found = verdicts(1, "none [integrity]")
    assert found["PCIe link"] == ("warning", "x1 at 5.0 GT/s PCIe")
    assert found["Secure Boot"][0] == "failed"
    assert found["IOMMU"][1].startswith("on")


@pytest.mark.usefixtures("folder")
def test_the_command_converts_and_prints_the_header():
    done = command("offloadbench", "bitstream", str(write_bit()), "out.bin")
    assert "Part: 7z020clg484\nDate: 2026/01/02 03:04:05" in done.stdout
    assert Path("out.bin").read_bytes() == SWAPPED
    for arguments in (["demo.bit", "demo.bit"], ["out.bin", "again.bin"], ["absent.bit", "a.bin"]):
        done = command("offloadbench", "bitstream", *arguments)
        assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert loaders.read_bit(Path("demo.bit")).payload == PAYLOAD
