"""How much of each added worker or core turns into speed."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from offloadbench.analysis.axes import along, but_for, group
from offloadbench.analysis.fits import ratio
from offloadbench.store.result import Figure, Result

_CORES = re.compile(r"-x([1-9]\d*)\b")


@dataclass(frozen=True)
class Step:
    row: Result
    count: int
    # Over the least count; and that as a share of the growth in the count.
    speedup: Figure
    efficiency: Figure


@dataclass(frozen=True)
class Scaling:
    # "workers" or "cores".
    of: str
    steps: list[Step]


def family_name(engine: str) -> str:
    """Variants whose names differ only in `-xN` are one design with N cores."""
    return _CORES.sub("-xN", engine)


def scalings(rows: Sequence[Result]) -> Iterator[Scaling]:
    """The series that differ only in workers or cores. `rows` are sound throughputs."""
    # The default depth grows with the workers, so it tells series apart only where it must.
    for loose in along(rows, "workers", "depth"):
        is_one = len({row.workers for row in loose}) == len(loose)
        for series in [loose] if is_one else along(loose, "workers"):
            yield Scaling("workers", _steps([(row.workers or 1, row) for row in series]))

    counted = ((int(found[1]), row) for row in rows if (found := _CORES.search(row.engine)))
    designs = group(counted, lambda each: (family_name(each[1].engine), but_for(each[1], "engine")))
    for steps in designs.values():
        if len(steps) > 1:
            yield Scaling("cores", _steps(sorted(steps, key=lambda each: each[0])))


def _steps(counted: list[tuple[int, Result]]) -> list[Step]:
    least, first = counted[0]
    steps = []
    for count, row in counted:
        speedup = Figure(1) if row is first else ratio(row, first)
        efficiency = speedup.through((least / count).__mul__)
        steps.append(Step(row, count, speedup, efficiency))
    return steps
