"""Sets our alarms beside Apache Otava's on made-up series, for docs/background/alarms.md."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from multiprocessing import Pool
from pathlib import Path

import numpy as np
from otava.analysis import compute_change_points

from offloadbench.history.changes import confirms, find_changes
from offloadbench.history.noise import Values
from offloadbench.spec.lab import Nightly
from synthetic import NOISES, ROUGH_KINDS, Lab, quiet_series, rough_series, sink_cell

SERIES, NIGHTS, QUIET_NIGHTS = 2000, 100, 20
# Replayed with the confirming pass, each for NIGHTS - QUIET_NIGHTS nights.
LABS = 1
LEAST = Nightly().least_change
# From a series to the first point of each change.
Detector = Callable[[Values], list[int]]


def ours(values: Values) -> list[int]:
    return [change.start for change in find_changes(values, LEAST)]


def otava(values: Values) -> list[int]:
    """With the defaults of its AnalysisOptions."""
    found, _ = compute_change_points(list(values), window_len=50, max_pvalue=0.001, min_magnitude=0)
    return [change.index for change in found]


def stepped(noise: str, nights: int, starts: Values) -> Iterator[tuple[Values, int]]:
    for index, values in enumerate(quiet_series(noise, 2, SERIES, nights)):
        start = int(starts[index])
        values[start:] *= (0.95, 1.05)[index % 2]
        yield values, start


def flagged(detect: Detector, noise: str, deviation: float = 1) -> float:
    quiet = 100 + deviation * (quiet_series(noise, 1, SERIES, NIGHTS) - 100)
    return sum(bool(detect(values)) for values in quiet) / SERIES


def found_and_dated(detect: Detector, noise: str) -> float:
    cases = stepped(noise, NIGHTS, np.linspace(10, NIGHTS - 10, SERIES))
    return sum(any(abs(at - start) <= 3 for at in detect(each)) for each, start in cases) / SERIES


def alarmed_by_a_spike(detect: Detector, noise: str) -> float:
    """Of the series that are not flagged without it. Every night gets its share of spikes."""
    alarmed = []
    for index, values in enumerate(quiet_series(noise, 3, SERIES, NIGHTS)):
        if not detect(values):
            values[index % NIGHTS] *= (0.5, 0.8, 0.95, 1.05, 1.3)[index // NIGHTS % 5]
            alarmed.append(bool(detect(values)))
    return sum(alarmed) / len(alarmed)


def by_the_third_night(detect: Detector, noise: str) -> float:
    cases = stepped(noise, QUIET_NIGHTS + 3, np.full(SERIES, QUIET_NIGHTS))
    raised = (
        any(abs(at - start) <= 3 for night in (1, 2, 3) for at in detect(values[: start + night]))
        for values, start in cases
    )
    return sum(raised) / SERIES


def confirmed_on(values: Values, nights: range) -> int | None:
    """The confirming value is the noise's next, so it leans as far on tonight's as tomorrow's."""
    for night in nights:
        found = find_changes(values[:night], LEAST)
        if found and confirms(values[:night], found[-1], values[night], LEAST, SERIES):
            return night
    return None


def confirmed_by_the_third_night(noise: str) -> float:
    cases = stepped(noise, QUIET_NIGHTS + 4, np.full(SERIES, QUIET_NIGHTS))
    nights = range(QUIET_NIGHTS + 1, QUIET_NIGHTS + 4)
    return sum(confirmed_on(values, nights) is not None for values, _ in cases) / SERIES


def false_alarms_in_100_nights(noise: str) -> float:
    nights = range(QUIET_NIGHTS + 1, NIGHTS + 1)
    series = quiet_series(noise, 4, LABS * SERIES, NIGHTS + 1)
    alarms = sum(confirmed_on(values, nights) is not None for values in series)
    return 100 * alarms / (LABS * len(nights))


def quality_rows() -> Iterator[list[str]]:
    def each_noise(measure: Callable[[str], float], form: str = "{:.2%}") -> str:
        with Pool(len(NOISES)) as pool:
            return " / ".join(map(form.format, pool.map(measure, NOISES)))

    beside_the_peer: list[tuple[str, str, Callable[[Detector, str], float]]] = [
        ("Unchanged series flagged", "≤ 1%", flagged),
        ("The same, with noise of 4%", "", partial(flagged, deviation=4)),
        ("5% steps found, and dated within three nights", "≥ 99%", found_and_dated),
        ("Series flagged for a one-night spike", "none", alarmed_by_a_spike),
        ("5% steps found by their third night", "≥ 99 / 95 / 95%", by_the_third_night),
    ]
    yield from [["What", "Target", "Ours", "Otava"], ["---"] * 4]
    for what, target, measure in beside_the_peer:
        yield [what, target, *(each_noise(partial(measure, each)) for each in (ours, otava))]
    yield ["The same, and confirmed", "", each_noise(confirmed_by_the_third_night), ""]
    what = "Confirmed false alarms in 100 nights of 2,000 series"
    yield [what, "about 1", each_noise(false_alarms_in_100_nights, "{:.1f}"), ""]


def on_rough_series(detect: Detector, kind: str) -> list[str]:
    quiet, changed = (rough_series(kind, 6 + n, SERIES, NIGHTS, bool(n)) for n in (0, 1))
    false = sum(bool(detect(values)) for values, _ in quiet)
    found = sum(any(abs(at - start) <= 5 for at in detect(values)) for values, start in changed)
    return [f"{count / SERIES:.2%}" for count in (false, found)]


def rough_rows() -> Iterator[list[str]]:
    yield ["Series", "Unchanged, flagged (≤ 1%)", "Steps found (≥ 95%)", "Otava: flagged", "Found"]
    yield ["---"] * 5
    with Pool() as pool:
        both = [pool.map(partial(on_rough_series, each), ROUGH_KINDS) for each in (ours, otava)]
    yield from ([kind, *own, *peers] for kind, own, peers in zip(ROUGH_KINDS, *both, strict=True))


def scale_rows(folder: Path) -> Iterator[list[str]]:
    values = quiet_series("Gaussian", 5, SERIES, 365)
    values[::10, 200:] *= 0.95
    cells = [sink_cell(f"board{index % 20}", 16 * (1 + index // 20)) for index in range(SERIES)]
    lab = Lab(folder / "results")
    for night, column in enumerate(values.T):
        confirmed = {cell.id: -5 for cell in cells[::10] if night == 202}
        lab.night(dict(zip(cells, column.tolist(), strict=True)), confirmed=confirmed)

    start = time.perf_counter()
    command = [str(Path(sys.executable).with_name("offloadbench")), "regress"]
    process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    assert os.waitstatus_to_exitcode(status) == 1

    def detecting(detect: Detector) -> float:
        start = time.perf_counter()
        for series in values[:200]:
            detect(series)
        return time.perf_counter() - start

    yield from [["A year of 2,000 series", "Target", "Measured"], ["---"] * 3]
    yield ["`offloadbench regress`: read, judged and drawn", "≤ 60 s", f"{seconds:.0f} s"]
    yield ["Its peak memory", "≤ 1 GiB", f"{usage.ru_maxrss / 1024:.0f} MiB"]
    yield ["Detection alone, over Otava's speed", "", f"{detecting(otava) / detecting(ours):.0f}×"]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for table in (quality_rows(), rough_rows(), scale_rows(Path(scratch))):
            for row in table:
                print(f"| {' | '.join(row)} |", flush=True)
            print()
