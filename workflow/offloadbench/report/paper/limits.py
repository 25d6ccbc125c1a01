"""The stage that limits each rate, and the stages that were timed alone."""

from collections.abc import Iterator, Sequence

from offloadbench.analysis.axes import group, varying
from offloadbench.kinds.stages import (
    BUS,
    BUS_LOOPBACK,
    BUS_SINK,
    CIPHER,
    CORE,
    CPU,
    FILE_IO,
    LINK,
    MEMORY_COPY,
    SET_UP,
    STORAGE,
    STORAGE_READ,
    STORAGE_WRITE,
)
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
from offloadbench.report.words import SETTINGS, amount, describe, interval, plural
from offloadbench.spec.cell import AFTER
from offloadbench.spec.tunnels import NONE
from offloadbench.store.result import OK, Result

MAX_BARS = 24
# From this share of a stage's rate, that stage is most of the time.
NEAR = 0.7
_ADDING_UP = "no one stage explains the rate, so speeding up that one alone gains little"
_REMEDIES = {
    CORE: "more cores or a faster clock would help",
    **dict.fromkeys(
        [BUS, BUS_LOOPBACK, BUS_SINK],
        "a wider or faster bus would help, and a faster core would not",
    ),
    SET_UP: "larger requests, or more of them in flight, would help",
    **dict.fromkeys(
        [STORAGE, STORAGE_READ, STORAGE_WRITE],
        "faster storage would help, and faster crypto would not",
    ),
    FILE_IO: "reading and writing take the time, so faster crypto gains little",
    LINK: "a faster link would help, and offload could only free the CPU",
    MEMORY_COPY: "only fewer copies would help",
    CIPHER: "faster crypto would help",
    CPU: "it gains from whatever takes work off that core",
}
_INTRODUCTION = (
    "A rate's limit is the slowest stage on its way. A share far below 100% means that several "
    "stages add up, or that the limit is none of those that were timed."
)


def limit_sections(results: Results) -> Iterator[Section]:
    limited = [row for row in results.speed_rows if row.limit_stage and row.status == OK]
    stages = results.stages
    if not limited and not stages:
        return
    axes = varying(limited, ["workload", *SETTINGS])
    table = _limits(results, limited, axes)
    drawings = [_shares(results, limited, axes)] if limited else []
    alone = _stages(stages)
    untimed = sum(stage.status != OK for stage in stages)
    doubt = f"{plural(untimed, 'stage')} could not be timed, so a limit may be named wrongly."
    yield Section(
        "What limits it",
        [_INTRODUCTION, *drawings, table, alone],
        advice=[Claim(text, table) for text in _advice(results, limited)],
        threats=[Claim(doubt, alone)] if untimed else [],
    )


def _percent(row: Result) -> float:
    return 100 * (row.limit_share or 0)


def _advice(results: Results, limited: list[Result]) -> Iterator[str]:
    """Advice for each workload's fastest hardware, or else its fastest software."""
    computing = (row for row in limited if row.path not in AFTER)
    for rows in group(computing, lambda row: row.workload).values():
        row = max(rows, key=lambda r: (bool(r.fabric), r.algorithm not in (None, NONE), r.value))
        stage = row.limit_stage
        case = describe(row, ["workload", "algorithm", "size_bytes", "tunnel", "link_rate"])
        remedy = _REMEDIES[str(stage)] if _percent(row) >= 100 * NEAR else _ADDING_UP
        yield (
            f"The slowest stage of {results.engine(row)} ({case}) is “{stage}”. It reaches "
            f"{row.limit_share:.0%} of that stage's rate ({row.provenance}): {remedy}."
        )


def _shares(results: Results, limited: list[Result], axes: list[str]) -> Drawing:
    series = group(limited, lambda row: (results.engine(row), describe(row, axes)))
    largest = [max(rows, key=lambda row: row.size) for rows in series.values()]
    # Where not all fit, the hardware is what the reader came for.
    rows = sorted(largest, key=lambda row: not row.fabric)[:MAX_BARS]
    figure, (plot,) = canvas.panels(1, 0.7 + 0.3 * len(rows))
    for place, row in enumerate(rows):
        bar = plot.barh(place, _percent(row), **canvas.bar_style(results, row))
        plot.bar_label(bar, [str(row.limit_stage)], padding=3, fontsize=8)
    names = (f"{results.engine(row)}, {describe(row, [*axes, 'size_bytes'])}" for row in rows)
    plot.set_yticks(range(len(rows)), [canvas.wrapped(name, 3.4, 2) for name in names])
    plot.set(xlim=(0, 135), xticks=range(0, 101, 25), ylim=(len(rows) - 0.5, -0.5))
    plot.set_xlabel("Share of the limiting stage's rate, %")
    plot.grid(False, axis="y")
    part = f" These are {len(rows)} of {len(largest)}." if len(rows) < len(largest) else ""
    caption = (
        "The limiting stage of each engine at its largest size, and how near it comes. "
        f"A hatched bar is not measured.{part}"
    )
    return Drawing(caption, figure, evidence_of(rows))


def _limits(results: Results, limited: list[Result], axes: list[str]) -> Table:
    rows: list[TableRow] = [
        [
            describe(row, axes),
            size_of(row),
            results.engine(row),
            Value.of(row),
            str(row.limit_stage),
            Value.exact(_percent(row), ".0f"),
            str(row.provenance),
        ]
        for row in limited
    ]
    headings = ["Case", "Size", "Engine", "MB/s", "Limit", "Share, %", "Evidence"]
    return Table("The limit of each rate.", headings, rows)


def _stages(stages: Sequence[Result]) -> Table:
    rows: list[TableRow] = []
    for stage in stages:
        design = ("engine", "board", "completion") if stage.fabric else ("folder",)
        is_timed = stage.median is not None
        rows.append(
            [
                str(stage.stage),
                describe(stage, [*design, "machine"]),
                size_of(stage),
                Value(amount(stage), interval(stage)) if is_timed else "",
                str(stage.provenance) if is_timed else f"{stage.status}: {stage.reason}",
            ]
        )
    headings = ["Stage", "Of", "Size", "Result", "Evidence"]
    return Table("Each stage alone, with no crypto.", headings, rows)
