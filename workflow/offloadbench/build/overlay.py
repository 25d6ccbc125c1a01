"""Compiles the device-tree overlay that has the kernel load a bitstream."""

import tempfile
from pathlib import Path
from string import Template

from offloadbench import paths
from offloadbench.build.cache import require, run_tool
from offloadbench.errors import BadInput

_SOURCES = paths.HDL / "boards" / "overlays"


def compile_overlay(
    name: str, usual_target: str, firmware: str, with_node: bool, region: str | None
) -> bytes:
    """`firmware` is a name under /lib/firmware, and `region` a path in the device tree."""
    if region is not None and not region.startswith("/"):
        raise BadInput(
            f"The FPGA region {region!r} is not a path in the device tree. "
            "Give one such as /soc/base_fpga_region."
        )
    source = Template(_read(f"{name}.dtso")).substitute(
        target=usual_target if region is None else f"target-path = {_string(region)}",
        firmware=_string(firmware),
        node=_read(f"{name}_node.dtsi") if with_node else "",
    )
    dtc = require("dtc", "device-tree-compiler")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "overlay.dts").write_text(source, encoding="utf-8")
        run_tool([dtc, "-I", "dts", "-O", "dtb", "-o", "overlay.dtbo", "overlay.dts"], folder)
        return (folder / "overlay.dtbo").read_bytes()


def _read(name: str) -> str:
    return (_SOURCES / name).read_text(encoding="utf-8")


def _string(text: str) -> str:
    """Every byte is escaped, so that a quote in a name stays text."""
    return '"' + "".join(f"\\x{byte:02x}" for byte in text.encode()) + '"'
