"""Ratios between the cells of one comparison."""

from collections.abc import Iterator
from dataclasses import replace

from offloadbench import stats
from offloadbench.analysis.axes import group
from offloadbench.analysis.fits import ratio
from offloadbench.kinds.engines import BASELINES, ENGINES
from offloadbench.kinds.workloads import WORKLOADS
from offloadbench.spec.cell import AFTER
from offloadbench.store.result import Figure, Result, Speedup


def speedups(summary: list[Result]) -> list[Speedup]:
    computing = (row for row in summary if not row.is_copy and row.path not in AFTER)
    sound = (row for row in computing if row.is_main and row.is_sound)
    return [
        _speedup(row, baseline)
        for rivals in group(sound, lambda row: row.comparison).values()
        for row in rivals
        for baseline in _baselines(row, rivals)
    ]


def _baselines(row: Result, rivals: list[Result]) -> Iterator[Result]:
    """Slower kinds of engine with the same compiler, and this engine with the first compiler."""
    for engine in BASELINES:
        builds = [other for other in rivals if other.engine == engine]
        if ENGINES[engine].in_kernel:
            builds = [other for other in builds if other.path == row.path]
        if engine == row.engine:
            yield from (other for other in builds[:1] if other is not row)
            return
        if row.compiler:
            builds = [other for other in builds if other.compiler == row.compiler]
        yield from builds[:1]


def better_over_worse(row: Result, baseline: Result) -> tuple[Result, Result]:
    """The order of division in which a ratio above one favours `row`."""
    return (row, baseline) if WORKLOADS[row.workload].higher_is_better else (baseline, row)


def _speedup(row: Result, baseline: Result) -> Speedup:
    top, bottom = better_over_worse(row, baseline)
    shared = top.rounds.keys() & bottom.rounds.keys() if row.attempt == baseline.attempt else set()
    if shared:
        found = stats.estimate([top.rounds[number] / bottom.rounds[number] for number in shared])
        figure = Figure(found.median, found.low, found.high, found.n)
    else:
        counts = (side.n for side in (row, baseline) if side.stopped != "deterministic")
        figure = replace(ratio(top, bottom), n=min(counts))
    figure = replace(figure, evidence=row.evidence, against=baseline.evidence, notes=row.notes)
    return Speedup(**vars(row.having(figure)), own=row, over=baseline, paired=bool(shared))
