"""Mixes, loads and the other axes of packets, as people write them."""

import random
from collections import Counter

import pytest

from offloadbench.errors import BadInput
from offloadbench.kinds.workloads.packets import Traffic
from offloadbench.plan.request import read_request
from offloadbench.plan.skip_reasons import skip_reason
from offloadbench.spec.lab import this_machine
from offloadbench.spec.traffic import packets_a_second, parse_load, parse_size_or_mix, period_of
from offloadbench.study.matrix import product_of
from support.running import write_study

PACKETS = {"workload": "packets", "size": 64}


def cells(*matrix, **keys):
    write_study(*matrix, **keys)
    return read_request({"study": "study.yaml"}).cells


@pytest.mark.parametrize(
    "given", ["imix", " IMIX", {40: 7, 576: 4, 1500: 1}, {"1500 B": "10", "40": 70, "576": 40}]
)
def test_imix_is_one_mix_however_it_is_written(given):
    assert Counter(period_of(parse_size_or_mix(given))) == {40: 7, 576: 4, 1500: 1}
    assert parse_size_or_mix(given) == "imix"


def test_weights_may_be_shares_and_one_size_is_no_mix():
    shares = [{64: "75%", "1k": "25 %"}, {64: "0.75", 1024: "0.25"}, {1024: 1, 64: 3}]
    assert set(map(parse_size_or_mix, shares)) == {"3×64 B + 1×1 KiB"}
    assert parse_size_or_mix({"1 KiB": 5}) == 1024


def test_any_mix_reads_back_and_is_sent_in_its_proportions_evenly_spread():
    draw = random.Random(1)
    for _ in range(200):
        weights = {
            size: draw.randint(1, 50) for size in draw.sample(range(1, 9000), draw.randint(2, 6))
        }
        mix = parse_size_or_mix(weights)
        assert parse_size_or_mix(mix) == mix
        period, total = period_of(mix), sum(weights.values())
        half = period[: len(period) // 2]
        for size, weight in weights.items():
            assert period.count(size) * total == weight * len(period)
            assert abs(half.count(size) - period.count(size) / 2) <= 1


@pytest.mark.parametrize(
    ("given", "spelling", "rate"),
    [
        ("1 Gbit/s", "1 Gbit/s", 1_953_125),
        ("1000Mbps", "1 Gbit/s", 1_953_125),
        ("100 mbit", "100 Mbit/s", 195_312.5),
        ("1.488095 Mpps", "1.488095 Mpps", 1_488_095),
        ("50000 pps", "50 kpps", 50_000),
        ("250 packets/s", "250 pps", 250),
    ],
)
def test_a_load_is_in_bits_or_in_packets(given, spelling, rate):
    assert parse_load(given) == parse_load(spelling) == spelling
    assert packets_a_second(spelling, 64) == rate


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        *(
            ({"load": load}, "is not a load. Write saturating")
            for load in (10**8, "100 MB/s", "100 Mb/s", "1 pps", "unshaped")
        ),
        ({"size": {64: 0, 128: 1}}, "not a weight above zero"),
        ({"size": {64: 1, "64 B": 2}}, "has 64 B twice"),
        ({"size": {64: "58.33", 128: "41.67"}}, "Round its weights"),
        ({"size": {}}, "this mix is empty"),
        ({"size": "7:4:1"}, "is not a mix of sizes"),
        (
            {"size": "imix", "workload": "sink", "algorithm": "aes-128-ctr"},
            "needs `workload: packets`",
        ),
        ({"size": {64: 1, "64 KiB": 1}}, "at most 65,535 bytes"),
        ({"aad": 257}, "at most 256 bytes"),
        ({"algorithm": "sha256"}, "sha256 is no cipher"),
        ({"batch": 0}, "batch cannot be"),
        ({"port": "gp0"}, "port"),
        ({"workload": "latency", "algorithm": "sha1", "batch": 4}, "latency has no batch"),
    ],
)
def test_bad_input_is_refused_with_its_line_and_remedy(folder, keys, said):
    with pytest.raises(BadInput, match=rf"study.yaml, line \d+: .*{said}"):
        cells(PACKETS | keys)


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ({"size": 9000, "batch": 256}, "Use a smaller batch"),
        ({"size": "imix", "algorithm": "aes-128-cbc"}, "takes whole blocks"),
        ({"engine": "passthrough"}, "cannot change its key"),
    ],
)
def test_what_cannot_run_is_skipped_with_the_remedy(folder, keys, said):
    (cell,) = cells(PACKETS | keys)
    assert said in skip_reason(cell, this_machine())


def test_defaults_and_idle_axes_make_no_cells_and_each_cell_can_be_asked_for_alone(folder):
    entry = PACKETS | {"engine": ["openssl", "aes-pipelined"], "algorithm": "aes-128-ctr"}
    assert cells(entry | {"aad": [0, 8], "keys": 1, "load": "saturating", "port": "hp"}) == cells(
        entry
    )
    varied = {
        "size": [340, "imix", {64: 1, 99: 2}],
        "port": ["hp", "acp"],
        "load": ["saturating", "1 Mpps"],
    }
    every = cells(entry | varied | {"keys": 3})
    assert len(every) == 3 * 2 * 3 and cells(*map(product_of, every)) == every
    kept = cells(entry | varied, exclude=[{"size": 340}, {"load": "saturating"}])
    assert {(cell.mix, cell.load) for cell in kept} == {
        (m, "1 Mpps") for m in ("imix", "1×64 B + 2×99 B")
    }


def test_a_pass_is_whole_batches_of_the_whole_mix_and_no_packet_waits_over_a_millisecond(folder):
    axes = {"size": ["imix", 1400], "batch": [1, 7, 256], "keys": [1, 256]}
    for cell in cells(PACKETS | axes | {"load": ["saturating", "100 pps", "8 kpps", "1 Gbit/s"]}):
        traffic = Traffic.of(cell)
        assert traffic.packets >= traffic.keys
        assert traffic.packets % traffic.batch == traffic.packets % len(traffic.sizes) == 0
        assert (traffic.batch - 1) / (traffic.rate or 1e9) <= 0.001
        assert traffic.batch == cell.batch or traffic.batch / traffic.rate > 0.001
