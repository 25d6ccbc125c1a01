"""Turns the curves that were read from another tool's output into cells and samples."""

from collections import Counter

from offloadbench.importers.curve import Curve, Point
from offloadbench.kinds.evidence import Evidence
from offloadbench.spec.cell import Cell
from offloadbench.store.records import Attempt, PlannedCell
from offloadbench.store.run import Run
from offloadbench.store.samples import new_attempt_name, write_attempt, write_sample

# Repeats further apart than this were made under conditions that the paste does not show.
MAX_SPREAD = 1.25
MAX_WARNINGS = 5
Readings = dict[Cell, list[tuple[Curve, Point]]]


def _cell(curve: Curve, size: int, machine: str) -> Cell:
    axes = (curve.engine, machine, curve.algorithm, curve.op, size)
    return Cell("sink", *axes, workers=curve.workers, path=curve.path)


def _agree(one: Point, other: Point) -> bool:
    if one.fault or other.fault or not one.rate or not other.rate:
        return False
    return 1 / MAX_SPREAD < one.rate / other.rate < MAX_SPREAD


def as_cells(curves: list[Curve], machine: str) -> Readings:
    """Repeats that agree are samples of one cell. Any other goes to MACHINE-2, and so on."""
    readings: Readings = {}
    for curve in sorted(curves, key=lambda c: any(point.fault for point in c.points.values())):
        for number in range(1, len(curves) + 1):
            place = machine if number == 1 else f"{machine}-{number}"
            cells = {_cell(curve, size, place): point for size, point in curve.points.items()}
            if all(_agree(readings[c][0][1], p) for c, p in cells.items() if c in readings):
                break
        for cell, point in cells.items():
            readings.setdefault(cell, []).append((curve, point))
    return readings


def store_cell(run: Run, cell: Cell, found: list[tuple[Curve, Point]], inputs: str) -> PlannedCell:
    first, point = found[0]
    if point.rate is None:
        return PlannedCell(id=cell.id, cell=cell, basis=Evidence.PUBLISHED, skipped=point.fault)
    # A name of its own, since no two cells shared their rounds.
    name = f"{new_attempt_name([])}{cell.id[-12:]}"
    attempt = Attempt(cell=cell, name=name, inputs=inputs, status="ok")
    attempt.environment = {"openssl": first.openssl} if first.openssl else {}
    write_attempt(run, attempt)
    for number, (curve, point) in enumerate(found, start=1):
        notes = [f"imported from {curve.tool}, whose output nobody checked", *curve.warnings]
        sample = {"imported": point.rate, "line": point.line, "notes": notes, "fault": point.fault}
        write_sample(run, attempt, number, sample)
    return PlannedCell(id=cell.id, cell=cell, basis=Evidence.PUBLISHED, inputs=inputs)


def warnings_about(curves: list[Curve], readings: Readings, machine: str) -> list[str]:
    general = Counter(f"{curve.tool}: {text}." for curve in curves for text in curve.warnings)
    faults = [
        f"line {point.line}, {cell}: {point.fault}"
        for cell, found in readings.items()
        for _, point in found
        if point.fault
    ]
    if len(faults) > MAX_WARNINGS:
        faults[MAX_WARNINGS:] = [
            f"{len(faults) - MAX_WARNINGS} more have this fault. See the report."
        ]
    apart = dict.fromkeys(str(cell.machine) for cell in readings if cell.machine != machine)
    if apart:
        faults.append(f"repeats that disagree are kept apart, as {', '.join(list(apart)[:5])}.")
    return [*general, *faults]
