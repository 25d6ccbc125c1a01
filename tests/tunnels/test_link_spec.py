"""Studies and labs with tunnels, and what ping prints."""

import random
from pathlib import Path

import pytest

from offloadbench.errors import BadInput, OffloadbenchError
from offloadbench.measure.tunnels.pings import round_trips
from offloadbench.plan.skip_reasons import skip_reason
from offloadbench.spec.lab import load_lab, this_machine
from offloadbench.spec.tunnels import TUNNELS
from offloadbench.spec.units import parse_bit_rate
from offloadbench.study.matrix import expand, product_of
from offloadbench.study.study import find_study, load_study
from support.links import GCM, file_through
from support.running import write_lab, write_study


def cells_of(*matrix, file=Path("study.yaml")):
    if matrix:
        write_study(*matrix)
    return expand(load_study(file), {"local": this_machine()}, file)


def test_the_study_protocols_has_no_obstacle_and_each_cell_can_be_asked_for_again(folder):
    cells = cells_of(file=find_study("protocols"))
    assert {cell.tunnel for cell in cells} == set(TUNNELS)
    assert {skip_reason(cell, this_machine()) for cell in cells} == {None}
    assert cells_of(*map(product_of, cells)) == cells


def test_what_is_not_timed_is_short_and_what_has_no_crypto_has_no_engine(folder):
    entry = file_through(["direct", "tls"], algorithm=GCM, engine=["openssl", "suite"])
    cells = cells_of(entry | {"size": "128 MiB", "link_rate": "100Mbps"})
    assert [(cell.tunnel, cell.engine, cell.size, cell.link_rate) for cell in cells] == [
        ("direct", "openssl", 2**27, 10**8),
        ("tls", "openssl", 2**27, 10**8),
        ("tls", "suite", 2**20, None),
    ]


@pytest.mark.parametrize(
    ("axes", "message"),
    [
        ({"tunnel": "opnvpn"}, "openvpn"),
        ({"workload": "sink"}, "sink crosses no tunnel"),
        ({"folder": "tmpfs"}, "through a tunnel has no folder"),
        ({"algorithm": "sha256"}, "tunnel's algorithm"),
        ({"op": "digest"}, "encrypt to send"),
        ({"size": "2 GiB"}, "at most 1 GiB"),
        ({"workload": "latency", "size": 8}, "a ping holds 16 to 65507"),
        ({"link_rate": 100}, "such as 100 Mbit/s"),
        ({"link_rate": "100 MB/s"}, "such as 100 Mbit/s"),
        ({"tunnel": None, "algorithm": GCM, "link_rate": "1 Gbit/s"}, "link_rate needs a tunnel"),
        ({"tunnel": None, "algorithm": "none"}, "none needs a tunnel"),
    ],
)
def test_a_wrong_entry_is_refused(folder, axes, message):
    with pytest.raises(BadInput, match=message):
        cells_of({key: value for key, value in (file_through("tls") | axes).items() if value})


@pytest.mark.parametrize(
    ("axes", "reason"),
    [
        ({"tunnel": "ssh", "algorithm": "none"}, "ssh has no none. Use one of"),
        ({"engine": "passthrough"}, "tls cannot use passthrough"),
        ({"tunnel": "ipsec", "engine": "openssl-noisa"}, "ipsec cannot use openssl-noisa"),
        ({"tunnel": "ipsec", "engine": "suite"}, "no xfrm. Use the path provider"),
        ({"engine": "suite", "path": "afalg"}, "Use the path provider"),
        ({"engine": "sha256"}, "sha256 cannot encrypt with aes-256-gcm"),
        ({"tunnel": "wireguard", "algorithm": None, "engine": "suite"}, "offloads none"),
        ({"tunnel": None, "engine": "suite", "path": "xfrm"}, "Use `tunnel: ipsec`"),
    ],
)
def test_a_cell_that_cannot_run_has_a_remedy(folder, axes, reason):
    entry = file_through("tls", algorithm=GCM) | axes
    (cell,) = cells_of({key: value for key, value in entry.items() if value})
    assert reason in skip_reason(cell, this_machine())


@pytest.mark.parametrize("text", ["100 Mbit/s", "100mbit", "100 Mbps", "0.1 Gbit/s", 10**8])
def test_a_link_s_rate_as_people_write_it(text):
    assert parse_bit_rate(text) == 10**8


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"peer": "wz"}, "peer"),
        ({"peer": "here"}, "cannot be its peer"),
        ({"peer": "v"}, "cannot be its peer"),
        ({"address": None}, "the key address is missing"),
        ({"address": "192.0.2.1/24"}, "not an IPv4 address"),
        ({"address": "192.0.2.2"}, "both ends have this address"),
        ({"address": "0.0.0.0"}, "cannot be an end"),
    ],
)
def test_a_wrong_link_is_refused(folder, keys, message):
    link = {"peer": "ws", "address": "192.0.2.1", "peer_address": "192.0.2.2"} | keys
    others = {"ws": {"target": "local"}, "v": {"target": "virtual"}}
    write_lab(here={"target": "local"} | {k: v for k, v in link.items() if v}, **others)
    with pytest.raises(BadInput, match=message):
        load_lab(Path("lab.yaml"))


REPLIES = [
    "64 bytes from 192.0.2.2: icmp_seq={} ttl=64 time={} ms",
    "64 bytes from 192.0.2.2: seq={} ttl=64 time={} ms",
    "64 Bytes von 192.0.2.2: icmp_seq={} ttl=64 Zeit={} ms",
    "64 octets de 192.0.2.2 : icmp_seq={} ttl=64 temps={} ms",
]


@pytest.mark.parametrize("seed", range(40))
def test_each_reply_is_read_once(seed):
    chance = random.Random(seed)
    reply, point = chance.choice(REPLIES), chance.choice(".,")
    times = {n: chance.randrange(1, 10**6) for n in chance.sample(range(50), chance.randrange(40))}
    lines = ["PING 192.0.2.2 (192.0.2.2) 56(84) bytes of data."]
    for number, microseconds in times.items():
        lines.append(reply.format(number, f"{microseconds / 1e3:.3f}".replace(".", point)))
        lines += [f"{reply.format(number, 999)} (DUP!)"] * chance.randrange(2)
        lines += ["From 192.0.2.1 icmp_seq=77 Destination Host Unreachable"] * chance.randrange(2)
    lines.append("rtt min/avg/max/mdev = 0.1/0.2/0.3/0.1 ms")
    assert round_trips("\n".join(lines)) == pytest.approx([each / 1e6 for each in times.values()])


def test_a_damaged_reply_is_wrong_output():
    with pytest.raises(OffloadbenchError, match="wrong output"):
        round_trips(f"{REPLIES[0].format(1, 1)}\nwrong data byte #20 should be 0x14 but was 0x0")
