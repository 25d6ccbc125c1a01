"""The command `provider`."""

from pathlib import Path

from offloadbench.build import provider
from offloadbench.build.agent import Toolchain, ensure_agent
from offloadbench.build.openssl_cnf import MachineSettings
from offloadbench.documents.document import read_document
from offloadbench.errors import BadInput
from offloadbench.lab.agent import Agent
from offloadbench.lab.shell import LocalShell
from offloadbench.names import fold, unknown
from offloadbench.spec.cell import DEFAULT_COMPILER
from offloadbench.spec.lab import LOCAL
from offloadbench.spec.target import (
    DEFAULT_BOARD,
    Target,
    find_target,
    load_target,
    shipped_boards,
    target_names,
)
from offloadbench.spec.variant import variant_names


def _target(name: str) -> Target:
    if fold(name) in target_names():
        return load_target(find_target(name, Path()))
    if not Path(name).is_file():
        raise BadInput(unknown("target", name, [*target_names(), "a YAML file"]))
    return read_document(Path(name), Target)


def _settings_here(toolchain: Toolchain) -> MachineSettings:
    found = Agent(LocalShell(), str(ensure_agent(toolchain))).call("openssl-settings", {})
    file = Path(found.pop("file")).absolute()
    if file.with_name(provider.MODULE).exists():
        raise BadInput(f"OPENSSL_CONF names {file}, which loads our provider already. Unset it.")
    return MachineSettings(str(file), **found)


def export(folder: Path, engine: str, target: str) -> None:
    if bool(engine) == bool(target):
        raise BadInput("Give either --engine, to simulate a variant here, or --target for a board.")
    if engine and fold(engine) not in variant_names():
        raise BadInput(unknown("variant", engine, variant_names()))
    if (folder / provider.CONFIGURATION).exists():
        raise BadInput(f"{folder / provider.CONFIGURATION} exists. Choose another folder.")
    machine = _target(target or LOCAL)
    toolchain = Toolchain(DEFAULT_COMPILER, machine.architecture, machine.sysroot)
    simulated = (fold(engine), shipped_boards()[DEFAULT_BOARD].bus_bits) if engine else None
    # Another machine's settings cannot be read from here.
    is_here = machine.sysroot == Path("/") and not toolchain.foreign
    settings = _settings_here(toolchain) if is_here else MachineSettings()
    print(provider.export(folder, toolchain, settings, simulated))
