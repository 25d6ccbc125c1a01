"""Reads a history from a CSV file of `time, series, value[, better]`, as spreadsheets save it."""

import csv
import re
import statistics
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import TextIO

from offloadbench.errors import BadInput
from offloadbench.history.series import History, Moment, Series
from offloadbench.names import fold, quoted
from offloadbench.store.night import read_acceptances
from offloadbench.store.notation import Unreadable, read_numbers, read_times

MAX_BYTES = 100_000_000
# A title or a note may stand above the header.
MAX_HEADER_LINE = 20
REQUIRED = ("time", "series", "value")
_INVISIBLE = re.compile(r"\x1b\[[\d;]*m|[\0\u00ad\u200b\u2060\ufeff]")
_POWERS = re.compile("([\u00b2\u00b3\u00b9\u2070-\u2079]+)")
_NO_VALUE = {"", "-", "na", "n/a", "#n/a", "nan", "null", "none"}


def read_csv_history(file: Path) -> History:
    if file.stat().st_size > MAX_BYTES:
        raise BadInput(f"{file}: the file is over the limit of 100 MB. Split it by series.")
    try:
        with file.open(encoding="utf-8-sig", newline="") as stream:
            moments, series = _read(stream)
    except UnicodeDecodeError:
        raise BadInput(f"{file}: this is not UTF-8 text. Save it as CSV in UTF-8.") from None
    except Unreadable as error:
        raise BadInput(f"{file}, line {error.line}: {error}") from None
    accepted = file.with_name(f"{file.name}.accepted.json")
    return History(moments, series, accepted, read_acceptances(accepted))


def _read(stream: TextIO) -> tuple[list[Moment], dict[str, Series]]:
    delimiter, header, header_line = _find_header(stream)
    # Each text is read once, and a fault in it is laid at the first line that has it.
    times: dict[str, int] = {}
    numbers: dict[str, int] = {}
    points: dict[str, list[tuple[str, str]]] = defaultdict(list)
    better: dict[str, str] = {}
    # Letter case and spacing make no new series. Each goes by its first spelling.
    names: dict[str, str] = {}
    respelt: dict[tuple[str, str], int] = {}
    for line, (time, spelling, value, way) in _rows(stream, delimiter, header, header_line):
        name = names.setdefault(" ".join(spelling.casefold().split()), spelling)
        if name != spelling:
            respelt[name, time] = line
        if way and better.setdefault(name, _direction(way, line)) != fold(way):
            raise Unreadable(line, f"{quoted(name)} is better both higher and lower. Choose one.")
        if fold(value) not in _NO_VALUE:
            times.setdefault(time, line)
            numbers.setdefault(value, line)
            points[name].append((time, value))
    if not points:
        raise Unreadable(header_line, "no row under this header has a value. Add some.")
    order, shown = read_times(times)
    values = read_numbers(numbers, usual_mark="," if delimiter == ";" else ".")
    series = {}
    for name in sorted(points):
        repeats = defaultdict(list)
        for time, value in points[name]:
            if (line := respelt.get((name, time), 0)) and order[time] in repeats:
                raise Unreadable(
                    line, f"{quoted(name)} has two spellings at one time. Tell the series apart."
                )
            repeats[order[time]].append(values[value])
        each = series[name] = Series(name, better.get(name) != "lower")
        each.moments.extend(sorted(repeats))
        each.values.extend(statistics.median(repeats[moment]) for moment in each.moments)
    return [Moment(time) for time in shown], series


def _find_header(stream: TextIO) -> tuple[str, list[str], int]:
    for number, line in enumerate(islice(stream, MAX_HEADER_LINE), start=1):
        for delimiter in ",;\t|":
            header = [fold(name).strip('"') for name in line.split(delimiter)]
            if set(header) >= set(REQUIRED):
                for name in (*REQUIRED, "better"):
                    if header.count(name) > 1:
                        raise Unreadable(number, f"two columns are named {name}. Rename one.")
                return delimiter, header, number
    raise Unreadable(
        1, "there is no header with the columns time, series and value. Add it, or rename them."
    )


def _rows(
    stream: TextIO, delimiter: str, header: list[str], header_line: int
) -> Iterator[tuple[int, list[str]]]:
    """The time, series, value and better of each row that holds something."""
    columns = [header.index(name) if name in header else -1 for name in (*REQUIRED, "better")]
    reader = csv.reader(stream, delimiter=delimiter, skipinitialspace=delimiter != "\t")
    try:
        for row in reader:
            line = header_line + reader.line_num
            if "".join(row[len(header) :]).strip():
                raise Unreadable(
                    line,
                    f"the row has more cells than the header. Quote any that holds {delimiter!r}, "
                    "or separate decimal commas with semicolons.",
                )
            row += [""] * (len(header) + 1)
            cells = [_cleaned(row[column]) for column in columns]
            if not any(cells) or fold(cells[2]) == "value" or row[0] == "```":
                continue
            if not cells[0] or not cells[1]:
                raise Unreadable(
                    line, "the row lacks its time or series. Fill it in, or remove a total or note."
                )
            if "\n" in cells[0] + cells[1]:
                raise Unreadable(line, "a cell runs over several lines. Close its quotation mark.")
            yield line, cells
    except csv.Error as error:
        line = header_line + reader.line_num
        raise Unreadable(line, f"{error}. Close the quotation mark before this line.") from None


def _cleaned(cell: str) -> str:
    """What cannot be seen makes no new series. A power is kept, lest 10³ become 103."""
    if cell.isascii() and cell.isprintable():
        return cell.strip()
    parts = _POWERS.split(_INVISIBLE.sub("", cell))
    parts[::2] = [unicodedata.normalize("NFKC", part) for part in parts[::2]]
    return "".join(parts).strip()


def _direction(text: str, line: int) -> str:
    if fold(text) not in ("higher", "lower"):
        raise Unreadable(line, f"better cannot be {quoted(text)}. Write higher or lower.")
    return fold(text)
