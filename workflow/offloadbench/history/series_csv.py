"""Reads a history from a CSV file."""

import statistics
from collections import defaultdict
from pathlib import Path

from offloadbench.errors import BadInput
from offloadbench.history.csv_rows import NO_VALUE, Sheet
from offloadbench.history.series import History, Moment, Series
from offloadbench.names import fold, quoted
from offloadbench.store.night import read_acceptances
from offloadbench.store.notation import Unreadable, read_numbers, read_times

MAX_BYTES = 100_000_000


def read_csv_history(file: Path) -> History:
    if file.stat().st_size > MAX_BYTES:
        raise BadInput(f"{file}: the file is over the limit of 100 MB. Split it by series.")
    try:
        with file.open(encoding="utf-8-sig", newline="") as stream:
            sheet = Sheet(stream)
            moments, series = _read(sheet)
    except UnicodeDecodeError:
        raise BadInput(f"{file}: this is not UTF-8 text. Save it as CSV in UTF-8.") from None
    except Unreadable as error:
        raise BadInput(f"{file}, line {error.line}: {error}") from None
    accepted = file.with_name(f"{file.name}.accepted.json")
    passed_over = [f"Passing over the column {quoted(n)}: it holds no number." for n in sheet.texts]
    return History(moments, series, accepted, read_acceptances(accepted), passed_over)


def _read(sheet: Sheet) -> tuple[list[Moment], dict[str, Series]]:
    # Each text is read once, and a fault in it is laid at the first line that has it.
    times: dict[str, int] = {}
    numbers: dict[str, int] = {}
    points: dict[str, list[tuple[str, str]]] = defaultdict(list)
    better: dict[str, str] = {}
    # Letter case and spacing make no new series. Each goes by its first spelling.
    names: dict[str, str] = {}
    respelt: dict[tuple[str, str], int] = {}
    for line, (time, spelling, value, way) in sheet.points():
        name = names.setdefault(" ".join(spelling.casefold().split()), spelling)
        if name != spelling:
            respelt[name, time] = line
        if way and better.setdefault(name, _direction(way, line)) != fold(way):
            raise Unreadable(line, f"{quoted(name)} is better both higher and lower. Choose one.")
        if fold(value) not in NO_VALUE:
            times.setdefault(time, line)
            numbers.setdefault(value, line)
            points[name].append((time, value))
    if not points:
        raise Unreadable(sheet.header_line, "no row under this header has a value. Add some.")
    order, shown = read_times(times)
    values = read_numbers(numbers, usual_mark="," if sheet.delimiter == ";" else ".")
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


def _direction(text: str, line: int) -> str:
    if fold(text) not in ("higher", "lower"):
        raise Unreadable(line, f"better cannot be {quoted(text)}. Write higher or lower.")
    return fold(text)
