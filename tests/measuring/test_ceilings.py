"""Stages timed alone, and the limit that each rate is given."""

from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest

from offloadbench.analysis.limits import with_limits
from offloadbench.plan import plan as planning
from offloadbench.store.result import Result
from support.running import CTR, measure, plan, report, row, write_study

pytestmark = pytest.mark.usefixtures("folder")


def stages():
    return pd.read_csv("results/study/stages.csv").set_index("stage")


def test_the_bus_is_simulated_alone_and_each_size_names_its_limit():
    sizes = {"size": ["64 B", "256 KiB"]}
    summary = measure(
        CTR | sizes | {"engine": ["aes-iterative", "aes-pipelined"]}, ceilings=True
    ).query("metric == 'throughput'")
    found = stages().query("engine == 'aes-pipelined'")
    assert set(found.evidence) == {"simulated"}
    # Eight bytes a beat at 85 MHz, which no transfer can beat.
    assert 0.5 * 680 < found.loc["bus loopback", "median"] <= found.loc["bus sink", "median"] < 680
    cycles = found["median"] * 85
    assert 2 <= cycles["register"] < cycles["interrupt"] < 100
    assert stages().loc["memory copy", "evidence"] == "measured"

    slow = row(summary, engine="aes-iterative", size_bytes=2**18)
    fast = row(summary, engine="aes-pipelined", size_bytes=2**18)
    assert (slow["limit_stage"], fast["limit_stage"]) == ("core", "bus sink")
    assert fast["ceiling"] == pytest.approx(found.loc["bus sink", "median"])
    for each in (slow, fast):
        assert each["limit_share"] == pytest.approx(each["median"] / each["ceiling"])
        assert 0.9 < each["limit_share"] <= 1
    assert row(summary, engine="aes-pipelined", size_bytes=64)["limit_stage"] == "set-up"
    assert "so would a faster clock, which drives the bus too" in report()


def test_a_design_without_a_dma_has_only_its_registers():
    measure(CTR | {"engine": "sha1-pio", "algorithm": "sha1", "size": "1 KiB"}, ceilings=True)
    assert dict(stages().status) == {"memory copy": "ok", "register": "ok"}


def test_a_file_is_limited_by_its_cipher_or_by_its_io():
    file = {"workload": "file", "algorithm": "aes-256-ctr", "size": "64 KiB"}
    slow = {"engine": "aes-iterative", "folder": "tmpfs"}
    summary = measure(file | {"cache": "cold"}, file | slow, ceilings=True)
    assert set(summary.engine) == {"openssl", "aes-iterative"}
    assert row(summary, metric="throughput", engine="openssl")["limit_stage"] == "storage"
    assert row(summary, metric="throughput", **slow)["limit_stage"] == "core"
    storage = stages().loc[["storage read", "storage write"]]
    assert list(storage.folder) == ["disk"] * 2 and list(storage.n) == [6, 6]
    assert (storage.ci_low <= storage["median"]).all() and (storage.ci_low > 0).all()


def test_a_stage_never_stops_a_run_for_want_of_space(monkeypatch):
    def room_for_a_megabyte(machine, found, cell):
        return "too little disk space" if cell.folder and cell.size > 2**20 else None

    monkeypatch.setattr(planning, "lack_of_room", room_for_a_megabyte)
    summary = measure(CTR | {"workload": "file"}, ceilings=True)
    assert set(summary.status) == {"ok"}
    assert stages().loc["storage write", "reason"] == "too little disk space"


def test_stages_are_on_unless_turned_off_and_take_six_samples():
    Path("study.yaml").write_text(f"budget: 60 s\nmatrix: [{CTR}]")
    budgets = {task.cell.engine: task.budget for task in plan().batches["local.sink"].tasks}
    assert budgets == {"openssl": 60, "passthrough": 0}
    write_study(CTR, ceilings=False)
    assert len(plan().batches["local.sink"].tasks) == 1


def limited(median, *, cpu=None, cipher=None, **fields):
    rate = Result(median, **{"workload": "sink", "metric": "throughput", "size_bytes": 1} | fields)
    others = [replace(rate, metric="cpu", median=cpu)]
    others += [replace(rate, metric="cipher_throughput", median=cipher)] if cipher else []
    rate, *_ = with_limits([rate, *others])
    return rate.limit_stage, rate.limit_share


@pytest.mark.parametrize(
    ("median", "given", "expected"),
    [
        (100, {}, (None, None)),
        (100, {"cpu": 100, "stage_rates": {"memory copy": 400}}, ("cpu", 1)),
        (100, {"cpu": 130}, ("cpu", 1)),
        (100, {"cpu": 20, "ceilings": {"core": 125}}, ("core", 0.8)),
        (100, {"cpu": 100, "ceilings": {"core": 125}, "completion": "polling"}, ("core", 0.8)),
        # It stayed in a cache, which is no reason to doubt it.
        (100, {"cpu": 100, "stage_rates": {"memory copy": 50}}, ("cpu", 1)),
        (
            60,
            {"workload": "file", "cipher": 100, "stage_rates": {"file I/O": 150}},
            ("cipher", 0.6),
        ),
        (
            60,
            {"workload": "file", "cipher": 300, "stage_rates": {"file I/O": 75}},
            ("file I/O", 0.8),
        ),
    ],
)
def test_the_slowest_stage_is_named(median, given, expected):
    assert limited(median, **given) == expected
