"""Where agents run: on a machine, or beside a simulation on the controller."""

import tempfile
from abc import ABC, abstractmethod
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import ClassVar, Literal

from offloadbench.kinds.evidence import Sample
from offloadbench.lab import locks
from offloadbench.lab.shell import Unreachable
from offloadbench.measure.engines import Engine, simulated_engine
from offloadbench.measure.profilers.profiler import Profiler
from offloadbench.measure.tunnels.job import TunnelSetup
from offloadbench.spec.cell import Cell
from offloadbench.spec.target import Fabric

SingleSample = Literal["deterministic", "once"]


class Site(ABC):
    """Where a batch's agents run."""

    # Where the wall clock means nothing, why one sample is enough.
    single_sample: ClassVar[SingleSample | None] = None

    @abstractmethod
    def build(self, cell: Cell) -> None:
        """Do what takes the controller's CPU, before the site is locked."""

    @abstractmethod
    def lock(self) -> AbstractContextManager[object]: ...

    @abstractmethod
    def engine(self, cell: Cell) -> Engine: ...

    @abstractmethod
    def ready(self, cell: Cell) -> Sample:
        """Before each sample: give the hardware the cell's design and driver.

        Returns what the sample should note of that.
        """

    def times(self, cell: Cell) -> bool:
        return not self.single_sample

    def tunnel_setup(self, cell: Cell, engine: Engine, deadline: float) -> TunnelSetup:
        raise NotImplementedError("Only a machine has tunnels.")

    def profiler(self, cell: Cell) -> Profiler:
        raise NotImplementedError("Only a machine is profiled.")

    def logs(self) -> dict[str, str]:
        """What to keep beside a cell that has failed, by name."""
        return {}

    def recover(self, loss: Unreachable, is_repeated: bool) -> None:
        """Raises unless the site can be used again."""
        raise loss

    @abstractmethod
    def scratch(self, cell: Cell) -> str:
        """A folder of our own, removed when the site is closed."""

    @abstractmethod
    def close(self) -> None: ...


@dataclass
class SimulatedSite(Site):
    single_sample = "deterministic"
    fabric: Fabric
    _scratch: tempfile.TemporaryDirectory[str] | None = None

    def build(self, cell: Cell) -> None:
        """A simulation is not timed, so it builds under its own lock."""

    def lock(self) -> AbstractContextManager[object]:
        return locks.working()

    def engine(self, cell: Cell) -> Engine:
        return simulated_engine(cell, self.fabric)

    def ready(self, cell: Cell) -> Sample:
        """The agent loads the design itself."""
        return {}

    def scratch(self, cell: Cell) -> str:
        self._scratch = self._scratch or tempfile.TemporaryDirectory(prefix="offloadbench-")
        return self._scratch.name

    def close(self) -> None:
        if self._scratch:
            self._scratch.cleanup()
