"""A column of numbers or dates in any country's notation. One column has one notation.

Each function takes the column's texts, with the line on which each first stands.
"""

import re
import warnings
from collections.abc import Mapping
from datetime import UTC, datetime, time

from dateutil import parser

from offloadbench.names import quoted

_PLAIN = str.maketrans("\u2212", "-", " '\u00a0\u2019\u202f")
_DAY_AND_MONTH = re.compile(r"(\d{1,2})([/.-])(\d{1,2})\2(\d{4}|\d\d)\b")


class Unreadable(ValueError):
    def __init__(self, line: int, message: str) -> None:
        super().__init__(message)
        self.line = line


def _pattern(mark: str) -> re.Pattern[str]:
    point, group = re.escape(mark), re.escape("." if mark == "," else ",")
    whole = rf"(\d*|[1-9]\d{{0,2}}({group}\d{{3}})+)"
    return re.compile(rf"[+-]?(?={point}?\d){whole}({point}\d*)?([eE][+-]?\d+)?", re.ASCII)


def read_numbers(lines: Mapping[str, int], usual_mark: str) -> dict[str, float]:
    other_mark = "." if usual_mark == "," else ","
    plain = {text: text.translate(_PLAIN) for text in lines}
    misfits = {}
    for mark in (usual_mark, other_mark):
        fits = _pattern(mark).fullmatch
        misfits[mark] = [text for text in lines if not fits(plain[text])]
    mark = min(misfits, key=lambda each: len(misfits[each]))
    for text in misfits[mark]:
        raise Unreadable(
            lines[text],
            f"{quoted(text)} is not a number with the decimal mark {mark!r}, as the others are. "
            "Correct it, and leave out any unit.",
        )
    doubtful = [text for text in lines if other_mark in text]
    # If every value has the mark, either reading gives the same changes.
    if not any(misfits.values()) and 0 < len(doubtful) < len(lines):
        raise Unreadable(
            lines[doubtful[0]],
            f"{quoted(doubtful[0])} is ambiguous: {other_mark!r} may mark thousands or decimals. "
            f"Write decimals with {usual_mark!r}, and leave thousands unmarked.",
        )
    standard = str.maketrans(mark, ".", "." if mark == "," else ",")
    numbers = {text: float(plain[text].translate(standard)) for text in lines}
    for text, number in numbers.items():
        if number and not 1e-100 < abs(number) < 1e100:
            raise Unreadable(lines[text], f"{quoted(text)} is out of range. Correct it.")
    return numbers


def read_times(lines: Mapping[str, int]) -> tuple[dict[str, int], list[str]]:
    """Each text's place in time, and how each place is shown. Plain numbers order themselves."""
    if all(re.fullmatch(r"\d{1,20}([.,]\d+)?", text) for text in lines):
        keys = {text: float(text.replace(",", ".")) for text in lines}
        shown = {key: text for text, key in keys.items()}
    else:
        day_first = _is_day_first(lines)
        dates = {text: _date(text, line, day_first) for text, line in lines.items()}
        keys = {text: d.replace(tzinfo=d.tzinfo or UTC).timestamp() for text, d in dates.items()}
        whole_days = all(date.timetz() == time() for date in dates.values())
        shown = {keys[text]: _in_iso(text, date, whole_days) for text, date in dates.items()}
    places = {key: place for place, key in enumerate(sorted(shown))}
    return {text: places[key] for text, key in keys.items()}, [shown[key] for key in places]


def _in_iso(text: str, date: datetime, whole_days: bool) -> str:
    if re.match(r"\d{4}-\d\d-\d\dT", text):
        return text
    return date.date().isoformat() if whole_days else date.isoformat()


def _is_day_first(lines: Mapping[str, int]) -> bool:
    dates = [found for text in lines if (found := _DAY_AND_MONTH.match(text))]
    day_first = [found.string for found in dates if int(found[1]) > 12]
    month_first = [found.string for found in dates if int(found[3]) > 12]
    # Nobody writes the month first with dots.
    doubtful = [found.string for found in dates if found[2] != "." and found[1] != found[3]]
    if day_first and month_first:
        problem = (
            f"{quoted(month_first[0])} has the month first, and {quoted(day_first[0])} the day"
        )
        culprit = month_first[0]
    elif doubtful and not day_first and not month_first:
        problem = f"the date {quoted(doubtful[0])} is ambiguous: day or month may come first"
        culprit = doubtful[0]
    else:
        return not month_first
    raise Unreadable(lines[culprit], f"{problem}. Write dates as YYYY-MM-DD.")


def _date(text: str, line: int, day_first: bool) -> datetime:
    # dateutil would take 2026-01-02 as year, day, month.
    day_first = day_first and bool(_DAY_AND_MONTH.match(text))
    try:
        with warnings.catch_warnings(action="error"):
            # It fills what the text lacks from the default, so two defaults must agree.
            first, second = (
                parser.parse(text[:64], dayfirst=day_first, default=datetime(year, month, 1))
                for year, month in ((2000, 1), (2004, 3))
            )
        if first == second:
            return first
    except (ValueError, OverflowError, parser.UnknownTimezoneWarning):
        pass
    raise Unreadable(
        line, f"{quoted(text)} is not a date. Write it as YYYY-MM-DD, or YYYY-MM-DDTHH:MM+01:00."
    )
