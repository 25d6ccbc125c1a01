"""Measurements are never lost, and are repeated only when something that they rest on changes."""

import shutil
from dataclasses import replace

import pytest

from offloadbench.build.agent import _agent_name
from offloadbench.plan import survey
from support.running import CTR, FAULTS, faulty, measure, plan, row, rows, sample_files

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("folder")]
SHA = {**CTR, "algorithm": "sha1"}


def cells_with_new_samples(before):
    after = sample_files()
    assert before.items() <= after.items()
    return {file.parent.parent.name for file in after.keys() - before.keys()}


def test_a_finished_run_has_nothing_left():
    measure({**CTR, "engine": ["openssl", "aes-pipelined"]})
    assert plan().batches == {}


def test_a_new_cell_is_measured_alone():
    measure(CTR)
    before = sample_files()
    summary = measure(CTR, SHA)
    assert cells_with_new_samples(before) == set(rows(summary, algorithm="sha1").cell)


def test_a_changed_agent_is_measured_again_with_its_baseline_but_a_comment_is_not(folder):
    source = shutil.copy(FAULTS, folder)
    compiler = faulty("NO_FAULT", source=source)
    matrix = ({**CTR, "compiler": ["gcc -O2", compiler]}, SHA)

    def measure_after_adding(line):
        before = sample_files()
        with (folder / FAULTS.name).open("a") as stream:
            stream.write(line)
        _agent_name.cache_clear()
        return measure(*matrix), cells_with_new_samples(before)

    measure(*matrix)
    assert measure_after_adding("/* A comment. */\n")[1] == set()
    summary, again = measure_after_adding("int more_code(void) { return 1; }\n")
    assert again == set(rows(summary, algorithm="aes-256-ctr").cell)
    assert len(again) == 2

    summary, again = measure_after_adding("#error broken\n")
    assert row(summary, compiler=compiler)["status"] == "failed"
    assert "#error broken" in row(summary, compiler=compiler)["reason"]
    assert plan().batches != {}


@pytest.mark.parametrize("fact", ["kernel", "governor"])
def test_a_changed_machine_is_measured_again_but_not_simulated_again(fact, monkeypatch):
    entry = {**CTR, "engine": ["openssl", "aes-pipelined"]}
    measure(entry)
    before, probe = sample_files(), survey.probe

    def changed(*arguments):
        found = probe(*arguments)
        return replace(found, environment=found.environment | {fact: "another"})

    monkeypatch.setattr(survey, "probe", changed)
    summary = measure(entry)
    assert cells_with_new_samples(before) == set(rows(summary, engine="openssl").cell)
    assert row(summary, engine="openssl", metric="throughput")["n"] == 6


def test_an_edited_input_is_measured_again(folder):
    entry = {"workload": "file", "algorithm": "sha1", "input": "data"}
    (folder / "data").write_text("one")
    measure(entry)
    before = sample_files()
    (folder / "data").write_text("two")
    summary = measure(entry)
    assert cells_with_new_samples(before) == set(summary.cell)
    assert set(summary.status) == {"ok"}
