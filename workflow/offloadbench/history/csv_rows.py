"""The points of a CSV file as spreadsheets save it: a row for each, or a column a series."""

import csv
import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import TYPE_CHECKING, TextIO

from offloadbench.names import fold, quoted
from offloadbench.store.notation import Unreadable

if TYPE_CHECKING:
    from _csv import Reader

# A title or a note may stand above the header.
MAX_HEADER_LINE = 20
REQUIRED = ("time", "series", "value")
BETTER = "better"
NO_VALUE = {"", "-", "na", "n/a", "#n/a", "nan", "null", "none"}
# What a wide file may call its times.
_TIMES = ("time", "date", "timestamp")
# A commit's hash is no series, even where it has only digits.
_LABELS = {"commit", "revision", "version", "build", "run", "id", ""}
_NUMBER = re.compile(
    r"[^\w]?[\d.,'\u2019 ]*\d[\d.,'\u2019 ]*(?:e[-+]?\d+)?(?:\W+\S*| ?[a-zµ/]{1,5})?", re.I
)
_INVISIBLE = re.compile(r"\x1b\[[\d;]*m|[\0\u00ad\u200b\u2060\ufeff]")
_POWERS = re.compile("([\u00b2\u00b3\u00b9\u2070-\u2079]+)")
# A line, and its time, series, value and better.
Point = tuple[int, list[str]]


class Sheet:
    def __init__(self, stream: TextIO) -> None:
        head = list(islice(stream, MAX_HEADER_LINE))
        self.header_line, self.delimiter, self._names = _find_header(head)
        self._header = [fold(name) for name in self._names]
        self._lines = chain(head[self.header_line :], stream)
        # The columns of a wide file that turned out to be no series.
        self.texts: list[str] = []

    def points(self) -> Iterator[Point]:
        for line, cells in self._long() if "series" in self._header else self._wide():
            if not cells[0] or not cells[1]:
                raise Unreadable(
                    line, "the row lacks its time or series. Fill it in, or remove a total or note."
                )
            if "\n" in cells[0] + cells[1]:
                raise Unreadable(line, "a cell runs over several lines. Close its quotation mark.")
            yield line, cells

    def _long(self) -> Iterator[Point]:
        header = self._header
        self._refuse_twins([name for name in header if name in (*REQUIRED, BETTER)])
        columns = [header.index(name) if name in header else -1 for name in (*REQUIRED, BETTER)]
        for line, row in self._rows():
            cells = [_cleaned(row[column]) for column in columns]
            if any(cells) and fold(cells[2]) != "value":
                yield line, cells

    def _wide(self) -> Iterator[Point]:
        header = self._header
        self._refuse_twins(list(filter(None, header)))
        time = next(header.index(name) for name in _TIMES if name in header)
        rows = [(line, list(map(_cleaned, row))) for line, row in self._rows()]
        ways = next((row for _, row in rows if fold(row[time]) == BETTER), [""] * len(header))
        rows = [
            (n, row) for n, row in rows if any(row) and fold(row[time]) not in (BETTER, *_TIMES)
        ]
        for column, name in enumerate(self._names):
            given = [(line, row) for line, row in rows if fold(row[column]) not in NO_VALUE]
            if column == time or not given:
                continue
            numbers = sum(bool(_NUMBER.fullmatch(row[column])) for _, row in given)
            if header[column] in (*_LABELS, *_TIMES) or 2 * numbers < len(given):
                self.texts.append(name)
                continue
            yield from ((n, [row[time], name, row[column], ways[column]]) for n, row in given)
        if self.texts and 2 * len({row[time] for _, row in rows}) <= len(rows):
            raise Unreadable(
                self.header_line,
                f"its times repeat, so {quoted(self.texts[0])} may name the series. If so, call "
                "that column series and the numbers value. If not, remove it.",
            )

    def _refuse_twins(self, names: list[str]) -> None:
        seen: set[str] = set()
        for name in names:
            if name in seen:
                raise Unreadable(self.header_line, f"two columns are named {name}. Rename one.")
            seen.add(name)

    def _rows(self) -> Iterator[tuple[int, list[str]]]:
        """Each is filled up to one cell more than the header has."""
        reader, width = _reader(self._lines, self.delimiter), len(self._header)
        try:
            for row in reader:
                line = self.header_line + reader.line_num
                if "".join(row[width:]).strip():
                    raise Unreadable(
                        line,
                        "the row has more cells than the header. Quote any that holds "
                        f"{self.delimiter!r}, or separate decimal commas with semicolons.",
                    )
                if row[:1] != ["```"]:
                    yield line, row + [""] * (width + 1 - len(row))
        except csv.Error as error:
            line = self.header_line + reader.line_num
            raise Unreadable(line, f"{error}. Close the quotation mark before this line.") from None


def _reader(lines: Iterator[str], delimiter: str) -> "Reader":
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=delimiter != "\t")


def _find_header(head: list[str]) -> tuple[int, str, list[str]]:
    """Its line, its delimiter and its names."""
    wide = []
    for number, line in enumerate(head, start=1):
        for delimiter in ",;\t|":
            with suppress(csv.Error):
                names = list(map(_cleaned, next(_reader(iter([line]), delimiter), [])))
                folded = set(map(fold, names))
                if folded >= set(REQUIRED):
                    return number, delimiter, names
                if len(names) > 1 and folded & set(_TIMES) and not folded & {"series", "value"}:
                    wide.append((number, delimiter, names))
    if not wide:
        raise Unreadable(
            1,
            "there is no header with the columns time, series and value, or with time and a column "
            "for each series. Add it, or rename them.",
        )
    # A title may have a comma and the word too. The header has most columns, and comes after it.
    widest = max(reversed(wide), key=lambda found: len(found[2]))
    return next(found for found in wide if found[1:] == widest[1:])


def _cleaned(cell: str) -> str:
    """What cannot be seen makes no new series. A power is kept, lest 10³ become 103."""
    if cell.isascii() and cell.isprintable():
        return cell.strip()
    parts = _POWERS.split(_INVISIBLE.sub("", cell))
    parts[::2] = [unicodedata.normalize("NFKC", part) for part in parts[::2]]
    return "".join(parts).strip()
