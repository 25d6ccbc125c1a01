"""A night's end: confirm the suspects, judge, and tell."""

import subprocess
import sys
import time
from dataclasses import replace

import yaml

from offloadbench.errors import OffloadbenchError
from offloadbench.history import alarms as judging
from offloadbench.history.dashboard import draw_dashboard
from offloadbench.history.night_summary import junit, markdown
from offloadbench.history.series import History
from offloadbench.history.stored_runs import read_history, read_points
from offloadbench.lab import locks
from offloadbench.plan.request import CONFIRMING, Request, workflow_command
from offloadbench.store.night import NightRecord, night_file
from offloadbench.store.records import read_manifest, write_record
from offloadbench.store.run import DASHBOARD, Run, write_atomically
from offloadbench.study.matrix import product_of

# So many keep the generated study well within a study's limit of 1 MiB.
MAX_SUSPECTS = 2000
NOTIFY_SECONDS = 300


def end_night(request: Request, record: NightRecord, may_confirm: bool) -> int:
    """Returns the exit status."""
    run = request.run
    write_record(night_file(run), record)
    with locks.working():
        history = read_history(run.folder.parent)
        if not history.moments or history.moments[-1].run != run.name:
            raise OffloadbenchError(
                f"{run.name} is not the newest night in {run.folder.parent}, so it is not judged. "
                "Check this machine's clock."
            )
        history.moments[-1] = replace(history.moments[-1], night=record)
        alarms = judging.judge(history)
    suspects = judging.suspects(history, alarms)
    if suspects and may_confirm and time.time() < record.until:
        _confirm(request, record, history, suspects)
        write_record(night_file(run), record)
    with locks.working():
        alarms = judging.judge(history) if record.confirmed else alarms
        summary = markdown(history, alarms)
        write_atomically(run.report.with_name("summary.md"), summary)
        write_atomically(run.report.with_name("junit.xml"), junit(history, alarms))
        draw_dashboard(history, alarms)
    print(f"{summary}\nDashboard: {DASHBOARD.absolute()}", flush=True)
    command = request.nightly.notify
    record.told = not command or not judging.news(history, alarms) or _notify(command, summary)
    write_record(night_file(run), record)
    return int(not record.told or any(alarm.stands for alarm in alarms))


def _confirm(
    request: Request, record: NightRecord, history: History, suspects: list[judging.Alarm]
) -> None:
    """Measure the suspects again as an ordinary run, and note the outcome in `record`."""
    by_name = {alarm.series.name: alarm for alarm in suspects}
    entries = read_manifest(request.run).cells
    cells = [entry.cell for entry in entries if entry.id in by_name][:MAX_SUSPECTS]
    study = {
        "title": f"The suspects of {request.run.name}",
        "seed": request.study.seed + 1,
        "budget": request.study.budget,
        "ceilings": False,
        "matrix": [product_of(cell) for cell in cells],
    }
    file = request.run.folder / "confirm.yaml"
    write_atomically(file, yaml.safe_dump(study, sort_keys=False, default_flow_style=None))
    again = Run(request.run.folder.with_name(f"{request.run.name[:56]}-confirm"))
    config = {**request.config, "study": str(file), "run": again.name, "night": CONFIRMING}
    subprocess.run(workflow_command(config), stdout=sys.stderr)
    try:
        points = read_points(again)
    except OffloadbenchError as error:
        print(f"The confirming pass gave nothing: {error}", file=sys.stderr)
        return
    for point in points:
        if point.value is not None and (suspect := by_name.get(point.series)):
            assert suspect.change
            if judging.is_confirmed(history, suspect, point.value):
                record.confirmed[point.series] = suspect.change.percent
            else:
                record.dismissed.append(point.series)


def _notify(command: str, summary: str) -> bool:
    try:
        subprocess.run(
            command, shell=True, input=summary.encode(), timeout=NOTIFY_SECONDS, check=True
        )
    except subprocess.SubprocessError as error:
        print(
            f"{error} Correct `notify` in the lab file: the next night tries again.",
            file=sys.stderr,
        )
        return False
    return True
