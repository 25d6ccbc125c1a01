"""How a cell gets its numbers."""

from abc import ABC, abstractmethod

from offloadbench.kinds.engines import engine_of
from offloadbench.kinds.evidence import Evidence, Metrics, Note, Sample, Topic
from offloadbench.kinds.profiles import profile_metrics
from offloadbench.kinds.workloads import workload_of
from offloadbench.kinds.workloads.units import CONDITIONS, CYCLE_METRICS
from offloadbench.kinds.workloads.workload import Workload
from offloadbench.spec.cell import Cell
from offloadbench.spec.lab import Machine

_CPU_METRICS = ("cpu", "cpu_frequency", "temperature")


class Basis(ABC):
    evidence: Evidence
    # Whether its wall clock counts, so that it takes turns with its rivals.
    is_timed = False
    # Whether its figures come from other cells' samples.
    is_modelled = False
    # Whether they also come from counted instructions, at their prices.
    is_priced = False
    # What each of its figures must be read with.
    note: Note | None = None

    @abstractmethod
    def suits(self, cell: Cell, machine: Machine | None) -> bool: ...

    def evidence_of(self, metric: str) -> Evidence:
        return self.evidence

    def leaves_out(self, workload: Workload) -> tuple[str, ...]:
        """The metrics that would mean nothing."""
        return ()

    def metrics(self, cell: Cell, sample: Sample) -> Metrics:
        if cell.profile:
            return profile_metrics(cell, sample)
        found, left_out = (
            workload_of(cell).metrics(cell, sample),
            self.leaves_out(workload_of(cell)),
        )
        return {metric: value for metric, value in found.items() if metric not in left_out}


class Simulated(Basis):
    evidence = Evidence.SIMULATED

    def suits(self, cell: Cell, machine: Machine | None) -> bool:
        return machine is None

    def leaves_out(self, workload: Workload) -> tuple[str, ...]:
        return (*_CPU_METRICS, *CONDITIONS, *workload.wall_clock_metrics)


class Forecast(Basis):
    """A board that is not there. analysis/forecast gives its figures."""

    evidence, is_modelled, is_priced = Evidence.FORECAST, True, True

    def suits(self, cell: Cell, machine: Machine | None) -> bool:
        return machine is not None and machine.is_forecast


class Modelled(Basis):
    """Hardware that the machine does not have. analysis/model.py gives its figures."""

    evidence, is_modelled = Evidence.MODELLED, True

    def suits(self, cell: Cell, machine: Machine | None) -> bool:
        is_absent = machine is not None and cell.is_hardware and not machine.drives(cell)
        return engine_of(cell).is_soft_cpu or (is_absent and not cell.tunnel)


class Emulated(Basis):
    evidence = Evidence.EMULATED
    note = Note(
        "emulated: it shows that the path works, and says nothing of its speed", Topic.EMULATED
    )

    def suits(self, cell: Cell, machine: Machine | None) -> bool:
        return machine is not None and not machine.times(cell)

    def evidence_of(self, metric: str) -> Evidence:
        return Evidence.SIMULATED if metric in CYCLE_METRICS else self.evidence

    def leaves_out(self, workload: Workload) -> tuple[str, ...]:
        return (*_CPU_METRICS, "server_cpu", "client_cpu", "latency_p99")


class Measured(Basis):
    evidence, is_timed = Evidence.MEASURED, True

    def suits(self, cell: Cell, machine: Machine | None) -> bool:
        return machine is not None and machine.times(cell)


class Imported(Basis):
    evidence = Evidence.PUBLISHED

    def suits(self, cell: Cell, machine: Machine | None) -> bool:
        """Only `offloadbench import` makes such cells."""
        return False

    def metrics(self, cell: Cell, sample: Sample) -> Metrics:
        """What has a size is in bytes a second."""
        return {workload_of(cell).main_metric: sample["imported"] / (1e6 if cell.size else 1)}


# By the evidence that each gives. A cell gets the first that suits it.
BASES = {
    each.evidence: each
    for each in (Simulated(), Forecast(), Modelled(), Emulated(), Measured(), Imported())
}


def basis_for(cell: Cell, machine: Machine | None) -> Basis:
    return next(basis for basis in BASES.values() if basis.suits(cell, machine))
