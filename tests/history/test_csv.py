"""`offloadbench regress FILE.csv`, and `accept` on such a file."""

import json
import random
from datetime import date, timedelta
from pathlib import Path

import pytest

from offloadbench.cli.regress import accept, regress
from offloadbench.errors import BadInput
from offloadbench.history import series_csv
from offloadbench.store.notation import Unreadable, read_numbers
from support.running import command

pytestmark = pytest.mark.usefixtures("folder")
FILE = Path("history.csv")
DAYS = [date(2026, 1, 1) + timedelta(days=n) for n in range(30)]
LEVELS = {"aes": (1050.25, 945.225, ""), "ping": (80.5, 64.4, "lower"), "sha": (7, 7, "higher")}
ROWS = [
    (day, name, levels[n >= 20], levels[2])
    for n, day in enumerate(DAYS)
    for name, levels in LEVELS.items()
]
EXPECTED = [("aes", "2026-01-21", -10, "regression"), ("ping", "2026-01-21", -20, "improvement")]


def text(rows=ROWS, delimiter=",", day=str, number=str):
    lines = [("time", "series", "value", "better")]
    lines += [(day(when), name, number(value), better) for when, name, value, better in rows]
    return "".join(delimiter.join(line) + "\n" for line in lines)


def judged(content, capsys, status=1):
    FILE.write_bytes(content.encode())
    assert regress(FILE, as_json=True) == status
    entries = json.loads(capsys.readouterr().out)
    return [(e["series"], e["time"], e["change_percent"], e["verdict"]) for e in entries]


def german(value):
    return f"{value:,}".translate(str.maketrans(",.", ".,"))


def wide(delimiter=",", number=str, extra=None):
    lines = [("Date", *LEVELS), ("better", *(levels[2] for levels in LEVELS.values()))]
    lines += [
        (str(day), *(number(levels[n >= 20]) for levels in LEVELS.values()))
        for n, day in enumerate(DAYS)
    ]
    more = [extra[0], "", *[extra[1]] * len(DAYS)] if extra else [""] * len(lines)
    return "".join(delimiter.join([*a, b]) + "\n" for a, b in zip(lines, more, strict=True))


SAVED_AS = {
    "clean": text(),
    "wide": wide(),
    "wide and german": "\ufeffDate;of each night\r\n" + wide(";", german),
    "wide with notes": wide(extra=("note", "as usual")),
    "wide with commits": wide(extra=("commit", "1234e56")),
    "wide and joined": wide() + wide(),
    "german": text(delimiter=";", day="{:%d.%m.%Y}".format, number=german),
    "semicolons and points": text(delimiter=";"),
    "quoted commas": text(number=lambda value: f'"{german(value)}"'),
    "thousands": text(number='"{:,}"'.format),
    "french": text(delimiter=";", number=lambda value: german(value).replace(".", "\u202f")),
    "tabs": text(delimiter="\t"),
    "spaces": text(delimiter=" , "),
    "bom and crlf": "\ufeff" + text().replace("\n", "\r\n"),
    "capitals": text().replace("time,series", "Time,SERIES").replace("lower", "Lower"),
    "respelt": text(ROWS[:30]) + text(ROWS[30:]).replace("aes", "AES\u00a0"),
    "empty rows": text().replace("\n", "\n,,,\n\n"),
    "a title": "sep=,\nOur nights, 2026\n\n" + text(),
    "two files joined": text(ROWS[:30]) + text(ROWS[30:]),
    "shuffled": text(random.Random(1).sample(ROWS, len(ROWS))),
    "day first": text(day="{:%d/%m/%Y}".format),
    "month first": text(day="{:%-m/%-d/%y}".format),
    "month names": text(day="{:%d-%b-%Y}".format),
    "midnight": text(day="{} 00:00:00".format),
    "gaps": text([*ROWS, (DAYS[3], "aes", "", ""), (DAYS[4], "aes", "#N/A", "")]),
    "repeats": text([*ROWS, *ROWS, (DAYS[25], "aes", 1, "")]),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_a_file_as_people_save_it_gives_the_same_changes(form, capsys):
    assert judged(SAVED_AS[form], capsys) == EXPECTED


def test_times_are_ordered_as_numbers_or_instants_and_not_as_text(capsys):
    builds = text(day=lambda day: str(80 + day.day))
    assert [time for _, time, *_ in judged(builds, capsys)] == ["101"] * 2
    zones = text(day=lambda day: f"{day}T02:00:00{('Z', '+01:00')[day.day % 2]}")
    assert [time for _, time, *_ in judged(zones, capsys)] == ["2026-01-21T02:00:00+01:00"] * 2


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("01/02/2026,a,1\n02/02/2026,a,1", "line 2: the date '01/02/2026' is ambiguous"),
        ("13/01/2026,a,1\n01/14/2026,a,1", "line 3: '01/14/2026' has the month first"),
        ("2026-02-30,a,1", "line 2: '2026-02-30' is not a date"),
        ("March 3,a,1", "line 2: 'March 3' is not a date"),
        ("2026-01-01,a,12 MB/s", "line 2: '12 MB/s' is not a number"),
        ("2026-01-01,a,1e999", "line 2: '1e999' is out of range"),
        ('2026-01-01,a,999\n2026-01-02,a,"1,002"', "line 3: '1,002' is ambiguous"),
        ('2026-01-01,a,1.5\n2026-01-02,a,"1,5"', "line 3: '1,5' is not a number with"),
        ("2026-01-01,a,1,5", "line 2: better cannot be '5'"),
        ("2026-01-01,a,1,5,lower", "line 2: the row has more cells"),
        ("2026-01-01,MB,1\n2026-01-01,Mb,8", "line 3: 'MB' has two spellings"),
        ("2026-01-01,,1", "line 2: the row lacks"),
        ('2026-01-01,"a,1\n2026-01-02,a,1', "line 3: a cell runs over several lines"),
        ("2026-01-01,a,1,lower\n2026-01-02,a,1,higher", "line 3: 'a' is better both"),
        ("", "line 1: no row under this header has a value"),
    ],
)
def test_a_fault_is_named_with_its_line(rows, message):
    FILE.write_text(f"time,series,value,better\n{rows}\n")
    with pytest.raises(BadInput, match=f"^history.csv, {message}"):
        regress(FILE, as_json=False)


def test_a_file_that_is_no_history_is_refused(monkeypatch):
    for content, message in [
        (b"day,name,speed\n", "no header"),
        (text().replace("series,value", "name,speed").encode(), "'name' may name the series"),
        (wide().replace("sha", "AES").encode(), "two columns are named aes"),
        (wide().replace("80.5", "80.5x3", 1).encode(), "line 3"),
        (text().encode("utf-16"), "UTF-8"),
    ]:
        FILE.write_bytes(content)
        with pytest.raises(BadInput, match=message):
            regress(FILE, as_json=False)
    monkeypatch.setattr(series_csv, "MAX_BYTES", 10)
    with pytest.raises(BadInput, match="over the limit"):
        regress(FILE, as_json=False)


def test_numbers_read_back_in_any_notation_or_are_refused():
    chance = random.Random(2)
    for _ in range(300):
        numbers = [round(chance.uniform(-1, 1) * 10 ** chance.randrange(8), 2) for _ in range(4)]
        marks = chance.choice([",.", ".,", " ,", "'."])
        texts = [f"{number:,.2f}".translate(str.maketrans(",.", marks)) for number in numbers]
        read = read_numbers(dict.fromkeys(texts, 1), chance.choice(",."))
        assert [read[each] for each in texts] == numbers
        noise = "".join(chance.choices("019.,e-+ _", k=chance.randrange(1, 7)))
        try:
            assert isinstance(read_numbers({noise: 1}, ".")[noise], float)
        except Unreadable as error:
            assert repr(noise) in str(error)


def test_a_regression_that_was_undone_is_listed_but_does_not_stand(capsys):
    rows = [(day, "aes", 80 if 10 <= n < 20 else 100, "") for n, day in enumerate(DAYS)]
    found = judged(text(rows), capsys, status=0)
    assert [entry[2:] for entry in found] == [(-20, "regression"), (25, "improvement")]


def test_a_count_that_leaves_zero_has_a_verdict_but_no_percentage(capsys):
    rows = [(day, "errors", 4 * (n >= 20), "lower") for n, day in enumerate(DAYS)]
    assert judged(text(rows), capsys) == [("errors", "2026-01-21", None, "regression")]


def test_accepting_a_change_does_not_accept_the_next(capsys):
    FILE.write_text(text())
    with pytest.raises(BadInput, match="nothing was accepted"):
        accept(["aes", "ping"], "a typo", FILE)
    assert regress(FILE, as_json=False) == 1
    accept(["a*"], "the new kernel is slower", FILE)
    assert regress(FILE, as_json=False) == 0
    assert "accepted: the new kernel is slower" in capsys.readouterr().out
    worse = [(DAYS[-1] + timedelta(days=n), "aes", 800, "") for n in (1, 2, 3)]
    assert len(judged(text(ROWS + worse), capsys, status=1)) == 3


def test_the_command_gives_each_status_and_keeps_a_name_as_text():
    FILE.write_text(text().replace("aes", "a\x1b[2Jes"))
    done = command("offloadbench", "regress", FILE)
    assert done.returncode == 1
    assert "a [2Jes  2026-01-21  -10.0%" in done.stdout
    assert command("offloadbench", "accept", "*", "--reason", "x", "--file", FILE).returncode == 0
    assert command("offloadbench", "regress", FILE, "--json").returncode == 0
    for arguments in (["absent.csv"], []):
        done = command("offloadbench", "regress", *arguments)
        assert (done.returncode, done.stderr.count("\n")) == (2, 1)


def test_what_cannot_be_seen_makes_no_new_series(capsys):
    marked = text().replace("aes", "\x1b[32maes\x1b[0m", 15).replace("ping", "ping\0\u200b", 15)
    assert judged(f"```csv\n{marked}```\n", capsys) == EXPECTED


def test_a_power_is_not_read_as_more_digits():
    FILE.write_text(text().replace("1050.25", "10³", 1))
    with pytest.raises(BadInput, match="line 2: '10³' is not a number"):
        regress(FILE, as_json=True)
