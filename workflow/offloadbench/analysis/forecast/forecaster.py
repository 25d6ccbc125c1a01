"""Gives a cell's figures at a board's costs, each with the range that their ends give it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

from offloadbench import stats
from offloadbench.analysis.forecast.formulas import Outcome, Priced
from offloadbench.analysis.forecast.timing import Hardware, Prices, seconds_of
from offloadbench.analysis.limits import FULL
from offloadbench.analysis.model import Figures, at_size
from offloadbench.kinds.evidence import Evidence, Note, Topic
from offloadbench.kinds.stages import BUS, CORE
from offloadbench.kinds.workloads import workload_of
from offloadbench.spec.cpu import CoreCost
from offloadbench.store.forecasts import ForecastBoard, Offload
from offloadbench.store.records import PlannedCell
from offloadbench.store.result import Figure, Result

# A simulation's id -> its row, and its figures.
Simulations = Callable[[str], tuple[Result, Figures]]
# A cost that moves a figure by less than this share is not worth a word.
_NOTABLE = 0.02


def _cycles(row: Result, figures: Figures) -> float:
    """Of one simulated request, at the row's clock."""
    seconds = figures["time"].value if "time" in figures else figures["latency"].value / 1e6
    return float(seconds * row.environment["clock_hz"])


@dataclass(frozen=True)
class Forecaster:
    board: ForecastBoard
    simulations: Simulations

    def seconds(self, values: Mapping[str, float]) -> dict[str, float]:
        """The prices, with those values in place of the costs' own."""
        return {
            name: seconds_of(cost, values.get(name, cost.value), self.board.cpu.clock_mhz)
            for name, cost in self.board.costs.items()
        }

    def priced(self, planned: PlannedCell) -> Priced:
        def hardware(offload: Offload) -> Hardware:
            return Hardware(self._simulated(offload), self._slower(offload, planned.ceilings))

        steps = [
            (step, hardware(step.offload) if step.offload else None) for step in planned.steps or ()
        ]
        return Priced(planned.cell, steps, self.board.cpu.count, Prices(self.seconds({})))

    def _slower(self, offload: Offload, ceilings: Mapping[str, float]) -> str:
        """The bus or the core. For one that declares no cycles, its longest simulation tells."""
        if CORE in ceilings or BUS not in ceilings:
            return BUS if ceilings.get(BUS, 0) < ceilings.get(CORE, 0) else CORE
        row, figures = self.simulations(offload.simulations[-1])
        rate = row.size / _cycles(row, figures) * offload.clock_mhz
        return BUS if rate >= FULL * ceilings[BUS] else CORE

    def _simulated(self, offload: Offload) -> float:
        found = [self.simulations(name) for name in offload.simulations]
        figures = at_size({row.size: each for row, each in found}, offload.size)
        longest, of_longest = found[-1]
        cycles = _cycles(longest, figures)
        if not offload.has_dma:
            # The simulation's time is that of its own register accesses, which are priced apart.
            cycles = of_longest["compute_cycles"].value * offload.size / longest.size
        return float(offload.times * cycles / offload.clock_mhz / 1e6)

    def forecast(self, planned: PlannedCell) -> tuple[Figures, Outcome]:
        priced = self.priced(planned)
        likely, usual = priced.outcome(), dict(priced.prices)

        def at(name: str, value: float) -> dict[str, float]:
            price = seconds_of(self.board.costs[name], value, self.board.cpu.clock_mhz)
            return replace(priced, prices=Prices(usual | {name: price})).outcome().metrics

        costs = {name: self.board.costs[name] for name in priced.prices.used}
        ends = {name: (at(name, cost.low), at(name, cost.high)) for name, cost in costs.items()}
        figures, bound = {}, workload_of(planned.cell).bound(planned.cell)
        for metric, value in likely.metrics.items():
            moved = {name: (low[metric], high[metric]) for name, (low, high) in ends.items()}
            moved = {name: pair for name, pair in moved.items() if pair != (value, value)}
            low, high = stats.spread(value, moved.values())
            figure = Figure(value, low, high, 1, Evidence.FORECAST, alternatives=moved)
            if (not bound or metric in bound) and metric not in likely.void:
                notes = bound.get(metric), likely.note, _deciding(figure, costs)
                figures[metric] = figure.noting(*notes)
        return figures, likely


def deciding_cost(figure: Figure) -> str | None:
    """The cost whose ends are furthest apart in the figure, if any moves it."""
    moves = {name: abs(high - low) for name, (low, high) in figure.alternatives.items()}
    name = max(moves, key=moves.__getitem__, default=None)
    return name if name and moves[name] > _NOTABLE * figure.value else None


def _deciding(figure: Figure, costs: Mapping[str, CoreCost]) -> Note | None:
    if not (name := deciding_cost(figure)):
        return None
    guess = "" if costs[name].source else ", which is a guess"
    return Note(f"the cost that matters most is {name}{guess}", Topic.DECIDING_COST)
