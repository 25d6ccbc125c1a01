"""The parts of a page. The template numbers them, and escapes all but a figure's drawing."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from offloadbench.report.results import Row

MAX_TABLE_ROWS = 400


@dataclass(frozen=True)
class Value:
    """A number in a table, over its interval."""

    text: str
    detail: str = ""


@dataclass(frozen=True)
class Table:
    caption: str
    headings: list[str]
    rows: list[list[str | Value]]

    @property
    def shown(self) -> list[list[str | Value]]:
        return self.rows[:MAX_TABLE_ROWS]

    @property
    def columns(self) -> list[tuple[int, bool]]:
        """Each column that holds something, and whether that is numbers."""
        filled = [[row[i] for row in self.shown if row[i]] for i in range(len(self.headings))]
        return [(i, isinstance(cells[0], Value)) for i, cells in enumerate(filled) if cells]


@dataclass(frozen=True)
class Drawing:
    caption: str
    svg: str
    evidence: list[str]


@dataclass(frozen=True)
class Section:
    title: str
    # A string is a paragraph.
    blocks: list[str | Table | Drawing] = field(default_factory=list)


def evidence_of(rows: Iterable[Row]) -> list[str]:
    return list(dict.fromkeys(row["evidence"] for row in rows))
