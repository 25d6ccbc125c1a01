"""The same cells in several runs, or on several machines."""

from collections.abc import Sequence
from dataclasses import replace

from offloadbench.analysis.axes import but_for, varying
from offloadbench.analysis.fits import ratio
from offloadbench.analysis.speedups import better_over_worse
from offloadbench.spec.cell import DESIGN_AXES
from offloadbench.store.result import Result, Speedup

# Where no side varies one of these, it is part of the set-up and not of the cell.
SET_UP_AXES = ("compiler", "board", "fabric", *DESIGN_AXES, "completion")


def set_up_axes(sides: Sequence[Sequence[Result]]) -> list[str]:
    return [axis for axis in SET_UP_AXES if not any(varying(rows, [axis]) for rows in sides)]


def matched(sides: Sequence[Sequence[Result]]) -> list[list[Result | None]]:
    """For each cell, its row on each side."""
    found: dict[object, list[Result | None]] = {}
    for place, rows in enumerate(sides):
        for row in rows:
            found.setdefault(but_for(row), [None] * len(sides))[place] = row
    return list(found.values())


def change(row: Result | None, reference: Result | None) -> Speedup | None:
    """The speedup over the reference, or None unless both rows are sound."""
    if not (row and reference and row.is_sound and reference.is_sound):
        return None
    figure = ratio(*better_over_worse(row, reference))
    figure = replace(figure, evidence=row.evidence, against=reference.evidence)
    return Speedup(**vars(row.having(figure)), own=row, over=reference, paired=False)
