"""Figures of the workloads."""

from collections.abc import Callable, Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from offloadbench.analysis.axes import group
from offloadbench.kinds.workloads import WORKLOADS
from offloadbench.report.drawing import canvas, ceilings
from offloadbench.report.results import Results
from offloadbench.report.words import joined, number
from offloadbench.spec.cell import NOISA, OPENSSL
from offloadbench.spec.units import format_size
from offloadbench.store.result import SUSPECT, Result, Speedup

SPEEDUP_PANELS = 2
# A ceiling further beyond the longest bar would squeeze them all, and is only named.
CEILING_REACH = 1.5
_MOST_SHADE = 0.7


def line(results: Results, axes: Axes, rows: Sequence[Result], label: str | None) -> None:
    style = canvas.line_style(results, rows[0])
    axes.plot(*canvas.points(results, rows), label=label, **style)
    if bounded := [(row.size, *row.ends) for row in rows if row.ends]:
        x, low, high = zip(*bounded, strict=True)
        axes.vlines(x, low, high, color=style["color"], linewidth=1)


def series(results: Results, axes: Axes, rows: Sequence[Result], named: bool = True) -> None:
    """A line for each engine. It runs on where the evidence changes, in the style of that."""
    for engine, points in group(rows, results.engine).items():
        points.sort(key=lambda row: row.size)
        before: Result | None = None
        for kind, part in group(points, lambda row: row.evidence).items():
            line(results, axes, part, f"{engine} ({kind})" if named else None)
            if before and before.size < part[0].size:
                ends = canvas.points(results, [before, part[0]])
                axes.plot(*ends, **canvas.line_style(results, part[0]), markersize=0)
            before = part[-1]


def axis_label(row: Result) -> str:
    return WORKLOADS[row.workload].labels[row.metric]


def mark_suspects(axes: Axes, rows: list[Result]) -> None:
    if points := [(row.size, row.value) for row in rows if row.status == SUSPECT]:
        x, y = zip(*points, strict=True)
        axes.scatter(x, y, 90, "red", marker="x", zorder=5, label="suspect: above its ceiling")


def drawn_ratios(results: Results, rows: list[Result]) -> dict[str, list[Speedup]]:
    """By baseline: OpenSSL with and without its instructions come first."""
    ratios = (ratio for row in rows for ratio in results.ratios.get(row.cell, []))
    by_baseline = group(ratios, lambda ratio: results.engine(ratio.over))
    chosen = sorted(
        by_baseline, key=lambda name: by_baseline[name][0].over.engine not in (OPENSSL, NOISA)
    )
    return {name: by_baseline[name] for name in chosen[:SPEEDUP_PANELS]}


def against_size(results: Results, rows: list[Result]) -> Figure:
    """The main metric under its ceilings, and beside it the speedups over each baseline."""
    ratios = drawn_ratios(results, rows)
    figure = Figure((canvas.WIDTH_INCHES, 3.1 if len(ratios) > 1 else 2.8), layout="constrained")
    grid = figure.add_gridspec(max(1, len(ratios)), 2, width_ratios=(1.3, 1))
    main = figure.add_subplot(grid[:, 0] if ratios else grid[:, :])
    series(results, main, rows)
    ends = ceilings.draw(results, main, rows)
    mark_suspects(main, rows)
    main.set_ylabel(axis_label(rows[0]))
    sizes = [row.size for row in rows]
    size_label = WORKLOADS[rows[0].workload].size_label
    canvas.size_axis(main, sizes, size_label)
    canvas.logarithmic(main, "y")
    canvas.untangle(main)
    ceilings.name(main, ends)

    for place, (baseline, over) in enumerate(ratios.items()):
        panel = figure.add_subplot(grid[place, 1])
        series(results, panel, over, named=False)
        panel.axhline(1, color="0.3", linewidth=0.8)
        panel.set_title(canvas.wrapped(f"Over {baseline}", 2.2, lines=2), size=8, pad=3)
        panel.set_ylabel("Speedup (×)")
        is_last = place == len(ratios) - 1
        canvas.size_axis(panel, sizes, size_label if is_last else "", ticks=4)
        panel.tick_params(labelbottom=is_last)
        panel.set_xlim(main.get_xlim())
        canvas.logarithmic(panel, "y", ticks=8 // len(ratios))
        canvas.untangle(panel)
    canvas.legend(figure)
    return figure


def _bar_labels(panel: Axes, bars: list[Result], places: list[float], reach: float) -> None:
    """Each value, after an outline that goes up to its lowest ceiling if that is within reach."""
    for bar, place in zip(bars, places, strict=True):
        text = joined(number(bar.value), bar.status == SUSPECT and SUSPECT, by=" ")
        end = bar.ci_high or bar.value
        if stages := ceilings.stages_of(bar):
            stage = min(stages, key=stages.__getitem__)
            text += f" ({stage}: {number(stages[stage])})"
            if stages[stage] <= reach:
                panel.barh(place, stages[stage], 0.8, fill=False, edgecolor="0.5", linewidth=0.5)
                end = max(end, stages[stage])
        panel.annotate(text, (end, place), (3, 0), textcoords="offset points", va="center", size=7)


def side_by_side(
    results: Results, rows: list[Result], name: Callable[[Result], str], metrics: Sequence[str]
) -> Figure:
    """Bars for cells that lie on no size axis: a group for each name, a panel for each metric."""
    places: dict[str, float] = {}
    ticks: dict[str, float] = {}
    for label, members in group(rows, name).items():
        top = len(places) + 0.7 * len(ticks)
        places |= {row.cell: top + i for i, row in enumerate(members)}
        ticks[label] = top + (len(members) - 1) / 2
    height = 1 + 0.2 * max(places.values())
    figure, axes = canvas.panels(len(metrics), height, share_y=True)

    # One engine's paths, ports and builds are shades of its colour.
    shades = {
        label: _MOST_SHADE * place / max(len(labels) - 1, 2)
        for own in group(rows, lambda row: row.engine).values()
        for labels in [dict.fromkeys(map(results.engine, own))]
        for place, label in enumerate(labels)
    }

    for panel, metric in zip(axes, metrics, strict=True):
        every = [bar for row in rows if (bar := results.beside(row, metric))]
        for label, bars in group(
            every, lambda row: f"{results.engine(row)} ({row.provenance})"
        ).items():
            style = canvas.bar_style(results, bars[0])
            style["color"] = canvas.shade(style["color"], shades[results.engine(bars[0])])
            panel.barh(
                [places[bar.cell] for bar in bars],
                [bar.value for bar in bars],
                xerr=canvas.whiskers(bars),
                height=0.9,
                **style,
                label=label,
                error_kw={"linewidth": 0.8},
            )
        reach = CEILING_REACH * max((bar.value for bar in every), default=0)
        _bar_labels(panel, every, [places[bar.cell] for bar in every], reach)
        panel.set_xlabel(WORKLOADS[rows[0].workload].labels[metric])
        panel.margins(x=0.1)
        panel.xaxis.set_major_formatter("{x:,.10g}")
        panel.locator_params(axis="x", nbins=8 // len(metrics) + 1)
        panel.grid(axis="y", visible=False)
    axes[0].set_yticks(list(ticks.values()), [canvas.wrapped(tick, 2.4, lines=2) for tick in ticks])
    axes[0].set_ylim(max(places.values()) + 0.7, -0.7)
    canvas.legend(figure)
    return figure


def distributions(results: Results, rows: list[Result]) -> Figure:
    """A panel for each size."""
    by_size = group(rows, lambda row: row.size)
    figure, axes = canvas.panels(len(by_size), 2.6, share_y=True)
    for panel, (size, members) in zip(axes, by_size.items(), strict=True):
        for row in members:
            # The slowest request is one interruption, and would squeeze all the rest.
            curve = row.percentiles[:100]
            label = f"{results.engine(row)} (measured)"
            style = canvas.line_style(results, row)
            panel.step(curve, range(len(curve)), label=label, markevery=25, **style)
        panel.set(title=format_size(size), xlabel="Latency (µs)")
        canvas.logarithmic(panel, "x", ticks=4)
    axes[0].set_ylabel("Requests done (%)")
    canvas.legend(figure)
    return figure
