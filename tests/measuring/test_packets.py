"""The workload `packets`, in software and on simulated hardware."""

import json

import pytest

from support.running import faulty, measure, row, rows, sample_files

pytestmark = pytest.mark.usefixtures("folder")
PACKETS = {"workload": "packets", "size": "imix"}
RINGS = PACKETS | {"engine": "aes-gcm"}


def value(summary, metric, **axes):
    return row(summary, metric=metric, status="ok", **axes)["median"]


def test_each_cipher_and_direction_matches_the_reference_in_software():
    names = [
        "aes-128-gcm",
        "chacha20-poly1305",
        "aes-256-ctr",
        "aes-192-cbc",
        "aes-128-ecb",
        "chacha20",
    ]
    each = {"algorithm": names, "op": ["encrypt", "decrypt"], "size": {48: 2, 1008: 1}}
    summary = measure(PACKETS | each | {"aad": 13, "keys": 3})
    assert set(summary.status) == {"ok"} and len(rows(summary, metric="packet_rate")) == 12
    for found in rows(summary, metric="packet_rate").to_dict("records"):
        rate = value(summary, "throughput", cell=found["cell"])
        assert rate == pytest.approx(found["median"] * 368 / 1e6)


def test_each_path_and_port_matches_it_in_hardware_with_rings_or_without():
    both = {"op": ["encrypt", "decrypt"], "aad": 40, "keys": 20, "batch": 4}
    other = {"engine": "chacha20-poly1305", "algorithm": "chacha20-poly1305", "size": 40}
    summary = measure(
        RINGS | both | {"port": ["hp", "acp"]},
        RINGS | both | {"path": "provider"},
        PACKETS | both | other,
    )
    assert set(summary.status) == {"ok"} and len(rows(summary, metric="packet_rate")) == 8
    assert set(summary.evidence) == {"simulated"} and "cpu" not in set(summary.metric)


def test_batches_reach_the_core_and_a_gigabits_line_rate():
    """A simulation is exact, so this is no timed test."""
    summary = measure(RINGS | {"size": [64, 1400], "aad": 8, "batch": [1, 32], "keys": 16})
    long = row(summary, metric="throughput", size_bytes=1400, batch=32)
    assert 0.85 < long["median"] / long["ceiling"] < 1
    assert value(summary, "packet_rate", size_bytes=64, batch=32) > 2 * 1.49e6
    assert value(summary, "packet_rate", size_bytes=64, batch=1) < 1.49e6


def test_under_a_load_latency_counts_from_when_a_packet_was_due():
    summary = measure(RINGS | {"size": 64, "batch": [1, 8], "load": ["saturating", "100 kpps"]})
    free, loaded = summary[summary.load.isna()], rows(summary, load="100 kpps")
    assert list(rows(loaded, metric="packet_rate")["median"]) == pytest.approx([1e5] * 2)
    for batch in (1, 8):
        # The first of a batch waits for all the others, at 10 µs each.
        longest = value(free, "latency", batch=batch) + 10 * (batch - 1)
        assert value(loaded, "latency_p99", batch=batch) == pytest.approx(longest, abs=0.1)


def test_a_load_that_cannot_be_carried_is_said_and_has_no_latency():
    engines = {"engine": ["openssl", "aes-gcm"], "size": 64}
    summary = measure(PACKETS | engines | {"load": ["saturating", "900 Mpps"]})
    over = rows(summary, load="900 Mpps")
    assert set(over.status) == {"ok"} and "latency" not in set(over.metric)
    assert all("the load cannot be carried" in note for note in over.note)
    most = value(summary[summary.load.isna()], "packet_rate", engine="aes-gcm")
    assert value(over, "packet_rate", engine="aes-gcm") == pytest.approx(most)


def test_software_is_paced_in_real_time_and_its_waiting_is_not_charged(sample_seconds):
    sample_seconds(0.03)
    summary = measure(PACKETS | {"load": "10 kpps"})
    assert value(summary, "packet_rate") == pytest.approx(1e4)
    assert 0 < value(summary, "cpu") < 50
    for sample in map(json.loads, sample_files().values()):
        assert sample["spent"] > sample["requests"] / 1e4 > 0.025


@pytest.mark.parametrize(
    ("fault", "wrapped", "op", "said"),
    [
        ("LAZY_PACKET", "EVP_CipherUpdate", "encrypt", "was unfinished or differed"),
        ("NO_ASSOCIATED", "EVP_CipherUpdate", "encrypt", "associated data, byte 0 of the tag"),
        (
            "ANY_TAG",
            "EVP_CipherFinal_ex",
            "decrypt",
            "one packet had a wrong tag, and the engine refused 0",
        ),
    ],
)
def test_a_faulty_engine_gives_no_number(fault, wrapped, op, said):
    summary = measure(
        PACKETS | {"compiler": faulty(fault, wrapped), "op": op, "aad": 8, "size": 64}
    )
    found = row(summary, metric="throughput")
    assert found["status"] == "failed" and said in found["reason"]


def test_a_board_without_that_port_is_named():
    found = row(measure(RINGS | {"board": "de10-nano", "port": "acp"}), metric="throughput")
    assert found["reason"] == "The de10-nano has no port acp. Use `port: hp`."
