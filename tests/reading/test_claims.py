"""Verdicts on made-up figures, whose right answer is known."""

import random
from dataclasses import replace
from pathlib import Path

import pytest
import yaml

from offloadbench.analysis.claims import AGREES, DIFFERS, NOT_COMPARABLE, UNTESTED, verdicts
from offloadbench.analysis.series import Sources, lines_of
from offloadbench.errors import BadInput
from offloadbench.kinds.evidence import Evidence
from offloadbench.plan.request import read_request
from offloadbench.store.published import read_published
from offloadbench.store.result import Result

SERIES = {
    "hard": {"cells": {"engine": ["sha1-dma"]}},
    "soft": {"cells": {"engine": ["openssl"]}},
    "theirs": {"published": {"setup": ["registers, polled"]}},
}
RATIO = {"of": "hard", "over": "soft"}


def figure(engine, median, spread=0.01, **columns):
    cell = {"machine": "m", "target": "x86", "workload": "sink", "engine": engine}
    ends = {"ci_low": median * (1 - spread), "ci_high": median * (1 + spread)}
    state = {"metric": "throughput", "unit": "MB/s", "status": "ok", "evidence": "measured"}
    task = {"algorithm": "sha1", "op": "digest", "size_bytes": 4096, "median": median}
    row = Result(**cell | ends | state | task | columns)
    return replace(row, evidence=Evidence(row.evidence))


def judged(claim, *rows):
    return verdicts({"series": SERIES, "claims": [claim]}, Sources(rows, [], read_published()))


@pytest.mark.parametrize(
    ("keys", "hard", "verdict", "why"),
    [
        ({"about": 3.6}, {}, AGREES, "within"),
        ({"about": 5}, {}, DIFFERS, "outside"),
        ({"above": 1, "below": 4}, {}, AGREES, "within"),
        ({"below": 1}, {}, DIFFERS, "outside"),
        ({"above": 3}, {"spread": 0.2}, UNTESTED, "too wide"),
        ({"above": 1}, {"ci_low": None, "ci_high": None}, UNTESTED, "too few samples"),
        ({"above": 1}, {"ci_low": None, "evidence": "simulated", "n": 1}, AGREES, "within"),
        ({"above": 1, "target": ["zedboard"]}, {}, NOT_COMPARABLE, "this is x86"),
        ({"above": 1, "target": ["zedboard", "x86"]}, {}, AGREES, "within"),
        ({"above": 1, "evidence": "measured"}, {"evidence": "simulated"}, NOT_COMPARABLE, "FPGA"),
        ({"above": 1, "unlike": "Another CPU."}, {}, NOT_COMPARABLE, "Another CPU."),
        ({"above": 1}, {"evidence": "emulated"}, UNTESTED, "emulation"),
        ({"above": 1}, {"status": "suspect", "reason": "Too fast."}, UNTESTED, "Too fast."),
        ({"above": 1}, {"size_bytes": 64}, UNTESTED, "for one case"),
        ({"above": 1}, {"machine": "other"}, UNTESTED, "for one case"),
        ({"above": 1}, {"storage_rate": 11}, UNTESTED, "no cell"),
        ({"above": 1, "of": "theirs"}, {}, UNTESTED, "nothing that stands for"),
    ],
)
def test_each_verdict(keys, hard, verdict, why):
    (found,) = judged(RATIO | keys, figure("sha1-dma", 330, **hard), figure("openssl", 100))
    assert (found.verdict, why in found.why) == (verdict, True), found.why


def test_a_published_figure_can_be_the_divisor():
    (found,) = judged({"of": "hard", "over": "theirs", "about": 10}, figure("sha1-dma", 31.1))
    (ratio,) = found.figures
    assert (found.verdict, ratio.median) == (AGREES, pytest.approx(10))
    assert str(ratio.provenance) == "estimate: measured against published"


def test_the_largest_size_decides_unless_the_claim_names_another():
    rows = [figure("sha1-dma", 200), figure("sha1-dma", 10, size_bytes=64)]
    rows += [figure("openssl", 100, size_bytes=size) for size in (64, 4096)]
    assert judged(RATIO | {"above": 1}, *rows)[0].verdict == AGREES
    assert judged(RATIO | {"above": 1, "at": {"size": [64]}}, *rows)[0].verdict == DIFFERS


def test_one_case_is_enough_to_differ_and_an_fpga_outranks_its_simulation():
    rows = [figure("openssl", 100), figure("openssl", 300, algorithm="sha256")]
    rows += [figure("sha1-dma", 200, algorithm=name, fabric="real") for name in ("sha1", "sha256")]
    rows += [figure("sha1-dma", 900, evidence="simulated", fabric="simulated")]
    (found,) = judged(RATIO | {"above": 1}, *rows)
    assert (found.verdict, "in 1 of 2 cases" in found.why) == (DIFFERS, True)
    assert [each.median for each in found.figures] == pytest.approx([2, 2 / 3])


def test_a_claim_and_its_opposite_never_both_agree():
    chance = random.Random(1)
    agreeing = set()
    for _ in range(100):
        rows = [
            figure(e, chance.uniform(80, 120), chance.uniform(0, 0.1))
            for e in ("openssl", "sha1-dma")
        ]
        both = (judged(RATIO | {test: 1}, *rows)[0].verdict for test in ("above", "below"))
        agreeing.add(tuple(verdict == AGREES for verdict in both))
    assert agreeing == {(True, False), (False, True), (False, False)}


def test_published_figures_go_beside_ours_of_the_same_case():
    ours = [
        figure("openssl", 1, algorithm="aes-256-cbc", op=op, size_bytes=size)
        for op in ("encrypt", "decrypt")
        for size in (64, 4096)
    ]
    series = {"published": {"where": ["§9.2.1"], "engine": ["software-aesni"]}}
    theirs = Sources([], [], read_published()).theirs(series, None)
    pairs = [
        (*map((mine or other).axis, line.axes), mine and mine.size, other and other.median)
        for line in lines_of("x", ours, theirs)
        for mine, other in line.pairs()
    ]
    assert pairs == [
        ("aes-256-cbc", "encrypt", 64, None),
        ("aes-256-cbc", "encrypt", 4096, 2250),
        ("aes-256-cbc", "decrypt", 64, None),
        ("aes-256-cbc", "decrypt", 4096, 3250),
        ("aes-256-ecb", None, None, 3250),
        ("aes-256-ctr", None, None, 3250),
    ]


ENTRY = {"workload": "sink", "algorithm": "sha1", "size": 64}
CLAIM = {"says": "It is fast", "of": "soft", "above": 1}


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"paper": "guild2031"}, "Did you mean guild2013"),
        ({"paper": None}, "unknown paper"),
        ({"claims": CLAIM | {"of": "sotf"}}, "Did you mean soft"),
        ({"claims": CLAIM | {"metric": "cpus"}}, "Did you mean cpu"),
        ({"claims": CLAIM | {"about": 2}}, "either `about`"),
        ({"claims": CLAIM | {"below": 0.5}}, "no figure could meet"),
        ({"claims": CLAIM | {"above": "nan"}}, "finite"),
        ({"claims": CLAIM | {"target": "zedbord"}}, "Did you mean zedboard"),
        ({"exhibits": {"title": "T", "series": "none"}}, "unknown series"),
        ({"series": {"x": {"cells": {"engine": "opensl"}}}}, "Did you mean openssl"),
        ({"series": {"x": {"published": {"engin": "hardware"}}}}, "Did you mean engine"),
        ({"series": {"x": {"published": {"engine": "magic"}}}}, "no figure of guild2013"),
        ({"series": {"x": {}}}, "this series is empty"),
        ({"series": {"x": SERIES["soft"] | {"per": 0}}}, "nothing to divide by"),
        ({"matrix": ENTRY | {"target": "zedboard"}}, "no machine has a `target`"),
        ({"matrix": ENTRY | {"target": "zedbord"}}, "Did you mean zedboard"),
    ],
)
def test_a_mistake_is_found_before_anything_is_measured(folder, keys, message):
    study = {"paper": "guild2013", "matrix": ENTRY, "series": SERIES} | keys
    Path("study.yaml").write_text(yaml.safe_dump(study))
    with pytest.raises(BadInput, match=message):
        read_request({"study": "study.yaml"})


def test_a_series_is_divided_by_its_cores_or_its_load():
    rate = figure("sha1-dma", 300, spread=0.1, cell="a")
    load = figure("sha1-dma", 20, spread=0.1, cell="a", metric="cpu", unit="%")
    figures = Sources([rate, load, figure("sha1-dma", 9, cell="no load")], [], read_published())
    (each,) = figures.ours(SERIES["hard"] | {"per": "cpu"}, None)
    assert [each.median, *each.ends] == [15, 270 / 22, 330 / 18]
    assert figures.ours(SERIES["hard"] | {"per": 4}, None)[0].ci_high == 330 / 4
    # Delhaye's §5.1 gives 0.24 connections a minute for each percent.
    theirs = {"published": {"algorithm": ["dhe-rsa-4096"], "engine": ["software"]}, "per": "cpu"}
    (each,) = figures.theirs(theirs, None)
    assert 60 * each.median == pytest.approx(0.24, abs=0.005)
