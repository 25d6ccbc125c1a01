"""Samples: samples/CELL/ATTEMPT-ARTEFACTS/ROUND.json. None is ever changed or removed."""

import json
from datetime import UTC, datetime
from pathlib import Path

from offloadbench.kinds.evidence import Sample
from offloadbench.spec.cell import short_hash
from offloadbench.store.records import Attempt, read_json, read_record, write_record
from offloadbench.store.run import Run, write_atomically

_ATTEMPT = "attempt.json"


def new_attempt_name(earlier: list[Attempt]) -> str:
    """A count, which keeps attempts in order even if the clock is set back, and the time."""
    number = 1 + max((int(attempt.name.split("-")[0]) for attempt in earlier), default=0)
    return f"{number:04d}-{datetime.now(UTC):%Y%m%dT%H%M%S.%fZ}"


def attempt_folder(run: Run, attempt: Attempt) -> Path:
    artefacts = short_hash(attempt.artefacts)
    return run.samples / attempt.cell.id / f"{attempt.name}-{artefacts}"


def latest_attempt(run: Run, cell_id: str) -> Attempt | None:
    files = sorted((run.samples / cell_id).glob(f"*/{_ATTEMPT}"))
    return read_record(files[-1], Attempt) if files else None


def write_attempt(run: Run, attempt: Attempt) -> None:
    write_record(attempt_folder(run, attempt) / _ATTEMPT, attempt)


def write_logs(run: Run, attempt: Attempt, logs: dict[str, str]) -> None:
    for name, text in logs.items():
        write_atomically(attempt_folder(run, attempt) / f"{name}.log", text)


def read_samples(run: Run, attempt: Attempt) -> dict[int, Sample]:
    files = sorted(attempt_folder(run, attempt).glob("[0-9]*.json"))
    return {int(file.stem): read_json(file) for file in files}


def write_sample(run: Run, attempt: Attempt, round_number: int, sample: Sample) -> None:
    write_atomically(
        attempt_folder(run, attempt) / f"{round_number:04d}.json", json.dumps(sample) + "\n"
    )
