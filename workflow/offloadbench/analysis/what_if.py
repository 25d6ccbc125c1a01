"""A design's rate with other stages, and how far that model is from what it did not see."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import permutations

from offloadbench.analysis.axes import Row, but_for
from offloadbench.analysis.scaling import family
from offloadbench.kinds.algorithms import ALGORITHMS
from offloadbench.spec.simulation import BEAT_BYTES

FORMULA = (
    "time = size / the slowest of core, bus and the engine's 16 bytes a cycle + the rest of the "
    "time that was observed, and never less than the storage or a memory copy takes"
)
CLOCK, BUS, CORES = "Twice the clock", "Twice the bus", "Twice the cores"
# They stay as they are, whatever the design.
_HOST_STAGES = ("storage", "file I/O", "storage read", "storage write", "memory copy")
# What the papers state of their designs and do not rate themselves, in MB/s. Their own bus
# figures were timed without waiting, so the width times the clock stands in for those.
_PUBLISHED_STAGES = {
    ("cowart2017", "zedboard"): {"bus": 100 * 32 / 8},
    ("cowart2017", "zc706-pcie"): {"bus": 125 * 128 / 8},
    ("semenov2020", "de10-nano"): {"bus": 50 * 256 / 8},
    # One round a cycle, and one cycle to load.
    ("guild2013", "zc702"): {"core": 50 * 64 / 81},
    ("schubert", "powerpc-300mhz"): {"core": 150 * 16 / 11},
}


@dataclass(frozen=True)
class Prediction:
    # In MB/s.
    rate: float
    # The slowest stage.
    stage: str


@dataclass(frozen=True)
class Trial:
    """A prediction, beside the figure that it was to predict."""

    truth: Row
    rate: float
    predicted: Prediction

    @property
    def error(self) -> float:
        return self.predicted.rate / self.rate - 1


def stages(row: Row) -> dict[str, float]:
    """Those of a design, in MB/s. None for a row that is not of our hardware."""
    ceilings, clock_hz = row["ceilings"], row["environment"].get("clock_hz")
    if not clock_hz or not {"core", "bus"} <= ceilings.keys():
        return {}
    return {"core": ceilings["core"], "bus": ceilings["bus"], "socket": BEAT_BYTES * clock_hz / 1e6}


def predict(row: Row, changed: Mapping[str, float]) -> Prediction:
    """The throughput of `row`, if its design's stages had those rates."""
    rest = max(0, 1 / row["median"] - 1 / min(stages(row).values()))
    stage = min(changed, key=changed.__getitem__)
    rates = {stage: 1 / (rest + 1 / changed[stage])}
    host = row["ceilings"].keys() & _HOST_STAGES
    rates |= {name: max(row["ceilings"][name], row["median"]) for name in sorted(host)}
    stage = min(rates, key=rates.__getitem__)
    return Prediction(rates[stage], stage)


def what_if(row: Row) -> dict[str, Prediction]:
    """More cores are left out where each block of a message waits for the one before."""
    now = stages(row)
    changes = {
        CLOCK: {stage: 2 * rate for stage, rate in now.items()},
        BUS: now | {"bus": 2 * now["bus"]},
    }
    algorithm = ALGORITHMS.get(row["algorithm"])
    if algorithm and row["op"] in algorithm.parallel_ops:
        changes[CORES] = now | {"core": 2 * now["core"]}
    return {name: predict(row, changed) for name, changed in changes.items()}


def simulated_trials(rows: Sequence[Row]) -> Iterator[tuple[Row, Trial]]:
    """Each simulation predicts those of its design with another board or count of cores.

    As in a what-if, only the longest request counts.
    """
    designs: dict[object, dict[int, list[Row]]] = defaultdict(lambda: defaultdict(list))
    for row in rows:
        if row["evidence"] == "simulated" and row["metric"] == "throughput" and stages(row):
            design = family(row["engine"]), but_for(row, "engine", "board", "size_bytes", "machine")
            designs[design][row["size_bytes"]].append(row)
    for by_size in designs.values():
        # Machines share their simulations.
        longest = {(row["engine"], row["board"]): row for row in by_size[max(by_size)]}
        for seen, unseen in permutations(longest.values(), 2):
            yield seen, Trial(unseen, unseen["median"], predict(seen, stages(unseen)))


def published_trials(figures: Sequence[Row]) -> Iterator[Trial]:
    """Each published rate of a design alone, from its stages and with no time for the rest."""
    for figure in figures:
        given = _PUBLISHED_STAGES.get((figure["study"], figure["platform"]))
        is_speed = figure["metric"] in ("throughput", "latency")
        if given is None or figure["engine"] != "hardware" or not is_speed:
            continue
        rates = dict(given)
        for other in figures:
            if any(other[key] != figure[key] for key in ("study", "platform", "algorithm")):
                continue
            if other["engine"] == "core":
                cores = re.fullmatch(r"cores=(\d+)", figure["setup"] or "")
                rates["core"] = other["median"] * (int(cores[1]) if cores else 1)
            elif other["engine"] == "passthrough" and other["workload"] == figure["workload"]:
                rates["file I/O"] = other["median"]
        is_latency = figure["metric"] == "latency"
        rate = figure["size_bytes"] / figure["median"] if is_latency else figure["median"]
        stage = min(rates, key=rates.__getitem__)
        yield Trial(figure, rate, Prediction(rates[stage], stage))
