"""What a sample says, in the units of summary.csv."""

from offloadbench.spec.cell import Cell
from offloadbench.store.samples import Sample

CYCLE_METRICS = ("compute_cycles", "input_stall_cycles", "output_stall_cycles", "setup_cycles")
UNITS = {
    "throughput": "MB/s",
    "latency": "us",
    "connection_rate": "1/s",
    "cipher_throughput": "MB/s",
    "latency_p99": "us",
    "connect_time": "us",
    "time": "s",
    "cipher_time": "s",
    "submit_time": "s",
    "cpu": "%",
    "server_cpu": "%",
    "client_cpu": "%",
    **dict.fromkeys(CYCLE_METRICS, "cycles"),
}
# The metric that the stopping rule watches, and that engines are compared by.
MAIN_METRIC = {
    "file": "throughput",
    "sink": "throughput",
    "latency": "latency",
    "connection-rate": "connection_rate",
}
# Not a result: it tells whether the machine was quiet.
OTHERS_CPU = "others_cpu"
# Fewer requests than this have no 99th percentile, only a maximum.
P99_REQUESTS = 100


def metrics_of(cell: Cell, sample: Sample) -> dict[str, float | None]:
    """A metric that the machine or the sample cannot give is None."""
    seconds, requests = sample["seconds"], sample["requests"]
    found: dict[str, float | None] = {}
    if cell.workload in ("file", "sink"):
        assert cell.size
        found["throughput"] = cell.size * requests / seconds / 1e6
        found["time"] = seconds / requests
        if cell.algorithm:
            found["submit_time"] = sample["submit_seconds"] / requests
        if cell.algorithm and cell.workload == "file":
            cipher_time = found["cipher_time"] = sample["cipher_seconds"] / requests
            found["cipher_throughput"] = cell.size / cipher_time / 1e6 if cipher_time else None
    elif cell.workload == "latency":
        has_p99 = requests >= P99_REQUESTS or cell.is_hardware
        found["latency"] = sample["percentiles"][50] * 1e6
        found["latency_p99"] = sample["percentiles"][99] * 1e6 if has_p99 else None
    else:
        found["connection_rate"] = requests / seconds
        found["connect_time"] = sample["percentiles"][50] * 1e6
        found["server_cpu"] = 100 * sample["server_cpu_seconds"] / seconds
        found["client_cpu"] = 100 * sample["client_cpu_seconds"] / seconds
    if not cell.is_hardware:
        return found | _cpu(sample)
    if cell.workload == "file":
        # These were spent waiting for Verilator.
        del found["throughput"], found["time"]
    return found | {name: sample[name] / requests for name in CYCLE_METRICS}


def _cpu(sample: Sample) -> dict[str, float | None]:
    if not (window := sample.get("cpu_window")):
        return {"cpu": None}
    machine = sample["cpu_seconds"]
    ours = sample["own_cpu_seconds"] + sample.get("server_cpu_seconds", 0)
    return {"cpu": 100 * machine / window, OTHERS_CPU: 100 * (machine - ours) / window}


def main_value(cell: Cell, sample: Sample) -> float:
    value = metrics_of(cell, sample)[MAIN_METRIC[cell.workload]]
    assert value is not None
    return value
