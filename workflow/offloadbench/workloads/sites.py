"""Where agents run: on a machine that is timed, or beside a simulation on the controller."""

import shlex
import tempfile
from abc import ABC, abstractmethod
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from offloadbench.build.agent import Toolchain, ensure_agent
from offloadbench.errors import OffloadbenchError
from offloadbench.lab import locks
from offloadbench.lab.agent import Agent, deploy, sha256_of, shell_call
from offloadbench.lab.probe import Probe
from offloadbench.lab.shell import Shell, connect
from offloadbench.spec.cell import Cell, short_hash
from offloadbench.spec.lab import Machine
from offloadbench.spec.target import Fabric
from offloadbench.workloads.engines import Engine, simulated_engine, software_engine


def toolchain_for(cell: Cell, machine: Machine) -> Toolchain:
    assert cell.compiler
    return Toolchain(cell.compiler, machine.target.architecture, machine.target.sysroot)


class Site(ABC):
    """Where a batch's agents run."""

    @abstractmethod
    def build(self, cell: Cell) -> None:
        """Do what takes the controller's CPU, before the site is locked."""

    @abstractmethod
    def lock(self) -> AbstractContextManager[None]: ...

    @abstractmethod
    def engine(self, cell: Cell) -> Engine: ...

    @abstractmethod
    def scratch(self, cell: Cell) -> str:
        """A folder of our own, removed when the site is closed."""

    @abstractmethod
    def close(self) -> None: ...


@dataclass
class TimedSite(Site):
    machine: Machine
    probe: Probe
    # The same after a crash, so that the next run clears what was left.
    scratch_name: str
    _shell: Shell | None = None
    _scratch: str | None = None
    _binaries: dict[Toolchain, Path | OffloadbenchError] = field(default_factory=dict)
    _agents: dict[Path, Agent] = field(default_factory=dict)

    @property
    def shell(self) -> Shell:
        self._shell = self._shell or connect(self.machine)
        return self._shell

    def build(self, cell: Cell) -> None:
        toolchain = toolchain_for(cell, self.machine)
        if toolchain not in self._binaries:
            try:
                self._binaries[toolchain] = ensure_agent(toolchain)
            except OffloadbenchError as error:
                self._binaries[toolchain] = error

    def lock(self) -> AbstractContextManager[None]:
        return locks.timing(self.probe.host)

    def engine(self, cell: Cell) -> Engine:
        binary = self._binaries[toolchain_for(cell, self.machine)]
        if isinstance(binary, OffloadbenchError):
            raise binary
        if binary not in self._agents:
            self._agents[binary] = deploy(self.shell, self.probe.home, binary)
        engine = software_engine(cell.engine, self._agents[binary])
        environment = self.probe.environment | engine.environment
        if cell.folder:
            environment["folder"] = short_hash(self.probe.folders[cell.folder].path)
        return replace(engine, artefacts={"agent": sha256_of(binary)}, environment=environment)

    def scratch(self, cell: Cell) -> str:
        wanted = f"{self.probe.folders[cell.folder or 'home'].path}/{self.scratch_name}"
        if wanted != self._scratch:
            self._remove_scratch()
            self._scratch, path = wanted, shlex.quote(wanted)
            shell_call(self.shell, f"rm -rf {path} && mkdir -m 700 {path}")
        return wanted

    def _remove_scratch(self) -> None:
        if self._scratch:
            shell_call(self.shell, f"rm -rf {shlex.quote(self._scratch)}")

    def close(self) -> None:
        if self._shell:
            with suppress(OffloadbenchError), self.lock():
                self._remove_scratch()
            self._shell.close()


@dataclass
class SimulatedSite(Site):
    fabric: Fabric
    _scratch: tempfile.TemporaryDirectory[str] | None = None

    def build(self, cell: Cell) -> None:
        """A simulation is not timed, so it builds under its own lock."""

    def lock(self) -> AbstractContextManager[None]:
        return locks.working()

    def engine(self, cell: Cell) -> Engine:
        return simulated_engine(cell.engine, self.fabric)

    def scratch(self, cell: Cell) -> str:
        self._scratch = self._scratch or tempfile.TemporaryDirectory(prefix="offloadbench-")
        return self._scratch.name

    def close(self) -> None:
        if self._scratch:
            self._scratch.cleanup()
