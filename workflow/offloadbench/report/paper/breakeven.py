"""From which size an offload pays, and the lines that each engine follows."""

import math
from collections.abc import Iterator
from itertools import islice

from offloadbench.analysis import breakeven
from offloadbench.analysis.axes import along, group, varying
from offloadbench.analysis.breakeven import BreakEven, BreakEvenPoint, cpu_curve
from offloadbench.analysis.fits import Curve, Span, fit, is_bounded, time_curve
from offloadbench.report.blocks import (
    Claim,
    Drawing,
    Section,
    Table,
    TableRow,
    Value,
    evidence_of,
    size_of,
)
from offloadbench.report.drawing import canvas
from offloadbench.report.results import Results
from offloadbench.report.words import (
    SETTINGS,
    describe,
    interval,
    joined,
    number,
    rough_size,
    software_name,
)
from offloadbench.spec.cell import OPENSSL
from offloadbench.store.result import Figure, Result

MAX_BARS = 24
MAX_FINDINGS = 3
# A line that misses a point by more than this describes its engine only roughly.
POOR_FIT = 0.2
_INTRODUCTION = (
    "Each engine is fitted with time = set-up + size ÷ rate, by least squares of the relative "
    "error. The break-even is the size from which an offload stays ahead of software. Between two "
    "sizes that were run, each side follows the line through those two; outside them, its fit. "
    "Every interval here comes from the far ends of the medians' intervals, and so errs wide."
)


def break_even_sections(results: Results) -> Iterator[Section]:
    series = along(results.sound_rows, "size_bytes")
    if not series:
        return
    computing = [rows[0] for rows in series if not rows[0].is_copy]
    axes = varying(computing, ["workload", *SETTINGS])
    found = results.break_evens
    table, fits = _table(results, found, axes), _fits(results, series, axes)
    threats = []
    if poor := sum(fit(time_curve(rows)).misfit > POOR_FIT for rows in series):
        text = (
            f"{poor:,} of {len(series):,} fitted lines miss a point by over {POOR_FIT:.0%}: "
            "trust those only near the sizes that were run."
        )
        threats.append(Claim(text, fits))
    yield Section(
        "Break-even" if found else "Set-up and rate",
        [_INTRODUCTION, *_chart(results, found, axes), table, fits],
        findings=[Claim(text, table) for text in islice(_findings(results), MAX_FINDINGS)],
        threats=threats,
    )


def _size(size: float) -> str:
    return "never" if size == math.inf else rough_size(size) if size else "any size"


def _range(found: BreakEvenPoint) -> str:
    if found.verdict == breakeven.FEW_SAMPLES:
        return found.verdict
    low, high = _size(found.low), _size(found.high)
    return "" if low == high else f"{low} to {high}"


def from_size(found: BreakEvenPoint) -> str:
    """For a sentence, where the verdict is `always` or `from`."""
    if found.verdict == breakeven.ALWAYS:
        return "at every size"
    notes = joined(_range(found), found.is_extrapolated and "extrapolated")
    opening = f"from {rough_size(found.size)}" if found.size else "at every size"
    return f"{opening} [{notes}]" if notes else opening


def _value(found: BreakEvenPoint | None) -> Value | str:
    if found is None:
        return ""
    if found.verdict == breakeven.ONLY_SHORT:
        return Value(found.verdict)
    return Value(_size(found.size) + ("*" if found.is_extrapolated else ""), _range(found))


def _evidence(each: BreakEven) -> str:
    last = each.ratios[-1]
    return str(last.provenance) if last.is_measured else f"best case: {last.provenance.sides}"


def _findings(results: Results) -> Iterator[str]:
    """A simulated break-even leaves out the driver's time, and so stays out of the abstract."""
    measured = (
        each
        for each in results.break_evens
        if each.ratios[-1].is_measured and each.time.verdict != breakeven.FEW_SAMPLES
    )
    for machine, found in group(measured, lambda each: each.ratios[-1].machine).items():
        best = max(
            found,
            key=lambda e: (e.ratios[-1].over.engine == OPENSSL, bool(e.cpu), e.ratios[-1].value),
        )
        ratio, time, cpu = best.ratios[-1], best.time, best.cpu
        rival = software_name(ratio.over)
        outcome = {
            breakeven.NEVER: f"never overtakes {rival}",
            breakeven.ONLY_SHORT: f"is ahead of {rival} only for short requests",
            breakeven.UNCLEAR: f"does not clearly overtake {rival}",
        }.get(time.verdict) or f"is ahead of {rival} {from_size(time)}"
        if cpu and cpu.verdict in breakeven.PAYS:
            outcome += f", and takes less CPU time {from_size(cpu)}"
        case = describe(ratio, ["workload", "algorithm", "op"])
        yield f"On {machine}, {results.engine(ratio)} ({case}) {outcome} (measured)."


def _table(results: Results, found: list[BreakEven], axes: list[str]) -> Table:
    rows: list[TableRow] = []
    for each in found:
        last = each.ratios[-1]
        rows.append(
            [
                describe(last, axes),
                results.engine(last),
                results.engine(last.over),
                _value(each.time),
                _value(each.cpu),
                size_of(last),
                Value(f"{number(last.value)}×", interval(last)),
                _evidence(each),
            ]
        )
    caption = "The size from which each offload is ahead, above its interval."
    if any(c and c.is_extrapolated for each in found for c in (each.time, each.cpu)):
        caption += " * Outside the sizes that were run."
    if any(not each.ratios[-1].is_measured for each in found):
        caption += (
            " In a simulation the driver takes no time, so a board breaks even later, and its CPU "
            "time is not known."
        )
    headings = ["Case", "Engine", "Against", "In time", "In CPU time", "Largest", "Speedup there"]
    return Table(caption, [*headings, "Evidence"], rows)


def _chart(results: Results, found: list[BreakEven], axes: list[str]) -> Iterator[Drawing]:
    def pays(each: BreakEven) -> bool:
        return any(c and c.size < math.inf for c in (each.time, each.cpu))

    paying = sorted(filter(pays, found), key=lambda each: not each.ratios[-1].is_measured)
    if not (shown := paying[:MAX_BARS]):
        return
    ratios = [ratio for each in shown for ratio in each.ratios]
    sizes: list[float] = [ratio.size for ratio in ratios]
    sizes += [
        c.size for each in shown for c in (each.time, each.cpu) if c and 0 < c.size < math.inf
    ]
    left, right = max(1, min(sizes) / 4), 4 * max(sizes)
    has_cpu = any(each.cpu for each in shown)
    figure, panels = canvas.panels(1 + has_cpu, 0.8 + 0.3 * len(shown), share_y=True)
    for panel, cost in zip(panels, ("time", "CPU time"), strict=False):
        for place, each in enumerate(shown):
            crossing = each.time if cost == "time" else each.cpu
            text = "not known" if crossing is None else _size(crossing.size)
            if crossing and crossing.size < math.inf:
                low, start, high = (
                    min(max(size, left), right)
                    for size in (crossing.low, crossing.size, crossing.high)
                )
                style = canvas.bar_style(results, each.ratios[0])
                panel.barh(place, right - start, 0.6, left=start, **style)
                panel.hlines(place, low, high, color="black", linewidth=1)
            panel.annotate(
                text, (1.02, place), xycoords=panel.get_yaxis_transform(), va="center", size=7.5
            )
        powers = [4**n for n in range(32) if left <= 4**n <= right]
        canvas.size_axis(panel, powers, f"Sizes that take less {cost}", ticks=4 - has_cpu)
        panel.set(xlim=(left, right), ylim=(len(shown) - 0.5, -0.5))
        panel.grid(False, axis="y")
    own = varying([each.ratios[0] for each in shown], axes)
    names = (
        "; ".join(
            filter(None, [f"{results.engine(r)} over {results.engine(r.over)}", describe(r, own)])
        )
        for r in (each.ratios[0] for each in shown)
    )
    panels[0].set_yticks(range(len(shown)), [canvas.wrapped(name, 3, 2) for name in names])
    shared = describe(
        ratios[0], [axis for axis in ("workload", *SETTINGS) if axis in axes and axis not in own]
    )
    caption = (
        f"Where an offload pays{f' ({shared})' if shared else ''}. A line is the break-even's "
        "interval, and a hatched bar is a simulated best case."
    )
    if len(shown) < len(found):
        caption += f" These are {len(shown)} of the {len(found):,} in the table."
    yield Drawing(caption, figure, evidence_of(ratios))


def _term(term: Span, scale: float, curve: Curve) -> Value | str:
    low, middle, high = (scale * end for end in (term.low, term.middle, term.high))
    has_interval = number(low) != number(high) and all(map(is_bounded, curve.values()))
    return Value.of(Figure(middle, low, high) if has_interval else Figure(middle))


def _rate(slope: Span, curve: Curve) -> Value | str:
    if not slope.middle:
        return Value("unbounded")
    if not slope.low:
        return Value.rounded(1e-6 / slope.middle, f"at least {number(1e-6 / slope.high)}")
    return _term(Span(1 / slope.high, 1 / slope.middle, 1 / slope.low), 1e-6, curve)


def _fits(results: Results, series: list[list[Result]], axes: list[str]) -> Table:
    body: list[TableRow] = []
    for rows in series:
        times, cpu = time_curve(rows), cpu_curve(rows, results.beside)
        line = fit(times)
        costs: TableRow = ["", ""]
        if len(cpu) > 1:
            cpu_line = fit(cpu)
            costs = [_term(cpu_line.set_up, 1e6, cpu), _term(cpu_line.seconds_a_byte, 1e9, cpu)]
        body.append(
            [
                describe(rows[0], axes),
                results.engine(rows[0]),
                _term(line.set_up, 1e6, times),
                _rate(line.seconds_a_byte, times),
                # A line goes through any two points.
                Value.exact(line.misfit, ".1%") if len(rows) > 2 else "",
                *costs,
                joined(*evidence_of(rows)),
            ]
        )
    headings = ["Case", "Engine", "Set-up, µs", "Rate, MB/s", "Worst miss"]
    headings += ["CPU set-up, µs", "CPU, ns a byte", "Fitted to"]
    caption = "Time = set-up + size ÷ rate (modelled), and the same for the machine's CPU time."
    return Table(caption, headings, body)
