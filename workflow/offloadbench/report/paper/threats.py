"""Threats to validity, from the run's own warnings."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from offloadbench import stats
from offloadbench.analysis.answers import is_like_for_like
from offloadbench.kinds.evidence import Topic
from offloadbench.report.blocks import Claim
from offloadbench.report.results import Results
from offloadbench.report.words import plural
from offloadbench.store.result import Result

MAX_NOTES = 12
# The other topics have a threat of their own, or are no warning.
_LISTED = (
    Topic.CAVEAT,
    Topic.BOUND,
    Topic.UNVERIFIED,
    Topic.UNPROVED_CLOCK,
    Topic.LOWERED_CLOCK,
    Topic.LIMITED_BY_PACING,
    Topic.LIMITED_BY_CLIENTS,
)


def threats(results: Results) -> Iterator[Claim]:
    yield from map(Claim, _of_evidence(results))
    counts = Counter(row.status for row in results.worst_rows)
    if absent := [
        f"{counts[status]:,} {status}" for status in ("failed", "skipped") if counts[status]
    ]:
        cells = plural(len(results.worst_rows), "cell")
        yield Claim(f"Of {cells}, {' and '.join(absent)}: no finding covers those.")
    if suspect := counts["suspect"]:
        text = f"In {plural(suspect, 'cell')}, the rate is above its ceiling and enters no finding."
        yield Claim(text)
    yield from map(Claim, _of_sampling(results))
    yield from map(Claim, _noted(results))


def _of_evidence(results: Results) -> Iterator[str]:
    if simulated := [row for row in results.speed_rows if row.rests_on_simulation]:
        yield (
            f"The figures of {plural(len(simulated), 'cell')} rest on a simulation, with an "
            "assumed memory latency and a driver that takes no time. Expect a board to be slower, "
            "most of all for short requests."
        )
    apart = {
        f"a {row.board} beside the CPU of {row.machine}": None
        for row in simulated
        for ratio in results.ratios.get(row.cell, [])
        if row.board and not is_like_for_like(ratio, results.manifest)
    }
    if apart:
        yield (
            "Estimates set simulated hardware beside a CPU that is not its board's "
            f"({'; '.join(list(apart)[:3])}). No such machine exists, so they give no answer."
        )
    if emulated := results.emulated_rows:
        yield f"The times of {plural(len(emulated), 'cell')} are emulated, and show only function."
    yield from _of_clocks(results)
    if results.estimated_designs:
        yield "Area and clock come from open tools. A vendor's will give other figures."


def _of_clocks(results: Results) -> Iterator[str]:
    rows = [row for row in results.speed_rows if row.board and not row.is_measured]
    routed = {each.design for each in results.designs if each.figures.get("ecp5_mhz")}
    if swept := [*dict.fromkeys(r.engine for r in rows if r.parameters and r.design not in routed)]:
        yield (
            "A variant's clock estimate is for its own parameters, and others may not reach it. "
            f"For an estimate of each design, add `synthesis: [{', '.join(swept)}]` to the study."
        )


def _of_sampling(results: Results) -> Iterator[str]:
    rows = results.speed_rows
    measured = [row for row in rows if row.is_measured]
    warnings = {
        "the time budget ended before the interval was within ±2%. Raise the study's budget": [
            row for row in rows if row.stopped == "budget"
        ],
        f"there are under {stats.MIN_SAMPLES} samples, and so no interval. Resume the run": [
            row for row in measured if row.ci_low is None
        ],
        "other programs kept the machine busy. Repeat them on a quiet one": [
            row for row in rows if row.about(Topic.BUSY) or row.about(Topic.LOAD_INCLUDED)
        ],
        "the CPU's frequency or temperature moved. The notes in summary.csv say how far": [
            row for row in rows if row.about(Topic.UNSTEADY)
        ],
    }
    for warning, found in warnings.items():
        if found:
            yield f"In {_cells(found)}, {warning}."
    if unpaired := sum(not r.paired and r.is_measured for r in results.speedups):
        yield f"In {plural(unpaired, 'speedup')}, the sides shared no rounds: drift may count."
    for name, facts in results.manifest.machines.items():
        if facts.get("governor") not in (None, "", "none", "unknown", "performance"):
            yield f"The governor of {name} is {facts['governor']}, which may change its clock."


def _noted(results: Results) -> Iterator[str]:
    by_note: dict[str, list[Result]] = defaultdict(list)
    for row in results.rows:
        for note in row.notes:
            if note.topic in _LISTED and row.median is not None:
                by_note[note.text].append(row)
    for text, rows in list(by_note.items())[:MAX_NOTES]:
        yield f"In {_cells(rows)}: {text.removesuffix('.')}."
    if len(by_note) > MAX_NOTES:
        yield f"summary.csv has {plural(len(by_note) - MAX_NOTES, 'more note')}."


def _cells(rows: list[Result]) -> str:
    machines = list(dict.fromkeys(str(row.machine) for row in rows))
    where = ", ".join(machines) if len(machines) <= 3 else f"{len(machines)} machines"
    return f"{plural(len({row.cell for row in rows}), 'cell')} on {where}"
