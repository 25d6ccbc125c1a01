"""Which designs nothing beats: no other is both as small and as fast."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from offloadbench.analysis.axes import but_for, group
from offloadbench.kinds.evidence import UNPROVED, Note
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


def with_routed_clocks(rows: Sequence[Result], designs: Sequence[Synthesis]) -> list[Result]:
    """Marks what was simulated or forecast at a faster clock than this run's routing reached."""
    routed = {d.design: d.figures.get("ecp5_mhz") for d in designs if d.scope == "variant"}

    def marked(row: Result) -> Result:
        mhz = routed.get(row.design)
        if not mhz or row.is_measured or not row.has_proved_clock:
            return row
        if row.environment.get("clock_hz", 0) <= 1e6 * mhz * (1 + TOLERANCE):
            return row
        text = f"{UNPROVED}: {row.design} routes at only {mhz:.3g} MHz on an ECP5"
        return row.noting(Note.stored(text))

    return list(map(marked, rows))


def trade_offs(rows: Sequence[Result], designs: Sequence[Synthesis]) -> Iterator[list[Point]]:
    """For each kind of work that several designs did: their throughputs at its largest size."""
    luts = {each.design: each.figures["xc7_luts"] for each in designs if each.scope == "variant"}
    rows = [r for r in rows if r.metric == "throughput" and r.is_offload and luts.get(r.design)]
    works = group(rows, lambda row: but_for(row, "engine", "size_bytes", *SWEPT_AXES))
    for own in works.values():
        size = max(row.size for row in own)
        points = [
            Point(row, luts[row.design] or 0, row.has_proved_clock)
            for row in own
            if row.size == size
        ]
        if len(points) > 1:
            yield sorted(points, key=lambda point: (point.luts, point.row.value))
