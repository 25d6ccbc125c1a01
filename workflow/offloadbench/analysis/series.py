"""A study's named series: our figures, and beside them the paper's."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from operator import attrgetter
from typing import Any, TypeVar

from offloadbench.analysis.axes import group, varying
from offloadbench.analysis.fits import ratio
from offloadbench.kinds.evidence import Evidence
from offloadbench.kinds.workloads import WORKLOADS
from offloadbench.spec.cell import DESIGN_AXES, FORECAST, REAL
from offloadbench.spec.parameters import is_within
from offloadbench.spec.tunnels import SATURATING
from offloadbench.store.published import AREA_UNITS, Published
from offloadbench.store.records import Synthesis
from offloadbench.store.result import Result, column_of

# A part of the study, as the manifest keeps it.
Keys = Mapping[str, Any]
R = TypeVar("R", bound=Result)
# A series has these at their defaults, unless it names them.
_UNUSUAL = ("output", "storage_rate", "tunnel")
# What a row of packets means by nothing.
_PACKET_DEFAULTS = {"aad": 0, "load": SATURATING}
# What tells the figures of one series apart, other than their size.
CASE = (
    *("algorithm", "op", "tunnel", "mode", "workers", "clients", "completion"),
    *("mix", "aad_bytes", "batch", "keys", "load", *DESIGN_AXES),
)


def _value(row: Result, axis: str) -> object:
    """The row's value on that axis, as a study writes it."""
    value = row.axis(column_of(axis)) or None
    if axis == "size" and row.mix:
        return row.mix
    if axis in _PACKET_DEFAULTS and row.batch:
        return value or _PACKET_DEFAULTS[axis]
    # A forecast stands for the board itself.
    if axis == "fabric" and value == FORECAST:
        return REAL
    if axis == "output" and row.workload == "file":
        return value or "file"
    return round(value * 1e6) if axis == "storage_rate" and value else value


def matches(row: Result, selection: Keys) -> bool:
    """An axis that does not apply to the row does not rule it out."""

    def has(axis: str, values: list[Any]) -> bool:
        if axis == "parameters" and row.board:
            return any(is_within(each, row.parameters) for each in values)
        return _value(row, axis) in (None, *values)

    return all(has(axis, values) for axis, values in selection.items())


def _is_in(row: Result, cells: Keys) -> bool:
    for axis in _UNUSUAL:
        if _value(row, axis) is None if axis in cells else row.axis(axis) is not None:
            return False
    return matches(row, cells)


def _as_rate(row: Result, own_rate: Result | None) -> Result:
    """The slowest stage of the cell's own rate bounds the rate by any clock."""
    ends = [row.size / end / 1e6 if end else None for end in (row.median, row.ci_high, row.ci_low)]
    bound = own_rate or row
    row = replace(row, ceiling=bound.ceiling, ceiling_stage=bound.ceiling_stage, unit="MB/s")
    if row.is_forecast:
        return row.through(lambda seconds: row.size / seconds / 1e6)
    return replace(row, median=ends[0], ci_low=ends[1], ci_high=ends[2])


def _per_core(row: R, cores: int) -> R:
    return replace(row.through(lambda x: x / cores), ceiling=row.ceiling and row.ceiling / cores)


def _per_cpu(row: R, cpu: Result) -> R:
    """Divides by the CPU load. The interval comes from the ends of both rows'."""
    low = high = None
    if row.ends and cpu.ends and cpu.ci_low:
        low, high = row.ends[0] / cpu.ends[1], row.ends[1] / cpu.ends[0]
    moved = {}
    if row.is_forecast:
        each = ratio(row, cpu)
        low, high, moved = each.ci_low, each.ci_high, dict(each.alternatives)
    row = replace(row, median=row.value / cpu.value, ci_low=low, ci_high=high, alternatives=moved)
    return replace(row, ceiling=None, unit=f"{row.unit} for each % of a core")


def _divided(
    series: Keys, metric: str | None, find: Callable[[Keys, str | None], list[R]], *key: str
) -> list[R]:
    """What `find` gives, over the series' `per`. The fields of `key` tell which load is whose."""
    rows, per = find(series, metric), series.get("per")
    if per != "cpu":
        return [_per_core(row, per) for row in rows] if per else rows
    whose, unclocked = attrgetter(*key), {k: v for k, v in series.items() if k != "clock"}
    loads = {whose(row): row for row in find(unclocked, "cpu") if row.median}
    return [_per_cpu(row, loads[whose(row)]) for row in rows if whose(row) in loads]


@dataclass(frozen=True)
class Sources:
    """All that a series can draw on."""

    summary: Sequence[Result]
    designs: Sequence[Synthesis]
    # Those of the study's paper.
    published: Sequence[Published]

    def cells(self, series: Keys) -> list[Result]:
        """Every row of the series' cells, with or without a number."""
        return [row for row in self.summary if "cells" in series and _is_in(row, series["cells"])]

    def ours(self, series: Keys, metric: str | None) -> list[Result]:
        """The sound figures."""
        return _divided(series, metric, self._ours, "cell")

    def theirs(self, series: Keys, metric: str | None) -> list[Published]:
        return _divided(series, metric, self._theirs, "where", "engine", "algorithm", "setup")

    def _ours(self, series: Keys, metric: str | None) -> list[Result]:
        if "design" in series:
            return self._area(series["design"], metric or "xc7_luts")
        wanted, cells = series.get("clock") or metric, self.cells(series)
        rows = [r for r in cells if (r.metric == wanted if wanted else r.is_main) and r.is_sound]
        if "clock" in series:
            own = "cipher_throughput" if wanted == "cipher_time" else "throughput"
            rates = {row.cell: row for row in cells if row.metric == own}
            rows = [_as_rate(row, rates.get(row.cell)) for row in rows if row.median]
        return rows

    def _area(self, design: str, metric: str) -> list[Result]:
        """The design's area. If a variant and a bare core share the name, the variant's."""
        named = (
            d for d in self.designs if d.design == design and d.figures.get(metric) is not None
        )
        return [
            Result(each.figures[metric], n=1, evidence=Evidence.OPEN_TOOLS, unit=AREA_UNITS[metric])
            for each in sorted(named, key=lambda each: each.scope != "variant")[:1]
        ]

    def _theirs(self, series: Keys, metric: str | None) -> list[Published]:
        wanted = series.get("published", {})
        metric = "throughput" if "clock" in series else metric
        metrics = [metric] if metric else [each.main_metric for each in WORKLOADS.values()]
        return [
            replace(row, algorithm=row.algorithm and row.algorithm.replace("+", "-"))
            for row in self.published
            if wanted and row.is_like(wanted) and ("metric" in wanted or row.metric in metrics)
        ]


@dataclass(frozen=True)
class Line:
    """One case of a series: our figures from one source by size, and the paper's."""

    name: str
    # The axes that tell it from the series' other cases.
    axes: list[str]
    ours: list[Result]
    theirs: list[Published]

    def pairs(self) -> Iterator[tuple[Result | None, Published | None]]:
        """A paper's only figure goes beside our largest size, unless we have its own."""
        ours, theirs = {row.size: row for row in self.ours}, {row.size: row for row in self.theirs}
        if ours and len(theirs) == 1 and not theirs.keys() & ours.keys():
            theirs = {self.ours[-1].size: self.theirs[0]}
        for size in sorted(ours.keys() | theirs.keys()):
            yield ours.get(size), theirs.get(size)


def lines_of(name: str, ours: list[Result], theirs: list[Published]) -> list[Line]:
    shared = varying(theirs, ("algorithm", "op"))
    axes = list(dict.fromkeys([*shared, *varying(ours, CASE)]))
    source = attrgetter(*axes, "machine", "engine", "path", "board", "fabric", "compiler")
    lines = []
    for rows in group(sorted(ours, key=lambda row: row.size), source).values():
        like = [t for t in theirs if all(t.axis(a) in (None, rows[0].axis(a)) for a in shared)]
        lines.append(Line(name, axes, rows, like))
    alone = (row for row in theirs if not any(row in line.theirs for line in lines))
    cases = group(alone, lambda row: tuple(map(row.axis, shared)))
    return lines + [Line(name, shared, [], rows) for rows in cases.values()]
