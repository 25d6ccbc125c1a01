"""Ratios between the cells of one comparison, and between boards."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from offloadbench import stats
from offloadbench.analysis.axes import but_for, group
from offloadbench.analysis.fits import ratio
from offloadbench.kinds.engines import BASELINES, ENGINES
from offloadbench.kinds.evidence import Topic
from offloadbench.kinds.workloads import WORKLOADS
from offloadbench.spec.cell import AFTER, DESIGN_AXES
from offloadbench.store.result import Figure, Result, Speedup


def speedups(summary: Iterable[Result], named: str | None = None) -> list[Speedup]:
    """`named` is the engine that a study gives as its baseline."""
    # Under a load, all that keep up have the same rate. loads.py compares those.
    computing = (row for row in summary if not row.is_copy and row.path not in AFTER)
    sound = [row for row in computing if row.is_main and row.is_sound and not row.load]
    comparisons = group(sound, lambda row: row.comparison).values()
    pairs = [
        (row, baseline)
        for rivals in comparisons
        for row in rivals
        for baseline in (*_baselines(row, rivals), *_named(row, rivals, named))
    ]
    offloads = [row for row in sound if row.is_offload]
    pairs += _over_the_first(offloads, lambda row: (row.comparison, row.path, row.completion))
    # Machines share their simulations, so only real boards and forecasts differ by machine.
    present = [row for row in offloads if not row.rests_on_simulation]
    pairs += _over_the_first(present, lambda row: but_for(row, "machine", "board"))
    return [_speedup(row, baseline) for row, baseline in dict.fromkeys(pairs)]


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


def _named(row: Result, rivals: list[Result], named: str | None) -> list[Result]:
    """Of that engine's cells, the one that is most like this one."""
    axes = ("fabric", "board", "path", *DESIGN_AXES, "completion", "compiler")
    builds = [other for other in rivals if other.engine == named != row.engine]
    return sorted(builds, key=lambda other: [other.axis(a) != row.axis(a) for a in axes])[:1]


def _over_the_first(
    rows: list[Result], key: Callable[[Result], object]
) -> Iterator[tuple[Result, Result]]:
    """Never across kinds of evidence: that would compare the methods, and not the hardware."""
    alike = group(rows, lambda row: (key(row), row.rests_on_simulation, row.is_forecast))
    return ((row, first) for first, *others in alike.values() for row in others)


def better_over_worse(row: Result, baseline: Result) -> tuple[Result, Result]:
    """The order of division in which a ratio above one favours `row`."""
    return (row, baseline) if WORKLOADS[row.workload].higher_is_better else (baseline, row)


def _speedup(row: Result, baseline: Result) -> Speedup:
    top, bottom = better_over_worse(row, baseline)
    shared = top.rounds.keys() & bottom.rounds.keys() if row.attempt == baseline.attempt else set()
    # Other programs may have disturbed each side in rounds of its own.
    if len(shared) < stats.MIN_SAMPLES <= min(top.n, bottom.n):
        shared = set()
    if shared:
        found = stats.estimate([top.rounds[number] / bottom.rounds[number] for number in shared])
        figure = Figure(found.median, found.low, found.high, found.n)
    else:
        counts = (side.n for side in (row, baseline) if side.stopped != "deterministic")
        figure = replace(ratio(top, bottom), n=min(counts, default=1))
    own = [note for note in row.notes if note.topic is not Topic.DECIDING_COST]
    busy = [
        note for note in baseline.notes if note.topic is Topic.BUSY and not row.about(Topic.BUSY)
    ]
    figure = replace(figure, evidence=row.evidence, against=baseline.evidence, notes=(*own, *busy))
    return Speedup(**vars(row.having(figure)), own=row, over=baseline, paired=bool(shared))
