"""Throughput against area, and the designs that nothing beats."""

from collections.abc import Iterator
from typing import Any

from offloadbench.analysis.pareto import Point, beaten_by, trade_offs
from offloadbench.kinds.evidence import Evidence, Provenance
from offloadbench.report.blocks import (
    Block,
    Claim,
    Drawing,
    Row,
    Section,
    Table,
    Value,
    evidence_of,
    key_of,
)
from offloadbench.report.drawing import canvas
from offloadbench.report.results import Results
from offloadbench.report.words import counted, design_of, listed, task
from offloadbench.spec.cell import SWEPT_AXES

MAX_FIGURES, MAX_NAMED = 3, 4
_TITLE = "Throughput against area"
_BEST, _BEATEN, _UNPROVED = "nothing beats it", "beaten", "its clock is unproved"
_MARKS: dict[str, dict[str, Any]] = {
    _BEST: {"marker": "o", "color": canvas.DISTINCT[0], "markersize": 6},
    _BEATEN: {"marker": "o", "color": "0.45", "markerfacecolor": "white"},
    _UNPROVED: {"marker": "x", "color": canvas.DISTINCT[1], "markersize": 5},
}


def _trade_offs(results: Results) -> list[list[Point]]:
    """A forecast or a real board says more than the bare simulation of the same designs."""
    found = trade_offs(results.sound_rows, results.estimated_designs)
    return sorted(found, key=lambda points: points[0].row.rests_on_simulation)


def best_designs(results: Results) -> list[Claim]:
    """For the first screen, where the study sweeps."""
    swept = (
        points
        for points in _trade_offs(results)
        if any(point.row.axis(axis) for point in points for axis in SWEPT_AXES)
    )
    return _finding(results, next(swept, []))


def _finding(results: Results, points: list[Point]) -> list[Claim]:
    if not (best := [each.row for each in points if _standing(each, points) == _BEST]):
        return []
    names = [*map(design_of, best)] if len(best) <= MAX_NAMED else [counted(len(best), "design")]
    text = f"For {_case(results, points)}, nothing beats {listed(names)} in both speed and area."
    return [Claim.of(text, *best)]


def trade_off_sections(results: Results) -> Iterator[Section]:
    blocks: list[Block] = [
        "A design is beaten if another takes no more LUTs and is as fast, to within 2%, and is "
        "smaller or faster. A design whose clock is unproved beats no other. The LUTs include the "
        "shell, and are open-tool estimates for a 7-series part."
    ]
    for place, points in enumerate(found := _trade_offs(results)):
        blocks += [_drawing(results, points)] if place < MAX_FIGURES else []
        blocks.append(_table(results, points))
    if found:
        yield Section(_TITLE, blocks, _finding(results, found[0]))
    elif swept := [*dict.fromkeys(row.engine for row in results.sound_rows if row.parameters)]:
        advice = f"To draw it, add `area: [{', '.join(swept)}]` to the study, and run it again."
        yield Section(_TITLE, [advice])


def _case(results: Results, points: list[Point]) -> str:
    return f"{task(points[0].row)} on {results.site(points[0].row)}"


def _standing(point: Point, points: list[Point]) -> str:
    if not point.is_proved:
        return _UNPROVED
    return _BEATEN if beaten_by(point, points) else _BEST


def _table(results: Results, points: list[Point]) -> Table:
    rows = []
    for number, point in enumerate(points, start=1):
        row, standing, rival = point.row, _standing(point, points), beaten_by(point, points)
        standing = f"beaten by {design_of(rival.row)}" if rival and point.is_proved else standing
        clock = Value.exact(round(row.environment["clock_hz"] / 1e6, 1))
        numbers = [Value.exact(point.luts), clock, Value.of(row)]
        rows.append(Row([key_of(row)], [str(number), design_of(point.row), *numbers, standing]))
    headings = ["Point", "Design", "LUTs", "MHz", "MB/s", "Standing"]
    evidence = listed([*map(str, evidence_of(point.row for point in points))])
    return Table(f"The designs for {_case(results, points)} ({evidence}).", headings, list(rows))


def _drawing(results: Results, points: list[Point]) -> Drawing:
    figure, (panel,) = canvas.panels(1, 3)
    best = [point for point in points if _standing(point, points) == _BEST]
    edge = [point.luts for point in best], [point.row.value for point in best]
    panel.step(*edge, where="post", color=canvas.DISTINCT[0], linewidth=0.8)
    for standing, mark in _MARKS.items():
        if own := [point for point in points if _standing(point, points) == standing]:
            places = [point.luts for point in own], [point.row.value for point in own]
            panel.plot(*places, linestyle="none", label=standing, **mark)
    # Numbered as in the table, since names would overlap.
    for number, point in enumerate(points, start=1):
        place, offset = (point.luts, point.row.value), (5 if number % 2 else -5, 3)
        side = "left" if number % 2 else "right"
        panel.annotate(str(number), place, offset, textcoords="offset points", ha=side, size=7.5)
    evidence = evidence_of(point.row for point in points)
    panel.set(xlabel="7-series LUTs (estimate)", ylabel=f"Throughput (MB/s, {evidence[0]})")
    panel.margins(x=0.08, y=0.12)
    panel.set_ylim(bottom=0)
    panel.xaxis.set_major_formatter("{x:,.10g}")
    canvas.legend(figure)
    caption = f"Throughput against area, for {_case(results, points)}. The table names the points."
    return Drawing(caption, figure, [*evidence, Provenance([Evidence.OPEN_TOOLS])])
