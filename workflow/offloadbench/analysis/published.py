"""The ceiling rule, applied to published figures."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from offloadbench.analysis.ceilings import under_ceilings
from offloadbench.kinds.stages import BUS, CORE, STORAGE
from offloadbench.store.published import Published
from offloadbench.store.result import SUSPECT


def above_ceilings(published: Iterable[Published]) -> Iterator[tuple[Published, Published]]:
    """Each rate beyond a stage that its own paper gives, and that stage.

    A stage that was timed only by its submissions is no ceiling. A rate above even that is
    `doubtful`, and the rest are `suspect`.
    """
    rates = [row for row in published if row.metric == "throughput"]
    stages = [row for row in rates if row.workload == "ceiling"]
    for row in rates:
        crossed = [stage for stage in stages if stage is not row and _crosses(row, stage)]
        firm = [stage for stage in crossed if stage.timed != "submit"]
        yield from [*_beyond(row, firm, SUSPECT), *_beyond(row, crossed, "doubtful")][:1]


def _crosses(row: Published, stage: Published) -> bool:
    if (row.study, row.platform) != (stage.study, stage.platform):
        return False
    if row.workload == "ceiling":
        return (row.engine, row.algorithm) == (stage.engine, stage.algorithm)
    in_hardware = row.engine == "hardware"
    crosses = {
        CORE: in_hardware and row.algorithm == stage.algorithm,
        BUS: in_hardware or row.workload == "sink",
        STORAGE: row.workload == "file" and row.timed != "cipher",
    }
    return crosses.get(stage.engine, True)


def _beyond(
    row: Published, stages: list[Published], status: str
) -> Iterator[tuple[Published, Published]]:
    def rate(stage: Published) -> float:
        return stage.value * (row.cores / stage.cores if stage.engine == CORE else 1)

    if slowest := min(stages, key=rate, default=None):
        judged = under_ceilings(row, {slowest.engine: rate(slowest)})
        if judged.status == SUSPECT:
            yield replace(judged, status=status), slowest
