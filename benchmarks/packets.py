"""Sets the rings against OpenSSL and against single requests, for AES-128-GCM on a Zedboard.

It prints the tables of docs/background/packets.md. `--clocks` also places and routes two designs,
which takes most of an hour.
"""

import csv
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import yaml

from offloadbench.build import synthesis
from offloadbench.build.cache import run_tool
from offloadbench.kinds import counted
from offloadbench.lab.agent import shell_call, upload
from offloadbench.measure.counting.arithmetic import least
from offloadbench.measure.counting.emulators import LATE, board_emulator
from offloadbench.spec.cell import CRYPTODEV
from offloadbench.spec.target import CACHED
from offloadbench.spec.variant import Variant, load_variant
from offloadbench.store.records import read_manifest
from offloadbench.store.result import Result
from offloadbench.store.run import Run, find_run
from offloadbench.store.tables import read_results

RINGS, REQUESTS, BATCH, BURST = "aes-gcm", "without-rings", 32, 32
# A heading -> the axes of its cells.
WAYS = {
    "Rings, ACP": {"engine": RINGS, "port": "acp"},
    "Rings, HP": {"engine": RINGS, "port": "hp"},
    "Single requests, HP": {"engine": REQUESTS, "port": "hp"},
    "OpenSSL": {"engine": "openssl"},
}
ESP = """
ip netns add a; ip netns add b; ip link add name a netns a type veth peer name b netns b
for end in "a 1" "b 2"; do
    set -- $end
    ip -n $1 address add 192.0.2.$2/24 dev $1; ip -n $1 link set dev $1 up
    ip -n $1 xfrm state add src 192.0.2.1 dst 192.0.2.2 proto esp spi 0x101 mode tunnel \\
        aead 'rfc4106(gcm(aes))' 0x{key} 128
done
way="src 192.0.2.1 dst 192.0.2.2"
ip -n a xfrm policy add $way dir out tmpl $way proto esp mode tunnel
ip -n b xfrm policy add $way dir in tmpl $way proto esp mode tunnel
"""
END_ESP = "ip -n a xfrm state flush; ip -n b xfrm state flush; ip -all netns delete; sleep 10"


def without_rings(design: Variant) -> Variant:
    return design.model_copy(update={"parameters": design.parameters | {"Rings": 0}})


def write_lab() -> None:
    shell = load_variant(RINGS).model_copy(update={"engines": {}})
    own = {REQUESTS: without_rings(load_variant(RINGS)), "shell": shell}
    Path("variants").mkdir()
    for name, design in (own | {"plain-shell": without_rings(shell)}).items():
        Path(f"variants/{name}.yaml").write_text(yaml.safe_dump(design.model_dump()))
    common = {"workload": "packets", "aad": 8, "batch": BATCH}
    entries = [{**common, **way, "size": [64, 1400, "imix"]} for way in WAYS.values()]
    matrix = [entry | {"target": "zedboard", "completion": "polling"} for entry in entries]
    loaded = {"size": "imix", "load": "1 Gbit/s", "completion": ["polling", "interrupt"]}
    matrix += [entry | loaded for entry in matrix]
    matrix += [entry | {"target": "local"} for entry in entries if "port" in entry]
    study = {"forecast": "zedboard", "ceilings": False, "matrix": matrix}
    Path("packets.yaml").write_text(yaml.safe_dump(study))


def shown(row: Result | None, scale: float = 1, form: str = ",.0f") -> str:
    if row is None:
        return "–"
    ends = row.ends if row.is_forecast and row.ends else ()
    spread = "–".join(dict.fromkeys(format(scale * end, form) for end in ends))
    return format(scale * row.value, form) + (f" [{spread}]" if "–" in spread else "")


def is_like(row: Result, axes: dict[str, object]) -> bool:
    """Software has no completion."""
    return all(
        row.axis(axis) == value for axis, value in axes.items() if row.board or axis != "completion"
    )


def rates(run: Run) -> Iterator[list[str]]:
    rows = [row for row in read_results(run) if row.status == "ok"]

    def each(machine: str, metric: str, **axes: object) -> list[Result | None]:
        wanted = {"machine": machine, "metric": metric, "load": None, **axes}
        return [next((r for r in rows if is_like(r, wanted | way)), None) for way in WAYS.values()]

    long = each("local", "throughput", size_bytes=1400)
    shares = [
        f"{r.value:.0f} ({r.value / r.ceiling:.0%})" if r and r.ceiling else "–" for r in long
    ]
    yield ["1,400 B, MB/s (of the slower of core and bus)", "simulated", *shares, "85%"]
    for machine, evidence in (("local", "simulated"), ("zedboard", "forecast")):
        short = [shown(r, 1e-6, ".2f") for r in each(machine, "packet_rate", size_bytes=64)]
        yield ["64 B, million packets a second", evidence, *short, "1.49" * (machine == "local")]
    for name, size in (("1,400 B", 1400), ("IMIX", 340)):
        most = [shown(r, 8) for r in each("zedboard", "throughput", size_bytes=size)]
        yield [f"{name}, Mbit/s", "forecast", *most, ""]
    for completion in ("polling", "interrupt"):
        axes = {"load": "1 Gbit/s", "completion": completion}
        loads = zip(
            each("zedboard", "cpu", **axes), each("zedboard", "latency", **axes), strict=True
        )
        cells = [shown(cpu) if latency else "cannot keep up" for cpu, latency in loads]
        yield [f"IMIX at 1 Gbit/s, {completion}, % of a core", "forecast", *cells, "50"]

    planned = {each.id: each for each in read_manifest(run).cells}
    instructions = []
    for row in each("zedboard", "throughput", size_bytes=64):
        steps = planned[row.cell].steps if row and row.board else None
        kinds = (counted.USER, counted.KERNEL, counted.SWITCHING)
        total = sum(step.times * step.work.get(kind, 0) for step in steps or () for kind in kinds)
        instructions.append(f"{total:,.0f}" if total else "–")
    yield ["Instructions for a packet, polling", "counted", *instructions, "300"]

    with (run.folder / "breakeven.csv").open(encoding="utf-8") as table:
        found = [
            e for e in csv.DictReader(table) if (e["machine"], e["cost"]) == ("zedboard", "time")
        ]
    sizes = {
        (e["engine"], e["port"]): f"from {float(e['size_bytes']):,.0f} B"
        if e["verdict"] == "from"
        else e["verdict"]
        for e in found
    }
    evens = [sizes.get((way["engine"], way.get("port", "")), "–") for way in WAYS.values()]
    yield ["Beats OpenSSL (sizes from 16 B)", "forecast", *evens, "from 64 B"]


def esp_instructions() -> Iterator[float]:
    """For each packet of a burst, sealed and opened: with the rings, and without."""
    source, suite = Path(__file__).with_name("udp_burst.c"), load_variant("suite")
    flags = ["-O1", "-static", "-D_GNU_SOURCE", "-DAGENT_COUNTS"]
    run_tool(["arm-linux-gnueabihf-gcc", *flags, source, "-o", "udp_burst"])
    with board_emulator() as board:
        upload(board.shell, Path("udp_burst"), "/root/udp_burst")
        for design in (suite, without_rings(suite)):
            board.bind(design, CRYPTODEV, CACHED, LATE)
            shell_call(board.shell, ESP.format(key="1a" * 20), 600)
            shell_call(
                board.shell, f"chmod +x /root/udp_burst; /root/udp_burst {BURST} 1400 6", 600
            )
            counts = least(board.take(knows_program=False))
            yield (counts.get(counted.KERNEL, 0) + counts.get(counted.SWITCHING, 0)) / BURST
            shell_call(board.shell, END_ESP, 600)


def print_table(headings: list[str], rows: list[list[str]]) -> None:
    for row in (headings, ["---"] * len(headings), *rows):
        print(f"| {' | '.join(row)} |")
    print()


def main(with_clocks: bool) -> None:
    write_lab()
    command = [str(Path(sys.executable).with_name("offloadbench")), "run", "packets.yaml"]
    subprocess.run(command, check=True, capture_output=True)
    print_table(["What", "Evidence", *WAYS, "Target"], list(rates(find_run("packets"))))

    designs = {each.name: each for each in synthesis.designs() if each.scope == "variant"}
    rings, plain = (synthesis.ensure_area(designs[n])["xc7_luts"] for n in ("shell", "plain-shell"))
    batched, alone = esp_instructions()
    rows = [
        ["The shell's LUTs", "open-tool estimate", f"{rings:,.0f}", f"{plain:,.0f}", "1,500 more"],
        [
            "The kernel's instructions for an ESP packet",
            "counted",
            f"{batched:,.0f}",
            f"{alone:,.0f}",
            "",
        ],
    ]
    for name in (RINGS, "aes-pipelined") if with_clocks else ():
        clock = synthesis.ensure_timing(designs[name])
        rows.append([f"`{name}`, MHz", "open-tool estimate", f"{clock:.1f}", "–", "100"])
    print_table(["What", "Evidence", "With rings", "Without", "Target"], rows)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="offloadbench-") as scratch:
        os.chdir(scratch)
        main(with_clocks="--clocks" in sys.argv[1:])
