"""Samples: samples/CELL/ATTEMPT-ARTEFACTS/ROUND.json. None is ever changed or removed."""

import json
from collections.abc import Iterable
from datetime import UTC, datetime
from pathlib import Path

from offloadbench.kinds.bases import Basis
from offloadbench.kinds.evidence import Sample
from offloadbench.spec.cell import Cell, short_hash
from offloadbench.store.records import Attempt, Damaged, read_json, read_record, write_record
from offloadbench.store.run import Run, write_atomically

_ATTEMPT = "attempt.json"


def new_attempt_name(run: Run, cells: Iterable[Cell]) -> str:
    """A count, which keeps attempts in order even if the clock is set back, and the time."""
    earlier = (each for cell in cells for each in (run.samples / cell.id).glob("[0-9]" * 4 + "-*"))
    number = 1 + max((int(folder.name[:4]) for folder in earlier), default=0)
    return f"{number:04d}-{datetime.now(UTC):%Y%m%dT%H%M%S.%fZ}"


def attempt_folder(run: Run, attempt: Attempt) -> Path:
    artefacts = short_hash(attempt.artefacts)
    return run.samples / attempt.cell.id / f"{attempt.name}-{artefacts}"


def latest_attempt(run: Run, cell_id: str) -> Attempt | None:
    files = sorted((run.samples / cell_id).glob(f"*/{_ATTEMPT}"))
    if not files:
        return None
    attempt = read_record(files[-1], Attempt)
    # A change in its cell, name or artefacts would send us to another folder.
    if attempt_folder(run, attempt) != files[-1].parent:
        raise Damaged(files[-1])
    return attempt


def sound_attempt(run: Run, cell_id: str, basis: Basis | None = None) -> Attempt | Path | None:
    """The latest attempt, or the file of it that is damaged."""
    try:
        if attempt := latest_attempt(run, cell_id):
            read_samples(run, attempt, basis)
    except Damaged as damage:
        return damage.file
    return attempt


def write_attempt(run: Run, attempt: Attempt) -> None:
    write_record(attempt_folder(run, attempt) / _ATTEMPT, attempt)


def write_logs(run: Run, attempt: Attempt, logs: dict[str, str]) -> None:
    for name, text in logs.items():
        write_atomically(attempt_folder(run, attempt) / f"{name}.log", text)


def _sample_files(run: Run, attempt: Attempt) -> dict[int, Path]:
    """A copy such as `0001 (2).json` is no sample."""
    files = sorted(attempt_folder(run, attempt).glob("*.json"))
    return {int(file.stem): file for file in files if file.stem.isdecimal()}


def sample_hashes(run: Run, attempt: Attempt) -> dict[int, str]:
    """Of the values, so that a copy with other line ends or indents is no damage."""
    return {n: short_hash(read_json(file)) for n, file in _sample_files(run, attempt).items()}


def missing_samples(run: Run, attempt: Attempt) -> list[Path]:
    # An attempt of the first release lists none, but has at least one.
    wanted = attempt.hashes or ([1] if attempt.status == "ok" else [])
    present = _sample_files(run, attempt)
    if present and not attempt.hashes:
        return []
    return [attempt_folder(run, attempt) / f"{n:04d}.json" for n in wanted if n not in present]


def read_samples(run: Run, attempt: Attempt, basis: Basis | None = None) -> dict[int, Sample]:
    """Raises Damaged unless all are there and whole. With `basis`, each must give its metrics."""
    for file in missing_samples(run, attempt):
        raise Damaged(file)
    samples = {}
    for number, file in _sample_files(run, attempt).items():
        sample = samples[number] = read_json(file)
        stored = (attempt.hashes or {}).get(number)
        if not sample or (stored and stored != short_hash(sample)):
            raise Damaged(file)
        try:
            if basis and not stored:
                basis.metrics(attempt.cell, sample)
        except (ArithmeticError, LookupError, TypeError):
            raise Damaged(file) from None
    return samples


def write_sample(run: Run, attempt: Attempt, round_number: int, sample: Sample) -> None:
    write_atomically(
        attempt_folder(run, attempt) / f"{round_number:04d}.json", json.dumps(sample) + "\n"
    )
