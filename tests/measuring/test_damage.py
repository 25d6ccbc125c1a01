"""A run is what it says, and nothing that it holds is replaced by less."""

import json
import os
import random
import shutil
from pathlib import Path

import pytest

import offloadbench
from offloadbench.build.cache import cached_folder, ensure_built
from offloadbench.cli.importing import import_run
from offloadbench.errors import BadInput
from offloadbench.plan.request import read_request
from offloadbench.scheduling.republish import republish
from offloadbench.scheduling.schedule import Schedule
from offloadbench.store.earlier import keep_if_replaced
from offloadbench.store.night import NightRecord, night_file
from offloadbench.store.records import read_manifest, write_record
from offloadbench.store.run import find_run
from support.running import CTR, measure, plan, report, rows, sample_files, write_study

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("folder")]
RIVALS = {**CTR, "engine": ["openssl", "passthrough"]}
DAMAGES = {
    "remove": Path.unlink,
    "empty": lambda file: file.write_bytes(b""),
    "cut": lambda file: file.write_bytes(file.read_bytes()[: file.stat().st_size // 2]),
    "{}": lambda file: file.write_text("{}"),
    "zeros": lambda file: file.write_bytes(bytes(file.stat().st_size)),
}


def schedule():
    return Schedule({"study": "study.yaml"}, dry_run=False)


def finish():
    """What the workflow's jobs do, in this process."""
    planned = schedule()
    keep_if_replaced(planned.run, planned.manifest, bool(planned.plan.damaged))
    write_record(planned.run.manifest, planned.manifest)
    for name in planned.plan.batches:
        planned.plan.batch(name).measure(lambda tasks, seconds: None)
    planned._conclude()()
    return offloadbench.load("study")


def test_a_run_that_is_damaged_at_random_is_mended_or_the_file_is_named(folder, capsys):
    write_study(RIVALS)
    whole = finish()
    shutil.copytree(folder, kept := folder.with_name(f"{folder.name}-whole"), symlinks=True)
    assert schedule().is_current
    kinds = ["samples/*/*/0*.json", "samples/*/*/attempt.json", "*.csv", "manifest.json"]
    kinds = [*(f"results/study/{each}" for each in kinds), "reports/study/**/*.*"]
    chance = random.Random(1)
    for turn in range(60):
        file = chance.choice(sorted(Path().glob(kinds[turn % len(kinds)])))
        how = chance.choice(list(DAMAGES))
        DAMAGES[how](file)
        try:
            assert not schedule().is_current, (file, how)
        except SystemExit:
            assert f"{file} is damaged" in capsys.readouterr().err
            file.unlink()
        # Mending draws a page, which takes a second.
        if turn < len(kinds):
            mended = finish()
            assert mended[["cell", "metric", "status"]].equals(whole[["cell", "metric", "status"]])
            assert list(rows(mended, metric="throughput").n) == [6, 6]
            assert schedule().is_current
        for each in ("results", "reports"):
            shutil.rmtree(each)
            shutil.copytree(kept / each, each, symlinks=True)


def test_a_changed_digit_in_a_sample_is_damage_and_its_line_ends_are_not():
    measure(CTR)
    file = next(iter(sample_files()))
    sample = json.loads(file.read_text())
    file.write_text(json.dumps(sample, indent=2), newline="\r\n")
    assert plan().batches == {}
    file.write_text(json.dumps(sample | {"requests": sample["requests"] + 1}))
    assert plan().damaged == [file]
    with pytest.raises(BadInput, match=f"{file} is damaged"):
        republish(find_run("study"))


def test_a_cut_table_does_not_load():
    measure(RIVALS)
    file = find_run("study").summary
    lines = file.read_text().splitlines(keepends=True)
    for cut in ("".join(lines[:-1]), "".join(lines[:-1]) + lines[-1][:40]):
        file.write_text(cut)
        with pytest.raises(BadInput, match="cut short"):
            offloadbench.load("study")


@pytest.mark.parametrize("pruned", ["samples", "samples/*passthrough*", "samples/*/*/0003.json"])
def test_tables_outlive_their_samples(pruned):
    measure({**RIVALS, "engine": ["openssl", "passthrough", "openssl-noisa"]})
    page, run = report(), find_run("study")
    stored = {file: file.read_bytes() for file in [*run.tables, run.manifest]}
    for each in list(run.folder.glob(pruned)):
        shutil.rmtree(each) if each.is_dir() else each.unlink()
    assert "and so does its page" in republish(run)
    assert run.report.read_text() == page
    run.report.write_text(page[:2000])
    assert "the page is drawn from them" in republish(run)
    assert "Speedups" in run.report.read_text()
    assert {file: file.read_bytes() for file in stored} == stored


@pytest.mark.parametrize("change", ["another study", "pruned", "none"])
def test_tables_that_a_run_would_replace_are_kept(change):
    before, run = measure(CTR), find_run("study")
    write_study({**CTR, "size": 64}, *([] if change == "another study" else [CTR]))
    if change == "pruned":
        shutil.rmtree(run.samples)
    kept = keep_if_replaced(run, plan().manifest(), is_damaged=False)
    assert (kept is None) == (change == "none")
    assert offloadbench.load((kept or run).folder).equals(before)


def test_the_name_of_an_import_or_a_night_is_refused():
    measure(CTR)
    write_record(night_file(find_run("study")), NightRecord(until=0, least_change=2))
    Path("paste").write_text("type 16 bytes\nsha1 10.00k")
    import_run(Path("paste"), "pasted", "theirs")
    for name, cause in (("study", "belongs to a night"), ("pasted", "holds imported figures")):
        with pytest.raises(BadInput, match=cause):
            read_request({"study": "study.yaml", "run": name})


def test_a_larger_budget_takes_more_samples_and_a_smaller_one_is_not_claimed(monkeypatch):
    monkeypatch.setattr("offloadbench.stats.TOLERANCE", 0)
    measure(CTR)
    before = sample_files()
    budget = round(2 * sum(json.loads(each)["spent"] for each in before.values()), 3)
    measure(CTR, budget=budget)
    after = sample_files()
    assert before.items() < after.items()
    assert len({file.parent for file in after}) == 1
    measure(CTR, budget=0)
    assert sample_files() == after
    assert f"±2% or {budget:g} s" in report()
    measure(CTR, {**CTR, "size": 64})
    assert read_manifest(find_run("study")).budgets == [0, budget]


def test_another_seed_is_measured_afresh():
    measure(CTR)
    measure(CTR, seed=77)
    attempts = sorted(Path().glob("results/study/samples/*/*/attempt.json"))
    assert [json.loads(each.read_text())["seed"] == 77 for each in attempts] == [False, True]


def test_an_input_is_known_by_its_content(folder):
    data = folder / "data"
    data.write_text("one")
    measure({"workload": "file", "algorithm": "sha1", "input": "data"})
    os.utime(data, (1, 1))
    assert plan().batches == {}
    data.write_text("two")
    os.utime(data, (1, 1))
    assert plan().batches != {}


@pytest.mark.parametrize("how", DAMAGES)
def test_a_damaged_build_is_built_again(how, folder, monkeypatch, capsys):
    monkeypatch.setenv("XDG_CACHE_HOME", str(folder))

    def build(into):
        (into / "deep").mkdir()
        (into / "deep" / "agent").write_text("a program")

    file = ensure_built("toy", build) / "deep" / "agent"
    file.touch()
    assert ensure_built("toy", pytest.fail) == cached_folder("toy")
    DAMAGES[how](file)
    ensure_built("toy", build)
    assert file.read_text() == "a program"
    assert "is damaged, and is built again" in capsys.readouterr().err
