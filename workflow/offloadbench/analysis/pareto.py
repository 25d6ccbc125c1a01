"""Which designs nothing beats: no other is both as small and as fast."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from offloadbench.analysis.axes import but_for, group
from offloadbench.spec.cell import SWEPT_AXES
from offloadbench.stats import TOLERANCE
from offloadbench.store.records import Synthesis
from offloadbench.store.result import Result


@dataclass(frozen=True, eq=False)
class Point:
    row: Result
    luts: float
    # Whether its clock is within the variant's estimate, and within that of this run's routing.
    is_proved: bool

    def beats(self, other: "Point") -> bool:
        """A lead within the tolerance is none. A clock that may not be reached beats nothing."""
        lead = self.row.value / other.row.value
        is_better = self.luts < other.luts or lead > 1 + TOLERANCE
        is_as_good = self.luts <= other.luts and lead >= 1 / (1 + TOLERANCE)
        return self.is_proved and is_better and is_as_good


def beaten_by(point: Point, points: Sequence[Point]) -> Point | None:
    """The smallest that does."""
    better = (other for other in points if other.beats(point))
    return min(better, key=lambda other: (other.luts, -other.row.value), default=None)


def routed_below(row: Result, designs: Sequence[Synthesis]) -> float | None:
    """The design's clock after routing, in MHz, if the row's figures have a faster one."""
    for design in designs:
        routed = design.figures.get("ecp5_mhz")
        if routed and (design.scope, design.design) == ("variant", row.design):
            is_above = row.environment.get("clock_hz", 0) > 1e6 * routed * (1 + TOLERANCE)
            return routed if is_above and not row.is_measured else None
    return None


def trade_offs(rows: Sequence[Result], designs: Sequence[Synthesis]) -> Iterator[list[Point]]:
    """For each kind of work that several designs did: their throughputs at its largest size."""
    luts = {each.design: each.figures["xc7_luts"] for each in designs if each.scope == "variant"}
    rows = [r for r in rows if r.metric == "throughput" and r.is_offload and luts.get(r.design)]
    works = group(rows, lambda row: but_for(row, "engine", "size_bytes", *SWEPT_AXES))
    for own in works.values():
        size = max(row.size for row in own)
        points = [
            Point(
                row,
                luts[row.design] or 0,
                row.has_proved_clock and not routed_below(row, designs),
            )
            for row in own
            if row.size == size
        ]
        if len(points) > 1:
            yield sorted(points, key=lambda point: (point.luts, point.row.value))
