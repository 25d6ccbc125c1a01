"""Builds the provider as a module that any program's OpenSSL 3 can load."""

import shutil
from pathlib import Path

from offloadbench.build import verilator
from offloadbench.build.agent import (
    DRIVER_FLAGS,
    Toolchain,
    compiler_for,
    driver_sources,
    fetch_openssl,
)
from offloadbench.build.cache import ensure_built, run_tool, source_hash
from offloadbench.build.openssl_cnf import MachineSettings, with_provider

MODULE = "offloadbench.so"
CONFIGURATION = "openssl.cnf"


def ensure_provider(toolchain: Toolchain) -> Path:
    fetch_openssl(toolchain)
    compiler = [*compiler_for(toolchain, shared=True), *DRIVER_FLAGS, "-fvisibility=hidden"]

    def build(folder: Path) -> None:
        sources = [file for file in driver_sources() if file.suffix == ".c"]
        run_tool([*compiler, *sources, "-o", folder / MODULE, "-lcrypto", "-ldl"])

    return ensure_built(f"provider-{source_hash(driver_sources(), compiler)}", build) / MODULE


def export(
    folder: Path, toolchain: Toolchain, machine: MachineSettings, simulated: tuple[str, int] | None
) -> Path:
    """`simulated` is a variant and its bus's width. Returns the configuration's path."""
    module, folder = ensure_provider(toolchain), folder.absolute()
    model = simulated and verilator.ensure_model(*simulated)
    folder.mkdir(parents=True, exist_ok=True)
    # For another machine, the bare name: OpenSSL finds it among its own modules.
    settings: dict[str, object] = {"module": folder / MODULE if model else MODULE}
    shutil.copy(module, folder)
    if model:
        settings["simulation"] = shutil.copy(model, folder)
    (folder / CONFIGURATION).write_text(with_provider(machine, **settings), encoding="utf-8")
    return folder / CONFIGURATION
