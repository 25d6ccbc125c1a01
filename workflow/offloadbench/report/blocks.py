"""The parts of a page. The page numbers, escapes and exports them."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

import matplotlib.figure

from offloadbench.kinds.evidence import Evidence, Provenance
from offloadbench.report.words import interval, number
from offloadbench.spec.units import format_size
from offloadbench.store.result import SUSPECT, Figure, Result

MAX_TABLE_ROWS = 400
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

    @classmethod
    def of(cls, figure: Figure | None, suffix: str = "") -> "Value | str":
        if figure is None or figure.median is None:
            return ""
        return cls(number(figure.median) + suffix, interval(figure), figure.median, figure.ends)

    @classmethod
    def exact(cls, value: float | None, form: str = ",.10g") -> "Value | str":
        return "" if value is None else cls(format(value, form), number=value)

    @classmethod
    def rounded(cls, value: float, detail: str = "") -> "Value":
        return cls(number(value), detail, value)


TableRow = list[str | Value]


def size_of(row: Result) -> Value | str:
    return Value(format_size(row.size)) if row.size else ""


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
    # Those whose figures it shows, for claims to link to.
    cells: Collection[str] = ()

    @property
    def shown(self) -> list[TableRow]:
        return self.rows[:MAX_TABLE_ROWS]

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
    cells: Collection[str] = ()


Exhibit = Table | Drawing
# A string is a paragraph.
Block = str | Exhibit


@dataclass(frozen=True)
class Claim:
    """Computed sentences, which the page follows with a link to what shows them."""

    text: str
    shown_in: Exhibit | None = None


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


def cells_of(rows: Iterable[Result]) -> set[str]:
    return {row.cell for row in rows}


def exhibits_by_cell(sections: Iterable[Section]) -> dict[str, Exhibit]:
    """For each cell, the first figure or table that shows it."""
    exhibits = [block for each in sections for block in each.blocks if not isinstance(block, str)]
    return {cell: exhibit for exhibit in reversed(exhibits) for cell in exhibit.cells}
