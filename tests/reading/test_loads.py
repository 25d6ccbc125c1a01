"""What the report says of packets under a load."""

import re
from pathlib import Path

import pytest

import offloadbench
from offloadbench.scheduling.publish import publish
from offloadbench.store.run import find_run
from support.running import measure, row, rows, write_lab

pytestmark = pytest.mark.usefixtures("folder")
GATEWAY = {"workload": "packets", "engine": ["openssl", "aes-gcm"], "size": "imix", "aad": 8}
BEST = {"port": "acp", "completion": "polling"}


def forecast(*matrix):
    write_lab(zedboard={"target": "zedboard", "forecast": True})
    summary = measure(*matrix)
    return summary, " ".join(publish(find_run("study"))[0].split())


def value(summary, metric, **axes):
    return row(summary, metric=metric, **axes)["median"]


def test_the_answer_gives_the_share_of_a_core_and_the_delay_or_says_what_cannot_keep_up(show):
    loads = {"load": ["20 Mbit/s", "1 Gbit/s", "20 Gbit/s"], "batch": 32}
    summary, said = forecast(GATEWAY | BEST | loads)
    light = rows(summary, load="20 Mbit/s")
    freed = value(light, "cpu", engine="openssl") - value(light, "cpu", engine="aes-gcm")
    delay = value(light, "latency", engine="aes-gcm") - value(light, "latency", engine="openssl")
    outcome = f"frees {freed:.0f}% of a core, and adds {delay:.0f} µs of delay."
    assert f"At 20 Mbit/s of imix, aes-gcm {outcome}" in said
    assert re.search(
        r"1 Gbit/s of imix, OpenSSL stops at \d+ Mbit/s; aes-gcm keeps up, with \d+% of a core",
        said,
    )
    assert "At 20 Gbit/s of imix, nothing keeps up" in said
    assert "This is a forecast" in said and "No software" not in said
    # Equal rates are no speedup.
    assert len(find_run("study").folder.joinpath("speedups.csv").read_text().splitlines()) == 1
    assert "Packets under a load" in show().content()


def test_the_answer_takes_the_quickest_of_the_thrifty_settings():
    _, said = forecast(GATEWAY | BEST | {"load": ["20 Mbit/s", "1 Gbit/s"], "batch": [1, 32]})
    assert "At 20 Mbit/s of imix, aes-gcm (batch 1) frees" in said and "cuts the delay by" in said
    assert "aes-gcm (batch 32) keeps up" in said


def test_a_forecast_follows_the_port_the_batch_the_keys_and_the_associated_data():
    one = GATEWAY | BEST | {"size": 64}
    changes = [
        {},
        {"port": "hp"},
        {"batch": 1},
        {"keys": 17},
        {"aad": 256},
        {"completion": "interrupt"},
    ]
    summary, said = forecast(*(one | change for change in changes))
    assert "offloading packets of aes-128-gcm pays" in said
    best, *others = rows(summary, metric="packet_rate", engine="aes-gcm")["median"]
    assert len(others) == 5 and all(rate < 0.7 * best for rate in others)
    software = rows(summary, metric="packet_rate", engine="openssl", batch=32)
    assert value(software, "packet_rate", aad_bytes=256) < min(
        rows(software, aad_bytes=8)["median"]
    )


def test_with_no_cpu_time_the_forecasts_queue_is_the_simulations():
    """The formula and the agent keep the same rules, though they share no code."""
    free = {name: {"value": 1e-9} for name in ("user_code", "register_read", "register_write")}
    # A clock that a Zynq can make exactly, as a simulation does.
    Path("targets").mkdir()
    Path("targets/slow.yaml").write_text("extends: zedboard\nfabric: {clock_mhz: 50}")
    write_lab(zedboard={"target": "slow", "forecast": True}, here={"target": "local"})
    entry = (
        GATEWAY | BEST | {"engine": "aes-gcm", "size": 1400, "load": "1 Gbit/s", "batch": [1, 8]}
    )
    measure(entry | {"board": "slow"}, costs=free)
    summary = offloadbench.load("study")
    for metric in ("latency", "latency_p99"):
        ours, simulated = (
            rows(summary, metric=metric, machine=m)["median"] for m in ("zedboard", "here")
        )
        assert list(ours) == pytest.approx(list(simulated), rel=0.02)
