"""What a release has stored opens whole in every later one."""

import csv
import json

import pandas as pd
import pytest

import offloadbench
from offloadbench.errors import BadInput
from offloadbench.history.stored_runs import read_history
from offloadbench.scheduling.publish import tabulate
from offloadbench.store.run import RESULTS, find_run
from support.running import command, row


def test_format_1_loads(stored):
    summary = offloadbench.load("stored")
    assert summary.cell.nunique() == 15
    rate = row(summary, workload="sink", engine="openssl", size_bytes=1024, metric="throughput")
    samples = [json.loads(f.read_text()) for f in stored.glob(f"samples/{rate['cell']}/*/0*.json")]
    rates = sorted(each["bytes"] / each["seconds"] / 1e6 for each in samples)
    by_hand = (rates[0], (rates[2] + rates[3]) / 2, rates[5])
    assert (rate["ci_low"], rate["median"], rate["ci_high"]) == pytest.approx(by_hand)


def test_format_1_gives_the_same_tables_from_its_samples(stored):
    tables = {file: pd.read_csv(file) for file in stored.glob("*.csv")}
    assert len(tables) == 3
    for file in tables:
        file.unlink()
    tabulate(find_run("stored"))
    for file, before in tables.items():
        pd.testing.assert_frame_equal(pd.read_csv(file)[before.columns], before)


def test_a_trend_says_when_a_files_rate_leaves_out_the_io(stored):
    labels = [each.label for each in read_history(RESULTS).series.values() if each.unit == "MB/s"]
    files = {each.split()[1]: each for each in labels if each.startswith("file ")}
    assert files["aes-pipelined"].endswith("without its I/O")
    assert "without" not in files["openssl"]


def test_a_moved_run_keeps_its_report_inside(stored, folder):
    moved = stored.rename(folder / "from a colleague")
    assert command("offloadbench", "report", moved).returncode == 0
    assert "<h1>A stored run</h1>" in (moved / "index.html").read_text()


def test_a_later_format_asks_for_an_upgrade(stored):
    (stored / "manifest.json").write_text('{"format": 99}')
    with pytest.raises(BadInput, match=r"format 99.*Upgrade"):
        offloadbench.load(stored)


def test_a_damaged_sample_is_named_and_nothing_is_overwritten(stored):
    sample, before = next(stored.glob("samples/*/*/0001.json")), offloadbench.load(stored)
    sample.write_text(sample.read_text()[:40])
    with pytest.raises(BadInput, match=f"{sample} is damaged"):
        tabulate(find_run(stored))
    assert offloadbench.load(stored).equals(before)


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", "'quoted"])
def test_text_is_no_formula_in_a_spreadsheet_and_loads_as_it_was(stored, text):
    manifest = json.loads((stored / "manifest.json").read_text())
    manifest["machines"]["local"]["target"] = text
    (stored / "manifest.json").write_text(json.dumps(manifest))
    tabulate(find_run(stored))
    with (stored / "summary.csv").open() as table:
        assert {line["target"] for line in csv.DictReader(table)} == {f"'{text}"}
    assert set(offloadbench.load(stored).target) == {text}
