"""What a night adds to its run, and the changes that someone has accepted."""

from pathlib import Path

from pydantic import BaseModel

from offloadbench.store.records import read_record
from offloadbench.store.run import Run


class NightRecord(BaseModel):
    # When the confirming pass must end, in seconds since 1970.
    until: float
    least_change: float
    # Machine -> why it could not be measured, or not to the end.
    problems: dict[str, str] = {}
    out_of_time: bool = False
    # Series -> the change in percent that the confirming pass bore out.
    confirmed: dict[str, float] = {}
    # The suspects that it did not.
    dismissed: list[str] = []
    # Whether the night's news was delivered. If not, the next night repeats it.
    told: bool = False


class Acceptance(BaseModel):
    series: str
    # Of the change's first point.
    time: str
    # The new normal, or None for a cell that gives no number any more.
    level: float | None = None
    reason: str
    date: str


class Acceptances(BaseModel):
    accepted: list[Acceptance] = []


def night_file(run: Run) -> Path:
    return run.folder / "night.json"


def read_night(run: Run) -> NightRecord | None:
    return read_record(night_file(run), NightRecord) if night_file(run).exists() else None


def read_acceptances(file: Path) -> list[Acceptance]:
    return read_record(file, Acceptances).accepted if file.exists() else []
