"""A register read or an interrupt, timed by itself. It is a stage, and no study names it."""

from collections.abc import Mapping

from offloadbench.kinds.evidence import Metrics, Sample
from offloadbench.kinds.stages import ROUND_TRIP
from offloadbench.kinds.workloads.job import Job
from offloadbench.kinds.workloads.workload import Workload
from offloadbench.spec.cell import Cell


class RoundTripJob(Job):
    """It moves no data. The agent checks each value that it reads, and that each wait is woken."""

    def options(self, folder: str) -> Mapping[str, object]:
        return {"op": self.cell.op}

    def expected(self, sample: Sample) -> Mapping[str, object]:
        return {}

    def offloaded_bytes(self, sample: Sample) -> int:
        return 0


class RoundTrip(Workload):
    name, job, axes, main_metric = ROUND_TRIP, RoundTripJob, None, "latency"

    def own_refusal(self, cell: Cell) -> str | None:
        return None

    def own_metrics(self, cell: Cell, sample: Sample) -> Metrics:
        return {"latency": 1e6 * sample["seconds"] / sample["requests"]}


MEMBERS = [RoundTrip()]
