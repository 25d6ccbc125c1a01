"""What the shipped studies plan, and what the stored run's samples give, frozen as files.

A cell's id names its samples, so a changed id loses them. After a deliberate change to a study or
a skip reason, `pytest tests/golden --update-golden` writes the plans anew. The tables stay.
"""

import gzip
import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

from offloadbench import paths
from offloadbench.plan.cells import PlannedCells
from offloadbench.plan.request import read_request
from offloadbench.scheduling.publish import tabulate
from offloadbench.store.run import find_run
from support.running import write_lab

HERE = Path(__file__).parent
STUDIES = sorted(file.stem for file in paths.STUDIES.glob("*.yaml"))
# Never reached, since nothing is probed. With no loader, no vendor's tool is looked for.
BOARD = {"ssh": "127.0.0.1:1", "loader": "none"}
LINK = {"peer": "x86", "address": "192.0.2.1", "peer_address": "192.0.2.2"}
LAB = {
    **{name: {"target": name} for name in ("local", "virtual")},
    **{name: {"target": name, **BOARD} for name in ("x86", "zc706", "zc706-pcie", "de10-nano")},
    "zedboard": {"target": "zedboard", **BOARD, **LINK},
}
FROZEN = ("id", "asked", "skipped", "emulated", "simulations", "passthrough", "ceilings", "stages")


@pytest.mark.parametrize("study", STUDIES)
def test_a_shipped_study_plans_the_same_cells(folder, study, pytestconfig):
    write_lab(**LAB)
    planned = PlannedCells(read_request({"study": study, "lab": "lab.yaml"}), dry_run=True)
    stored = (json.loads(cell.model_dump_json(by_alias=True)) for cell in planned.by_cell.values())
    lines = [json.dumps([cell[key] for key in FROZEN]) for cell in stored]
    file = HERE / "plans" / f"{study}.jsonl.gz"
    if pytestconfig.getoption("--update-golden"):
        file.write_bytes(gzip.compress("\n".join(lines).encode(), mtime=0))
    assert lines == gzip.decompress(file.read_bytes()).decode().splitlines()


def test_the_stored_run_gives_the_same_tables(folder):
    shutil.unpack_archive(HERE.parent / "reading" / "format-1.tar.gz", "results")
    tabulate(run := find_run("stored"))
    golden = list(HERE.glob("tables/*.csv"))
    assert len(golden) == 5
    for file in golden:
        before = pd.read_csv(file)
        pd.testing.assert_frame_equal(pd.read_csv(run.folder / file.name)[before.columns], before)
