"""Judging a history, and accepting what changed."""

import json
import sys
from datetime import UTC, datetime
from fnmatch import fnmatchcase
from pathlib import Path

from offloadbench.errors import BadInput
from offloadbench.history import words
from offloadbench.history.alarms import Alarm, by_cause, judge
from offloadbench.history.dashboard import draw_dashboard
from offloadbench.history.series import History
from offloadbench.history.series_csv import read_csv_history
from offloadbench.history.stored_runs import read_history
from offloadbench.names import quoted
from offloadbench.report.words import plural
from offloadbench.store.night import Acceptance, Acceptances
from offloadbench.store.records import write_record
from offloadbench.store.run import DASHBOARD, RESULTS


def _read(file: Path | None) -> History:
    history = read_csv_history(file) if file else read_history(RESULTS)
    for message in history.passed_over:
        print(words.printable(message), file=sys.stderr)
    if not history.moments:
        raise BadInput(
            f"{RESULTS} holds no run to judge. Make one with `snakemake --profile nightly`, "
            "change to the lab's folder, or name a CSV file."
        )
    return history


def regress(file: Path | None, as_json: bool) -> int:
    """Returns the exit status."""
    history = _read(file)
    alarms = judge(history)
    raised = [alarm for alarm in alarms if alarm.raised is not None]
    if as_json:
        print(json.dumps([words.as_json(alarm) for alarm in raised], indent=1))
    else:
        _list(raised)
    print(f"{words.verdict(history, alarms)}.", file=sys.stderr)
    if unconfirmed := len(alarms) - len(raised):
        print(f"Left out: {plural(unconfirmed, 'unconfirmed change')}.", file=sys.stderr)
    if file is None:
        draw_dashboard(history, alarms)
        print(f"Dashboard: {DASHBOARD.absolute()}", file=sys.stderr)
    return int(any(alarm.stands for alarm in alarms))


def _list(alarms: list[Alarm]) -> None:
    for group in by_cause(alarms):
        print(words.printable(f"{words.heading(group)}. {words.cause(group)}".strip()))
        for alarm in group:
            columns = (alarm.series.name, alarm.first.time, words.size(alarm), alarm.verdict)
            print(words.printable("  ".join(["", *columns, words.state(alarm)])).rstrip())


def accept(patterns: list[str], reason: str, file: Path | None) -> None:
    if not reason.strip():
        raise BadInput("--reason is empty. Say why the change is the new normal.")
    history = _read(file)
    standing = [alarm for alarm in judge(history) if alarm.stands]
    chosen: dict[int, Alarm] = {}
    for pattern in patterns:
        found = [alarm for alarm in standing if pattern in (alarm.series.name, alarm.first.run)]
        found = found or [alarm for alarm in standing if fnmatchcase(alarm.series.name, pattern)]
        if not found:
            raise BadInput(
                f"No standing regression has the series or first run {quoted(pattern)}, and "
                "nothing was accepted. `offloadbench regress` lists them."
            )
        chosen |= {id(alarm): alarm for alarm in found}
    date = f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}"
    for alarm in chosen.values():
        name, time, level = alarm.series.name, alarm.first.time, alarm.change and alarm.change.after
        history.acceptances.append(
            Acceptance(series=name, time=time, level=level, reason=reason.strip(), date=date)
        )
    write_record(history.acceptance_file, Acceptances(accepted=history.acceptances))
    for alarm in chosen.values():
        print(words.printable(f"Accepted {alarm.series.name}: {words.size(alarm)}"))
    if file is None:
        draw_dashboard(history, judge(history))
