"""Which rows of a summary belong together."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import fields
from operator import attrgetter
from typing import TypeVar

from offloadbench.spec.cell import SWEPT_AXES, Cell
from offloadbench.store.result import Result, column_of

K = TypeVar("K", bound=Hashable)
T = TypeVar("T")
AXES = tuple(column_of(each.name) for each in fields(Cell))


def group(rows: Iterable[T], key: Callable[[T], K]) -> dict[K, list[T]]:
    groups: dict[K, list[T]] = {}
    for row in rows:
        groups.setdefault(key(row), []).append(row)
    return groups


def varying(rows: Sequence[Result], axes: Iterable[str]) -> list[str]:
    """A variant's own clock or parameters are a value too, beside those that a study sweeps."""

    def values(axis: str) -> set[object]:
        if axis in SWEPT_AXES:
            return {row.axis(axis) for row in rows if row.board}
        return {row.axis(axis) for row in rows} - {None}

    return [axis for axis in axes if len(values(axis)) > 1]


def but_for(row: Result, *axes: str) -> tuple[object, ...]:
    """The same for cells that differ only in those axes."""
    return tuple(getattr(row, axis) for axis in AXES if axis not in axes)


def along(rows: Iterable[Result], axis: str, *free: str) -> list[list[Result]]:
    """Each set of two or more rows that differ only in `axis` and in `free`, in its order."""
    series = group((r for r in rows if r.axis(axis)), lambda row: but_for(row, axis, *free))
    return [sorted(each, key=attrgetter(axis)) for each in series.values() if len(each) > 1]
