"""The parts of a page. The page numbers, escapes and exports them."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import matplotlib.figure

from offloadbench.kinds.evidence import ONLY_A_BOUND, Evidence, Provenance, Topic
from offloadbench.report.words import amount, interval, number
from offloadbench.spec.units import format_size
from offloadbench.store.result import SUSPECT, Figure, Result, Speedup

# A longer table is folded away.
OPEN_TABLE_ROWS = 14
MEASURED_ONLY = Provenance([Evidence.MEASURED])


@dataclass(frozen=True)
class Value:
    """A number in a table, over its interval."""

    text: str
    detail: str = ""
    # The same as numbers, for the table's CSV file.
    number: float | None = None
    ends: tuple[float, float] | None = None
    # Of those numbers, where the heading does not give it. And what they must be read with.
    unit: str = ""
    remark: str = ""

    @classmethod
    def of(cls, figure: Figure | None, suffix: str = "") -> "Value | str":
        if figure is None or figure.median is None:
            return ""
        text, ends = number(figure.median) + suffix, figure.ends
        if figure.about(Topic.BOUND):
            return cls(text, ONLY_A_BOUND, figure.median, remark=ONLY_A_BOUND)
        is_exact = len(set(map(number, ends or ()))) == 1 and figure.n == 1
        return cls(text, "" if is_exact else interval(figure), figure.median, ends)

    @classmethod
    def amount(cls, row: Result) -> "Value":
        """For a column of several units."""
        return cls(amount(row), interval(row), row.median, row.ends, row.unit)

    @classmethod
    def size(cls, size: int) -> "Value | str":
        return cls(format_size(size), number=size, unit="B") if size else ""

    @classmethod
    def percent(cls, figure: Figure | None) -> "Value | str":
        """In whole numbers, as a sentence gives them."""
        if figure is None:
            return ""
        ends = " to ".join(dict.fromkeys(f"{end:z,.0f}" for end in figure.ends or ()))
        text = f"{figure.value:z,.0f}"
        return cls(text, "" if ends == text else ends, figure.value, figure.ends)

    @classmethod
    def exact(cls, value: float | None, form: str = ",.10g") -> "Value | str":
        return "" if value is None else cls(format(value, form), number=value)

    @classmethod
    def rounded(cls, value: float, detail: str = "") -> "Value":
        return cls(number(value), detail, value, remark=detail)


TableRow = list[str | Value]


class Row(TableRow):
    """A table's row that a sentence can cite."""

    def __init__(self, about: Iterable[str], cells: Iterable[str | Value]) -> None:
        super().__init__(cells)
        self.about = tuple(about)


def key_of(row: Result) -> str:
    """What a Row or a Claim is about."""
    return f"{row.cell} over {row.over.cell}" if isinstance(row, Speedup) else row.cell


def size_of(row: Result) -> Value | str:
    """A mix has its name, and for a spreadsheet its mean."""
    return (
        Value(row.mix, number=row.size, unit="B", remark=row.mix)
        if row.mix
        else Value.size(row.size)
    )


def flagged(row: Result | None) -> Value | str:
    """A suspect rate is text, so that no spreadsheet takes it for a number."""
    if row and row.status == SUSPECT:
        return Value(f"{number(row.value)} (suspect)", interval(row))
    return Value.of(row)


@dataclass(frozen=True, eq=False)
class Table:
    """A page leaves out a table with no rows, and any empty column."""

    caption: str
    headings: list[str]
    rows: list[TableRow]
    # Whether it only repeats numbers, and links each to the row that holds it.
    is_digest: bool = False

    @property
    def is_long(self) -> bool:
        return len(self.rows) > OPEN_TABLE_ROWS

    @property
    def columns(self) -> list[tuple[int, bool]]:
        """Each column that holds something, and whether that is numbers."""
        filled = [[row[i] for row in self.rows if row[i]] for i in range(len(self.headings))]
        return [
            (i, any(isinstance(cell, Value) for cell in cells))
            for i, cells in enumerate(filled)
            if cells
        ]


@dataclass(frozen=True, eq=False)
class Drawing:
    caption: str
    figure: matplotlib.figure.Figure
    evidence: list[Provenance]


Exhibit = Table | Drawing
# A string is a paragraph.
Block = str | Exhibit


@dataclass(frozen=True)
class Claim:
    """Computed sentences. The page links each of their numbers to the row that holds it."""

    text: str
    shown_in: Exhibit | None = None
    # The keys of those rows. Without any, they are the rows of `shown_in`.
    about: tuple[str, ...] = ()

    @classmethod
    def of(cls, text: str, *rows: Result) -> "Claim":
        """A ratio is about both its sides too."""
        sides = [side for row in rows if isinstance(row, Speedup) for side in (row.own, row.over)]
        return cls(text, about=tuple(map(key_of, [*rows, *sides])))


@dataclass(frozen=True)
class Section:
    title: str
    blocks: list[Block] = field(default_factory=list)
    # What it adds to the abstract, to the conclusion, and to the threats to validity.
    findings: list[Claim] = field(default_factory=list)
    advice: list[Claim] = field(default_factory=list)
    threats: list[Claim] = field(default_factory=list)


def evidence_of(rows: Iterable[Result]) -> list[Provenance]:
    return list(dict.fromkeys(row.provenance for row in rows))
