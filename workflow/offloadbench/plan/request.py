"""What the workflow was asked to do, read from its --config."""

import json
import re
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from itertools import count
from pathlib import Path

from pydantic import BaseModel

from offloadbench import paths
from offloadbench.documents.fields import plain_name
from offloadbench.errors import BadInput
from offloadbench.names import fold, unknown
from offloadbench.plan.study_checks import check_claims, check_references
from offloadbench.spec.cell import Cell
from offloadbench.spec.lab import (
    LOCAL,
    Machine,
    Nightly,
    forecast_machines,
    given_or_default_lab,
    load_lab,
    load_nightly,
    this_machine,
)
from offloadbench.store.night import night_file
from offloadbench.store.records import check_format, read_manifest_as
from offloadbench.store.run import DASHBOARD, LATEST, RESULTS, Run
from offloadbench.study.matrix import expand
from offloadbench.study.study import Study, find_study, load_study

KEEP_GOING = "keep_going"
KEYS = ("study", "run", "lab", "forecast", "calibrate", KEEP_GOING)
DEFAULT_STUDY = "quick"
# The values of the key `night`, which only the nightly profile and the night itself set.
MEASURING, CONFIRMING = "measuring", "confirming"


class _Origin(BaseModel):
    confirms: str | None = None
    imported: list[str] | None = None


@dataclass(frozen=True)
class Request:
    config: dict[str, str]
    study_file: Path
    study: Study
    machines: dict[str, Machine]
    # In the study's order.
    cells: list[Cell]
    run: Run
    # Which pass of a night this is, if any.
    night: str | None
    nightly: Nightly

    @property
    def keeps_going(self) -> bool:
        return fold(self.config.get(KEEP_GOING, "no")) not in ("no", "false", "0")

    @property
    def confirms(self) -> Run | None:
        """The night that this run confirms. Its study's file lies in that night's folder."""
        return Run(self.study_file.parent) if self.night == CONFIRMING else None


def read_request(given: Mapping[str, object]) -> Request:
    config = {fold(key): text for key, value in given.items() if (text := _text(value))}
    night = config.pop("night", None)
    for key in config.keys() - set(KEYS):
        raise BadInput(f"--config: {unknown('key', key, KEYS)}")
    if night not in (None, MEASURING, CONFIRMING):
        raise BadInput("--config: `night` is not for setting. Use --profile nightly.")
    if night and (found := given_or_default_lab(config.get("lab", ""))):
        config["lab"] = found
    lab = Path(config["lab"]).expanduser() if "lab" in config else None
    paths.use_lab(lab)
    file = find_study(config.get("study", DEFAULT_STUDY))
    study = load_study(file)
    machines = _machines(config, lab, study, file)
    nightly = load_nightly(lab) if lab else Nightly()
    name = _tonight() if night else re.sub(r"[^\w.-]+", "-", file.stem).strip(".-")[:64]
    run = run_named(config.get("run") or name)
    if night == MEASURING and run.folder.exists():
        raise BadInput(f"run: {run.folder} exists, and a night is a new run. Leave `run` out.")
    if not night:
        _refuse_a_record(run)
    check_claims(study, machines, file)
    cells = expand(study, machines, file)
    check_references(cells)
    return Request(config, file, study, machines, cells, run, night, nightly)


def _refuse_a_record(run: Run) -> None:
    """These tell of their own day, and no later measurement can stand for them."""
    origin = read_manifest_as(run, _Origin) if run.manifest.exists() else _Origin()
    if origin.imported or run.pasted.exists():
        raise BadInput(f"run: {run.name} holds imported figures. Choose another name for the run.")
    if origin.confirms or night_file(run).exists():
        raise BadInput(f"run: {run.name} belongs to a night. Choose another name for the run.")


def _text(value: object) -> str:
    if isinstance(value, list):
        return ",".join(map(str, value))
    return "" if value is None else str(value)


def listed(config: Mapping[str, str], key: str) -> list[str]:
    return list(filter(None, (word.strip() for word in config.get(key, "").split(","))))


def _machines(
    config: dict[str, str], lab: Path | None, study: Study, file: Path
) -> dict[str, Machine]:
    present, calibrate = load_lab(lab) if lab else None, listed(config, "calibrate")
    if targets := listed(config, "forecast"):
        return forecast_machines(targets, calibrate, "forecast")
    if calibrate and (present or not study.forecast):
        raise BadInput(
            "calibrate: name the board with --forecast, or give `calibrate` to a lab's machine."
        )
    usual = forecast_machines(() if present else study.forecast, calibrate, str(file), file.parent)
    return present or {LOCAL: this_machine()} | usual


def workflow_command(config: Mapping[str, str]) -> list[str]:
    command = [sys.executable, "-m", "snakemake", "--snakefile", str(paths.ROOT / "Snakefile")]
    command += ["--workflow-profile", str(paths.ROOT / "workflow" / "profiles" / "default")]
    # Unquoted, the name 007 would be a number. The spaces stop Snakemake from stripping the quotes.
    settings = [f"{key}= {json.dumps(text, ensure_ascii=False)} " for key, text in config.items()]
    return [*command, "--config", *settings]


def _tonight() -> str:
    names = (f"nightly-{date.today()}{f'.{n}' if n > 1 else ''}" for n in count(1))
    return next(name for name in names if not (RESULTS / name).exists())


def run_named(name: str) -> Run:
    try:
        run = Run(RESULTS / plain_name(name))
    except ValueError as error:
        raise BadInput(f"run: {error}") from None
    if name in (LATEST, DASHBOARD.name, "accepted.json") or run.folder.is_file():
        raise BadInput(f"run: {RESULTS / name} has another use. Choose another name for the run.")
    if run.manifest.exists():
        check_format(run)
    return run
