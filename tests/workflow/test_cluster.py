"""--profile slurm, against a real Slurm."""

import re
import uuid
from pathlib import Path

import pytest

import offloadbench
from support.running import CTR, command, link_checkout, write_study
from support.slurm import slurm

pytestmark = pytest.mark.slow


def test_builds_and_simulations_go_to_slurm_and_timing_stays_here(folder):
    link_checkout()
    # One that the cache has not seen.
    compiler = f"gcc -O0 -DBUILD_{uuid.uuid4().hex}"
    write_study(
        {**CTR, "engine": ["openssl", "sha1-dma"], "algorithm": "sha1", "compiler": compiler}
    )
    with slurm(folder / "cluster") as (ask, environment):
        done = command(
            *("snakemake", "--profile", "nightly", "--profile", "slurm"),
            # This cluster keeps no accounts.
            *("--slurm-status-command", "squeue"),
            *("--slurm-init-seconds-before-status-checks", "1"),
            *("--default-resources", "slurm_extra=\"'--licenses=synthesis:1'\""),
            *("--config", "study=study.yaml"),
            env=environment,
        )
        jobs = ask("squeue", "--states=all", "--noheader", "--format=%k %T %m %l %W")
    assert done.returncode == 0, done.stderr
    assert set(re.findall(r"^rule_([a-z]+)\S* (.*)", jobs, re.MULTILINE)) == {
        ("build", "COMPLETED 2000M 30:00 synthesis:1"),
        ("simulate", "COMPLETED 2000M 2:00:00 synthesis:1"),
    }
    summary = offloadbench.load("latest")
    assert (set(summary.evidence), set(summary.status)) == ({"measured", "simulated"}, {"ok"})
    assert "No regression" in Path("reports/latest/summary.md").read_text()
