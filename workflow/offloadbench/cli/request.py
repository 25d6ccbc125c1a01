"""What the workflow was asked to do, read from its --config."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from offloadbench.errors import BadInput
from offloadbench.spec.cell import Cell
from offloadbench.spec.document import fold, unknown
from offloadbench.spec.fields import plain_name
from offloadbench.spec.lab import LOCAL, Machine, load_lab, this_machine
from offloadbench.spec.matrix import expand
from offloadbench.spec.study import Study, find_study, load_study
from offloadbench.store.records import check_format
from offloadbench.store.run import LATEST, RESULTS, Run

KEYS = ("study", "run", "lab")
DEFAULT_STUDY = "quick"


@dataclass(frozen=True)
class Request:
    config: dict[str, str]
    study_file: Path
    study: Study
    machines: dict[str, Machine]
    cells: list[Cell]
    run: Run


def read_request(given: Mapping[str, object]) -> Request:
    config = {fold(key): str(value) for key, value in given.items() if value not in (None, "")}
    for key in config.keys() - set(KEYS):
        raise BadInput(f"--config: {unknown('key', key, KEYS)}")
    file = find_study(config.get("study", DEFAULT_STUDY))
    study = load_study(file)
    lab = config.get("lab")
    machines = load_lab(Path(lab).expanduser()) if lab else {LOCAL: this_machine()}
    run = _run(config.get("run") or re.sub(r"[^\w.-]+", "-", file.stem).strip(".-")[:64])
    return Request(config, file, study, machines, expand(study, machines, file), run)


def _run(name: str) -> Run:
    try:
        run = Run(RESULTS / plain_name(name))
    except ValueError as error:
        raise BadInput(f"run: {error}") from None
    if name == LATEST or run.folder.is_file():
        raise BadInput(f"run: {RESULTS / name} has another use. Choose another name for the run.")
    if run.manifest.exists():
        check_format(run)
    return run
