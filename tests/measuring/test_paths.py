"""The axis `path`, as far as it goes without a board."""

import json
import random
import zlib
from pathlib import Path

import pytest

from offloadbench.errors import BadInput
from offloadbench.history.stored_runs import read_history
from offloadbench.kinds.workloads import effective_path
from offloadbench.kinds.workloads.requests import repeated_crc
from offloadbench.spec.cell import Cell
from support.openssl import offered_rows
from support.running import CTR, faulty, measure, plan, row, rows, write_lab, write_study

pytestmark = pytest.mark.usefixtures("folder")
HANDSHAKES = {"workload": "connection-rate", "algorithm": "ecdhe-rsa-2048"}
SUITE = {**CTR, "engine": "suite"}


def planned(*matrix, target="local"):
    write_lab(m={"target": target})
    write_study(*matrix)
    return [entry for entry in plan().cells.by_cell.values() if entry.asked]


def test_the_defaults_change_no_id_of_a_stored_cell():
    (entry,) = planned(SUITE | {"path": "direct", "completion": ["interrupt", "polling"]})
    assert (
        entry.id == Cell("sink", "suite", "m", "aes-256-ctr", "encrypt", 16384, board="zedboard").id
    )


def test_an_engine_gets_only_the_paths_that_it_has():
    every = {"path": ["direct", "provider", "afalg", "CryptoDev"], "completion": "polling"}
    entries = planned(CTR | every | {"engine": ["openssl", "kernel", "Kernel: caam"]})
    assert [
        (each.cell.engine, effective_path(each.cell), each.cell.completion) for each in entries
    ] == [
        ("openssl", "direct", None),
        ("kernel", "afalg", None),
        ("kernel", "cryptodev", None),
        ("kernel:caam", "afalg", None),
        ("kernel:caam", "cryptodev", None),
    ]
    excluding = {"engine": ["kernel", "suite"], "exclude": {"path": "afalg"}}
    assert [each.cell.engine for each in planned(CTR | excluding)] == ["suite"]


@pytest.mark.parametrize(
    ("entry", "reason"),
    [
        (SUITE | {"path": "afalg"}, "A simulation has no kernel"),
        (SUITE | {"path": "provider", "algorithm": "modexp-1024"}, "no bare exponentiation"),
        (CTR | {"engine": "sha1-pio", "algorithm": "sha1", "path": "afalg"}, "needs a DMA"),
        (CTR | {"engine": "chacha20-x1", "algorithm": "chacha20", "path": "afalg"}, "no ChaCha20"),
        (CTR | {"engine": "kernel", "algorithm": "chacha20", "path": "cryptodev"}, "no ChaCha20"),
        (CTR | {"engine": "kernel", "algorithm": "aes-128-gcm", "size": 65537}, "at most 64 KiB"),
        (HANDSHAKES | {"engine": "modexp", "path": "direct"}, "Use the path provider"),
        (HANDSHAKES | {"engine": "aes-gcm"}, "Use one of: modexp, suite"),
        (HANDSHAKES | {"engine": "modexp", "algorithm": "ecdhe-ecdsa-p256"}, "elliptic curves"),
        (HANDSHAKES | {"engine": "kernel"}, "cannot go through kernel"),
    ],
)
def test_a_path_that_cannot_work_is_skipped_with_the_remedy(entry, reason):
    (found,) = planned(entry)
    assert reason in found.skipped


def test_the_virtual_board_is_planned_without_being_booted():
    small, large = planned(SUITE | {"size": ["1 KiB", "1 GiB"]}, target="virtual")
    assert (small.emulated, small.skipped, small.simulations) == (True, None, [])
    assert "would take too long" in large.skipped
    write_lab(v={"target": "virtual", "ssh": "me@127.0.0.1"})
    with pytest.raises(BadInput, match=r"the workflow sets the virtual board up\. Remove ssh"):
        plan()


@pytest.mark.parametrize("engine", ["kernel:", "kernel:a b", "kernel:../x", "kernal"])
def test_a_driver_has_a_plain_name(engine):
    with pytest.raises(BadInput, match="kernel"):
        planned(CTR | {"engine": engine})


def test_a_kernel_without_af_alg_skips_the_cell():
    summary = measure(CTR | {"engine": "kernel", "compiler": faulty("NO_SOCKETS", "socket")})
    assert "Build it with CONFIG_CRYPTO_USER_API" in row(summary, status="skipped")["reason"]


def test_the_provider_is_simulated_and_costs_more_cycles_than_the_direct_path():
    kinds = {"algorithm": ["aes-128-cbc", "aes-256-gcm", "hmac-sha256"], "op": "decrypt"}
    summary = measure(SUITE | kinds | {"path": ["direct", "provider"], "size": 1024})
    rates = rows(summary, metric="throughput", status="ok", evidence="simulated")
    by_path = rates.pivot(index="algorithm", columns="path", values="median")
    assert len(by_path) == 3
    assert (by_path.provider <= by_path.direct).all()


def test_handshakes_through_simulated_hardware_are_modelled():
    summary = measure(
        HANDSHAKES | {"engine": ["openssl", "modexp"], "clients": [1, 256]},
        exclude={"engine": "openssl", "clients": 256},
    )
    hardware = row(summary, engine="modexp", clients=1, metric="exponentiation_time")
    # Two exponentiations of 1024 bits, at 100 MHz.
    assert hardware["median"] * 100e6 == pytest.approx(2 * 534_461, rel=0.02)
    assert (hardware["evidence"], hardware["path"]) == ("simulated", "provider")

    (share,) = (cell for cell in plan().cells.by_cell if cell.is_host_share)
    samples = [
        json.loads(file.read_text())
        for file in Path("results/study/samples", share.id).glob("*/0*.json")
    ]
    rests = sorted((s["seconds"] - s["exponentiation_seconds"]) / s["requests"] for s in samples)
    assert all(0 < sample["exponentiation_seconds"] < sample["seconds"] for sample in samples)
    alone, crowded = rows(summary, engine="modexp", metric="connection_rate").to_dict("records")
    assert rests[0] <= 1 / alone["median"] - hardware["median"] <= rests[-1]
    assert crowded["median"] == pytest.approx(1 / hardware["median"])
    assert alone["evidence"] == "modelled"
    assert "estimate: modelled against measured" in Path("results/study/speedups.csv").read_text()

    watched = read_history(Path("results")).series[alone["cell"]]
    assert (watched.exact, watched.higher_is_better) == (True, False)
    assert list(watched.values) == [hardware["median"]]


@pytest.mark.parametrize(
    ("algorithm", "least", "most"),
    [
        # Two exponentiations of 2048 bits.
        pytest.param("ecdhe-rsa-4096", 2 * 2_300_000, 2 * 2_400_000, marks=pytest.mark.slow),
        # Two of 1024 bits, and two of 512.
        ("dhe-rsa-1024", 2 * 534_461, 3 * 534_461),
    ],
)
def test_the_hardware_does_the_servers_exponentiations(algorithm, least, most):
    ran = offered_rows(measure(HANDSHAKES | {"engine": "modexp", "algorithm": algorithm}))
    if len(ran):
        assert least < row(ran, metric="exponentiation_time")["median"] * 100e6 < most


def test_a_provider_that_leaves_handshakes_in_software_gives_no_number(monkeypatch):
    monkeypatch.setenv("CC", faulty("PREFERS_SOFTWARE", "EVP_set_default_properties"))
    summary = measure(HANDSHAKES | {"engine": "modexp"})
    assert row(summary, status="failed")["reason"].startswith("ran in software")


def test_the_checksum_of_repeated_passes():
    chance = random.Random(1)
    for _ in range(50):
        data, times = chance.randbytes(chance.randrange(1, 300)), chance.randrange(1, 9)
        assert repeated_crc(zlib.crc32(data), len(data), times) == zlib.crc32(data * times)
