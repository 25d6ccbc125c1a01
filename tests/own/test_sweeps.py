"""A study's `clock_mhz` and `parameters`, variants that extend others, and the best designs."""

import random
import re
from pathlib import Path

import pytest

from offloadbench.analysis.pareto import Point, beaten_by
from offloadbench.build import synthesis
from offloadbench.cli import lab_folder
from offloadbench.errors import BadInput
from offloadbench.spec.variant import load_variant
from offloadbench.store.records import Synthesis, synthesis_file, write_record
from offloadbench.store.result import Result
from offloadbench.store.run import find_run
from offloadbench.study.matrix import product_of
from support.running import measure, plan, report, row, rows, write_study

# The shipped chacha20-x2 is this design with two instances, so no other model is built.
SWEEP = {"workload": "sink", "engine": "chacha20-x1", "algorithm": "chacha20", "size": "64 KiB"}
pytestmark = pytest.mark.usefixtures("folder")


def test_each_clock_and_set_of_parameters_is_a_design_and_the_best_are_named():
    swept = {"parameters": {"Instances": [1, 2]}, "clock_mhz": [50, "100 MHz", 200]}
    summary = measure(SWEEP | swept, area="chacha20-x1")
    rates = rows(summary, metric="throughput").set_index(["parameters", "clock_mhz"])
    for (parameters, mhz), found in rates.iterrows():
        assert found["median"] == pytest.approx(mhz * 64 / 20 * int(parameters[-1]), rel=0.05)
        assert ("the clock is unproved" in found["note"]) == (mhz == 200)
        # The declared cycles are those of one instance, so those of two are counted.
        assert found["limit_stage"] == "core"
    assert len(rates) == 6 and set(rates.status) == {"ok"}

    designs = plan().designs
    assert list(designs) == [f"variant.chacha20-x1+Instances={n}" for n in (1, 2)]
    for (name, design), luts in zip(designs.items(), (4000, 5700), strict=True):
        made_up = {"inputs": "", "cycles_per_block": {}, "figures": {"xc7_luts": luts}}
        record = Synthesis(design=design.name, scope="variant", **made_up)
        write_record(synthesis_file(find_run("study"), name), record)
    text = " ".join(re.sub(r"<[^>]*>", "", report()).split())
    best = "chacha20-x1 (Instances=1, at 100 MHz) and chacha20-x1 (Instances=2, at 100 MHz)"
    assert f"nothing beats {best} in both speed and area" in text
    assert "beaten by chacha20-x1 (Instances=1, at 100 MHz)" in text
    assert "runs at 200 MHz, above its estimate of 100 MHz" in text
    assert "zedboard, chacha20-x1 (Instances=2, at 100 MHz) reaches" in text

    record.figures["ecp5_mhz"] = 60
    write_record(synthesis_file(find_run("study"), name), record)
    text = " ".join(re.sub(r"<[^>]*>", "", report()).split())
    assert "chacha20-x1+Instances=2 routes at only 60 MHz" in text
    assert "zedboard, chacha20-x1 (Instances=2, at 100 MHz" not in text


def test_a_swept_core_that_outruns_the_bus_is_not_blamed():
    found = row(measure(SWEEP | {"parameters": {"Instances": 4}}), metric="throughput")
    assert found["limit_stage"].startswith("bus") and found["limit_share"] > 0.9


@pytest.mark.parametrize(("instances", "stage"), [(2, "core"), (4, "bus")])
def test_a_forecast_tells_a_swept_core_from_the_bus(instances, stage):
    swept = {"parameters": {"Instances": instances}, "clock_mhz": 10, "machine": "zedboard"}
    summary = measure(SWEEP | swept, forecast="zedboard")
    assert row(summary, metric="throughput")["limit_stage"] == stage


def test_a_boards_clock_that_is_lowered_is_said():
    Path("targets").mkdir()
    Path("targets/quick.yaml").write_text("{extends: zedboard, fabric: {clock_mhz: 250}}")
    found = row(measure(SWEEP | {"board": "quick"}), metric="throughput")
    said = "chacha20-x1 runs at its own 100 MHz, and not at the 250 MHz of quick"
    text = re.sub(r"<[^>]*>", "", report())
    assert said in found["note"] and said in text
    assert "clock is lowered to the one that chacha20-x1 declares." in text


def test_a_draft_declares_no_cycles_and_its_core_is_still_found_to_be_the_limit(example, folder):
    example("ascon")
    lab_folder.init(folder, "ascon_core")
    assert synthesis.variant_design("ascon-core").cycles_per_block == {}
    summary = measure(SWEEP | {"engine": "ascon-core", "algorithm": "ascon-aead128"})
    found = row(summary, metric="throughput", machine="here")
    assert (found["status"], found["limit_stage"]) == ("ok", "core") and found["limit_share"] > 0.8


def test_a_core_may_have_the_name_of_one_of_ours_that_its_design_does_not_use(example):
    example("ascon")
    for file in (Path("cores/ascon_core.sv"), Path("variants/ascon.yaml")):
        file.write_text(file.read_text().replace("ascon_core", "sha256_core"))
    write_study(SWEEP | {"engine": "ascon", "algorithm": "ascon-aead128"}, area="ascon")
    assert list(plan(dry_run=True).designs) == ["variant.ascon"]


def test_a_forecast_takes_the_swept_clock_and_parameters():
    swept = {
        "parameters": "Instances=2",
        "clock_mhz": [10, 20],
        "size": 4096,
        "machine": "zedboard",
    }
    rates = rows(measure(SWEEP | swept, forecast="zedboard"), metric="throughput")
    assert list(rates.ceiling) == pytest.approx([80, 160])
    assert list(rates["median"]) == pytest.approx([64, 128], rel=0.15)


def test_software_and_other_variants_leave_out_what_is_not_theirs():
    engines = {"engine": ["openssl", "chacha20-x1", "chacha20-poly1305"], "clock_mhz": 80}
    swept = {"parameters": {"Instances": [1, 2, 4]}, "exclude": {"parameters": {"Instances": 4}}}
    write_study(SWEEP | engines | swept)
    cells = plan(dry_run=True).request.cells
    assert [(cell.design, cell.clock_mhz) for cell in cells] == [
        ("openssl", None),
        ("chacha20-x1+Instances=1", 80),
        ("chacha20-x1+Instances=2", 80),
        ("chacha20-poly1305", 80),
    ]
    write_study(*map(product_of, cells))
    assert plan(dry_run=True).request.cells == cells


@pytest.mark.parametrize(
    ("axes", "message"),
    [
        ({"parameters": {"Instance": 2}}, "unknown parameter 'Instance'. Did you mean Instances?"),
        ({"parameters": {"Instances": "2; rm"}}, "cannot be a parameter"),
        ({"parameters": {"Instances": []}}, "must give 1 to 256 designs"),
        ({"parameters": "Instances"}, "Write it as Rounds=2"),
        ({"clock_mhz": 0}, "greater than or equal to 1"),
        ({"clock_mhz": "nan"}, "clock_mhz cannot be"),
        ({"clock_mhz": 50, "engine": "openssl"}, "only hardware has clock_mhz"),
    ],
)
def test_a_sweep_that_can_give_no_design_is_refused(axes, message):
    write_study(SWEEP | axes)
    with pytest.raises(BadInput, match=re.escape(message)):
        plan(dry_run=True)


def test_a_variant_extends_another_key_by_key(example):
    example("ascon")
    Path("variants/wide.yaml").write_text(
        "{extends: chacha20-x1, engines: {chacha20_engine: {Instances: 4}}, clock_mhz: 80}"
    )
    Path("variants/twice.yaml").write_text("{extends: ascon, core: {parameters: {Rounds: 2}}}")
    Path("variants/short.yaml").write_text("{extends: twice, core: {steps: {send: text}}}")
    wide = load_variant("wide")
    assert (wide.engines, wide.clock_mhz) == (load_variant("chacha20-x1+Instances=4").engines, 80)
    assert load_variant("twice").core == load_variant("ascon+Rounds=2").core
    assert [str(step) for step in load_variant("short").core.steps] == ["send text"]


@pytest.mark.slow
def test_a_described_core_is_synthesised_with_its_adapter(shapes):
    design = synthesis.variant_design("start-done+Added=1")
    cells = synthesis.ensure_area(design)
    assert 1500 < cells["xc7_luts"] < 4000 and cells["cyclonev_aluts"] > 1500


def test_nothing_that_is_unbeaten_is_both_larger_and_slower_than_a_proved_design():
    chance = random.Random(3)
    for _ in range(200):
        points = [
            Point(Result(1.1 ** chance.randrange(9)), chance.randrange(1, 6), chance.random() < 0.8)
            for _ in range(8)
        ]
        for point in points:
            dominated = any(
                other.is_proved
                and other.luts <= point.luts
                and other.row.value >= point.row.value
                and (other.luts, other.row.value) != (point.luts, point.row.value)
                for other in points
            )
            assert bool(beaten_by(point, points)) == dominated
