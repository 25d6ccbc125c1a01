"""Which profiler a cell gets, and what it watches."""

from offloadbench.kinds.engines import engine_of
from offloadbench.measure.profilers.energy import Energy
from offloadbench.measure.profilers.perf import Record, Stat
from offloadbench.measure.profilers.profiler import Profiler
from offloadbench.measure.profilers.streamline import Streamline
from offloadbench.spec.cell import ENERGY, RECORD, STAT, STREAMLINE, Cell

PROFILERS: dict[str | None, type[Profiler]] = {
    STAT: Stat,
    RECORD: Record,
    STREAMLINE: Streamline,
    ENERGY: Energy,
}


def spans_machine(cell: Cell) -> bool:
    """Whether interrupts, kernel threads or other processes do some of its work."""
    has_others = bool(cell.tunnel) or cell.workload == "connection-rate"
    return cell.is_hardware or engine_of(cell).in_kernel or has_others
