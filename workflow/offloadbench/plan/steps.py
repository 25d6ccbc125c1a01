"""Looks a forecast cell's parts up in the shipped counts, and names the cost of each count."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import cache

from offloadbench.errors import OffloadbenchError
from offloadbench.kinds import counted
from offloadbench.kinds.algorithms import own_algorithms
from offloadbench.kinds.algorithms.own import OwnAlgorithm
from offloadbench.kinds.counted import Case, Counts, Part, Style
from offloadbench.kinds.workloads import effective_path, workload_of
from offloadbench.spec.cell import OWN_C, POLLING, SOFTWARE, Cell
from offloadbench.spec.cpu import load_core
from offloadbench.spec.variant import load_variant
from offloadbench.store.counts import Curve, curve_of, read_curves
from offloadbench.store.forecasts import Offload, Step, Work


class NotCounted(Exception):
    """Its text is the reason for skipping the cell."""


class Steps:
    """`simulate` plans a simulation, and returns its id."""

    def __init__(self, core: str, clock_mhz: float, simulate: Callable[[Cell], str]) -> None:
        self._core, self._clock_mhz, self._simulate = core, clock_mhz, simulate

    def of(self, cell: Cell, part: Part) -> Step:
        if part.case == counted.ETHERNET:
            return Step(role=part.role, times=part.times, work={counted.NETWORK_PACKET: 1})
        counts = self._counts(part, part.size)
        for more in part.plus:
            for name, count in self._counts(more, more.size).items():
                counts[name] = counts.get(name, 0) + more.times * count
        counts = {name: count for name, count in counts.items() if name not in part.without}
        offload = self._offload(cell, part, counts) if part.simulated else None
        work = self._work(counts, part.case)
        return Step(role=part.role, times=part.times, work=work, offload=offload)

    def _curve(self, case: Case) -> Curve:
        core, is_software = load_core(self._core), case.code in (*SOFTWARE, OWN_C)
        if is_software and case.code not in core.lacks:
            for algorithm in own_algorithms(case.task.partition(" ")[0]):
                own = _own_curve(self._core, case, algorithm)
                if isinstance(own, str):
                    raise NotCounted(own)
                return own
        if curve := curve_of(self._core, case):
            return curve
        usual = (
            f"A forecast has no counts of {case.code} for a {core.title}. Measure it on a board."
        )
        raise NotCounted(core.lacks.get(case.code, usual))

    def _counts(self, part: Part, size: int) -> Counts:
        counts = self._curve(part.case).at(size)
        if part.less:
            call = self._curve(part.less).at(size)
            counts = counted.less(counts, {n: call[n] for n in call if n in counted.PLAIN})
        if part.case.style is not Style.STREAM:
            return counts
        # One request of each run begins the message and waits for its end.
        ends = (replace(part.case, style=style) for style in (Style.SUNK, Style.MESSAGE))
        whole = next(filter(None, (curve_of(self._core, case) for case in ends))).at(size)
        share = 1 / part.run
        return {
            name: (1 - share) * counts.get(name, 0) + share * whole.get(name, 0)
            for name in counts | whole
        }

    def _work(self, counts: Counts, case: Case) -> Work:
        work: Counter[str] = Counter()
        for name, count in counts.items():
            if count and name not in counted.SHAPE:
                cost, each = cost_of(self._core, name, case.task)
                work[cost] += count / each  # type: ignore[assignment]
        return {cost: float(f"{amount:.6g}") for cost, amount in work.items()}

    def _offload(self, cell: Cell, part: Part, counts: Counts) -> Offload:
        assert part.simulated and part.simulated.size
        least, stops = self._counts(part, 0), counts.get(counted.STOPS, 0)
        # A request of any size has these stops, as for a key or a tag.
        around = max(0, min(least.get(counted.STOPS, 0), stops) - 1)
        alone = {n: min(1, stops) * count for n, count in least.items() if n not in part.without}
        early, sleep = (
            self._work(self._curve(case).at(0), case)
            for case in counted.wait_cases(effective_path(cell))
        )
        simulated = workload_of(part.simulated).simulations(part.simulated)
        has_dma = load_variant(cell.design).has_dma
        return Offload(
            simulations=list(map(self._simulate, simulated)),
            size=part.simulated.size,
            times=part.simulated_times,
            clock_mhz=self._clock_mhz,
            has_dma=has_dma,
            bytes_in=counts.get(counted.BYTES_IN, 0),
            bytes_out=counts.get(counted.BYTES_OUT, 0),
            pieces=counts.get(counted.PIECES, 0),
            stops=stops,
            overlap=max(1, counts.get(counted.FULL_PIECES, 0) / (stops - around)) if stops else 1,
            alone=self._work(alone, part.case),
            waits=(early, sleep) if has_dma and cell.completion != POLLING else None,
        )


@cache
def _own_curve(core: str, case: Case, algorithm: OwnAlgorithm) -> Curve | str:
    """Or why there is none, so that a build which fails is tried once."""
    # Only this needs the emulators, which are slow to import.
    from offloadbench.measure.counting.own_software import own_curve

    try:
        return own_curve(core, case, algorithm)
    except OffloadbenchError as error:
        return f"The software of {algorithm.name} cannot be counted for a forecast: {error}"


@cache
def cost_of(core: str, count: str, task: str) -> tuple[str, float]:
    """The cost that prices a count, and how many of the count make one of the cost's unit."""
    costs = load_core(core).costs

    def likeness(name: str) -> tuple[bool, int]:
        """Of the task to the one whose speed is published: its direction, and then the rest."""
        ours, theirs = (re.split("[- ]", text) for text in (task, costs[name].of or ""))
        return ours[-1] == theirs[-1], len({*ours} & {*theirs})

    name = max((n for n, cost in costs.items() if count in (cost.prices or [n])), key=likeness)
    if not (published := costs[name].of):
        return name, 1
    return name, read_curves(core)[f"{published}: {Style.MESSAGE}"].each_byte(count)
