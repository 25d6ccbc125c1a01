"""From each cell's samples to one row for each of its metrics."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from offloadbench import stats
from offloadbench.analysis.ceilings import under_ceilings
from offloadbench.analysis.fits import span
from offloadbench.analysis.forecast.boards import Forecasts
from offloadbench.analysis.limits import with_limits
from offloadbench.analysis.model import Figures, modelled_figures
from offloadbench.kinds.bases import BASES
from offloadbench.kinds.evidence import Note, Topic
from offloadbench.kinds.profiles import LEADING_METRIC, PROFILE_UNITS
from offloadbench.kinds.stages import BUS_LOOPBACK, BUS_SINK, FILE_IO, MEMORY_COPY, STORAGE
from offloadbench.kinds.workloads import UNITS, WORKLOADS
from offloadbench.store.forecasts import ForecastBoard
from offloadbench.store.measurements import Measurement
from offloadbench.store.result import OK, SUSPECT, Figure, Result

# The kernel counts CPU time in ticks of 10 ms, and each sample lasts a fifth of a second.
CPU_SAMPLES = 5
_ABSENT = {
    **dict.fromkeys(PROFILE_UNITS, "the profiler could not tell this"),
    **dict.fromkeys(["cycles_per_byte", "ipc", "cache_misses"], "perf has no such counter here"),
    "cpu": "no CPU figure: it takes the kernel's accounting, and a second of samples",
    "latency_p99": "a sample has under 100 requests",
    "cipher_throughput": "too short for this machine's clock",
}
# How far conditions may move between the samples of one cell.
STEADY_DEGREES, STEADY_FREQUENCY = 10, 1.05


class Summary:
    def __init__(
        self, cells: Mapping[str, Measurement], boards: Mapping[str, ForecastBoard]
    ) -> None:
        self._cells = cells
        self._sampled = {name: _figures(cell) for name, cell in cells.items()}
        self.forecasts = Forecasts(boards, cells, lambda n: (cells[n].row, self._sampled[n]))

    def rows(self) -> list[Result]:
        asked = (cell for cell in self._cells.values() if cell.planned.asked)
        return with_limits([row for cell in asked for row in self._rows(cell)])

    def swept(self) -> list[Result]:
        """Those that only a break-even needs."""
        swept = (cell for cell in self._cells.values() if cell.planned.is_swept)
        return [row for cell in swept for row in self._rows(cell) if row.is_sound]

    def stages(self) -> list[Result]:
        return [self._stage(name) for name, cell in self._cells.items() if cell.planned.stage]

    def _stage(self, name: str) -> Result:
        """A stage's row: in MB/s if it moves data, and else in microseconds."""
        row = self._cells[name].row
        row = replace(row, unit="MB/s" if row.size else "us")
        if row.status != OK:
            return row
        figure = self._sampled[name][metric := WORKLOADS[row.workload].main_metric]
        is_time = row.size and UNITS[metric] == "us"
        return row.having(figure.through(lambda time: row.size / time) if is_time else figure)

    def _rows(self, cell: Measurement) -> Iterator[Result]:
        row, basis = cell.row, BASES[cell.planned.basis]
        simulations = [self._cells[name] for name in cell.planned.simulations]
        host = self._cells.get(cell.planned.host_cell or "")
        sources = [*simulations, *filter(None, [host])] if simulations else [cell]
        if lacking := next((each.row for each in sources if each.row.status != OK), None):
            metric = LEADING_METRIC.get(row.profile or "") or WORKLOADS[row.workload].main_metric
            row = replace(
                row, status=lacking.status, reason=lacking.reason, stopped=lacking.stopped
            )
            yield replace(row, metric=metric, unit=UNITS[metric], failed_in=lacking.cell)
            return

        host_figures = self._sampled[host.row.cell] if host and host.row.status == OK else {}
        figures, timed = self._sampled[row.cell], sources[-1]
        if basis.is_priced:
            row, figures = self.forecasts.figures(cell)
        elif basis.is_modelled:
            simulated = {each.row.size: self._sampled[each.row.cell] for each in simulations}
            cpus = host and host.row.environment.get("cpus")
            figures = modelled_figures(row, simulated, host_figures, cpus or 1)
            row = replace(
                row, stopped=timed.row.stopped, environment=simulations[0].row.environment
            )
        warnings = [*self._warnings(row, timed), *map(Note.stored, cell.planned.notes or ())]
        strict, loose = self._stage_rates(cell)
        row, strict = replace(row, stage_rates=loose), cell.planned.ceilings | strict
        for metric in filter(figures.__contains__, UNITS):
            figure = figures[metric]
            figure = figure.noting(
                *warnings, basis.note if figure.evidence is basis.evidence else None
            )
            own = replace(
                row, metric=metric, unit=UNITS[metric], rounds=cell.values.get(metric, {})
            )
            storage = {}
            if host_figures and own.is_main and row.cache == "cold":
                # The storage's rate is itself measured, so it gets the benefit of its interval.
                storage[STORAGE] = span(host_figures[metric]).high
            own = under_ceilings(own.having(figure), strict | storage)
            yield replace(own, status=SUSPECT, reason=cell.fault) if cell.fault else own

    def _warnings(self, row: Result, timed: Measurement) -> Iterator[Note]:
        yield from _drifts(timed)
        yield from timed.notes
        if timed.in_memory and row.folder != "tmpfs":
            yield Note("the folder is in memory, not on a disk")

    def _stage_rates(self, cell: Measurement) -> tuple[dict[str, float], dict[str, float]]:
        """Of the stages that the cell crosses: those that it cannot outrun, and the rest."""
        strict, loose, row = {}, {}, cell.row
        for name, timed in cell.planned.stages.items():
            stage = self._stage(timed)
            if stage.median is None or (name == FILE_IO and row.cache == "cold"):
                continue
            # A shorter request may stay in a cache that the stage's own did not fit.
            if name in (BUS_LOOPBACK, BUS_SINK) and row.size >= stage.size:
                strict[name] = span(stage).high
            else:
                loose[name] = stage.value * ((row.workers or 1) if name == MEMORY_COPY else 1)
        return strict, loose


def _drifts(cell: Measurement) -> Iterator[Note]:
    clocks, degrees = (cell.values.get(m, {}).values() for m in ("cpu_frequency", "temperature"))
    if clocks and max(clocks) > min(clocks) * STEADY_FREQUENCY:
        text = f"the CPU's frequency moved between {min(clocks):.0f} and {max(clocks):.0f} MHz"
        yield Note(text, Topic.UNSTEADY)
    if degrees and max(degrees) - min(degrees) > STEADY_DEGREES:
        text = f"the temperature moved between {min(degrees):.0f} and {max(degrees):.0f} degC"
        yield Note(text, Topic.UNSTEADY)


def _figures(cell: Measurement) -> Figures:
    figures = {}
    for metric, rounds in cell.values.items():
        evidence = BASES[cell.planned.basis].evidence_of(metric)
        if len(rounds) < (CPU_SAMPLES if metric == "cpu" else 1):
            why = Note(_ABSENT.get(metric, "verified and not timed"))
            figures[metric] = Figure(evidence=evidence, notes=(why,))
        else:
            found = stats.estimate(list(rounds.values()))
            figures[metric] = Figure(found.median, found.low, found.high, found.n, evidence)
    return figures
