"""The abstract. Each sentence is computed from the results, and only from sound ones."""

from collections import Counter
from collections.abc import Iterator

from offloadbench.analysis.axes import group
from offloadbench.report.blocks import Claim, Section, exhibits_by_cell
from offloadbench.report.results import Results
from offloadbench.report.words import amount, describe, interval, number, plural, software_name
from offloadbench.spec.cell import DIRECT, KERNEL, NOISA, OPENSSL
from offloadbench.spec.units import format_size
from offloadbench.store.result import OK, SUSPECT, Result, Speedup

MAX_MACHINES = 3
# Below this, a simulation's rate depends on host costs that it leaves out.
MIN_SIMULATED_BYTES = 16 * 1024
# A sentence, and the row that it is about.
Said = tuple[str, Result]


def abstract(results: Results, sections: list[Section]) -> list[list[Claim]]:
    """The abstract's paragraphs."""
    shown = exhibits_by_cell(sections)
    sound = (row for row in results.speed_rows if row.status == OK and not row.tunnel)
    machines = group(sound, lambda row: row.machine)
    paragraphs = []
    for machine, rows in list(machines.items())[:MAX_MACHINES]:
        for opening, said in (
            (
                f"Software on “{machine}”:",
                [*_software(results, rows), *_others(results, rows)],
            ),
            (f"Hardware for “{machine}”:", list(_hardware(results, rows))),
        ):
            # Of many machines, each gets only its first finding.
            said = said if len(machines) == 1 else said[:1]
            if claims := [Claim(text, shown.get(row.cell)) for text, row in said]:
                paragraphs.append([Claim(opening), *claims])
    if len(machines) > MAX_MACHINES:
        more = plural(len(machines) - MAX_MACHINES, "more machine")
        paragraphs.append([Claim(f"The results cover {more}.")])
    paragraphs += [section.findings for section in sections]
    paragraphs += [
        list(map(Claim, texts)) for texts in (_virtual(results.emulated_rows), _scope(results))
    ]
    return list(filter(None, paragraphs))


def _virtual(rows: list[Result]) -> Iterator[str]:
    if not rows:
        return
    sentence = f"On the virtual board, {plural(len(rows), 'cell')} gave the right output"
    if offloaded := [row for row in rows if row.board]:
        paths = ", ".join(dict.fromkeys(str(row.path) for row in offloaded))
        sentence += f", {len(offloaded):,} of them through the RTL ({paths})"
    yield f"{sentence}. That is emulated: it shows function, and nothing of speed."


def _largest(rows: list[Result]) -> Result:
    """The fastest row at the largest size, for the study's first algorithm."""
    first = [row for row in rows if row.algorithm == rows[0].algorithm]
    return max(first, key=lambda row: (row.size, row.value))


def _case(row: Result) -> str:
    size = format_size(row.size)
    what = f"{size} files ({row.folder})" if row.workload == "file" else f"{size} requests"
    direction = " decryption" if row.op == "decrypt" else ""
    return f"{row.algorithm}{direction} on {what}"


def _against(ratio: Speedup, baseline: str) -> str:
    if ratio.verdict is None:
        return f"on too few samples to compare with {baseline}"
    if ratio.verdict not in ("faster", "slower"):
        return f"not clearly different from {baseline} [{interval(ratio)}]"
    return f"{number(ratio.value)}× {baseline} [{interval(ratio)}]"


def _software(results: Results, rows: list[Result]) -> Iterator[Said]:
    for workload in ("sink", "file"):
        timed = [row for row in rows if row.workload == workload]
        chosen = [row for row in timed if row.engine == OPENSSL]
        if not (chosen := chosen or [row for row in timed if row.engine == NOISA]):
            continue
        row = _largest(chosen)
        sentence = f"{software_name(row)} runs {_case(row)} at {amount(row)} (measured)"
        for ratio in results.ratios.get(row.cell, []):
            if ratio.over.engine == NOISA != row.engine:
                sentence += ", " + _against(ratio, "its speed without crypto instructions")
        yield f"{sentence}.", row


def _hardware(results: Results, rows: list[Result]) -> Iterator[Said]:
    for workload in ("sink", "file"):
        chosen = [
            row
            for row in rows
            if row.board and row.is_offload and row.workload == workload
            if row.size >= MIN_SIMULATED_BYTES
        ]
        if not chosen:
            continue
        row = _largest([row for row in chosen if not row.rests_on_simulation] or chosen)
        real_clock = results.beside(row, "fabric_clock")
        clock = amount(real_clock) if real_clock else f"{row.environment['clock_hz'] / 1e6:g} MHz"
        place = f"On a {'simulated ' if row.rests_on_simulation else ''}{row.board} at {clock}"
        path = "" if row.path == DIRECT else f" through {row.path}"
        sentence = (
            f"{place}, {row.engine} runs {_case(row)}{path} at {amount(row)} ({row.provenance})"
        )
        if row.limit_stage:
            sentence += (
                f", {row.limit_share:.0%} of the rate of its slowest stage, “{row.limit_stage}”"
            )
        if ratios := results.ratios.get(row.cell, [])[::-1]:
            parts = [_against(ratio, software_name(ratio.over)) for ratio in ratios[:2]]
            opening = (
                "Against measured software, that is an estimate:"
                if row.rests_on_simulation
                else "That is"
            )
            sentence += f". {opening} {', and '.join(parts)}"
        yield f"{sentence}.", row
    if handshakes := [row for row in rows if row.board and row.workload == "connection-rate"]:
        row = min(handshakes, key=lambda row: row.rests_on_simulation)
        sentence = (
            f"With {row.engine} behind the server, TLS handshakes "
            f"({describe(row, ['algorithm', 'clients'])}) run at {amount(row)} ({row.provenance})"
        )
        for ratio in results.ratios.get(row.cell, [])[-1:]:
            sentence += f", {_against(ratio, software_name(ratio.over))}"
            sentence += ", which is an estimate" if row.rests_on_simulation else ""
        yield f"{sentence}.", row


def _others(results: Results, rows: list[Result]) -> Iterator[Said]:
    measured = [row for row in rows if row.engine in (OPENSSL, NOISA)]
    if latencies := [r for r in measured if r.workload == "latency" and r.algorithm]:
        row = min(latencies, key=lambda row: (row.size, row.value))
        p99 = results.beside(row, "latency_p99")
        yield (
            (
                f"{software_name(row)} answers one {format_size(row.size)} "
                f"request of {row.algorithm} in {amount(row)}"
                f"{f', or {amount(p99)} at p99' if p99 else ''} (measured)."
            ),
            row,
        )
    if rates := sorted(
        (row for row in measured if row.workload == "connection-rate"),
        key=lambda row: -row.value,
    ):
        ends = {row.cell: row for row in (rates[0], rates[-1])}.values()
        parts = [f"{amount(row)} ({describe(row, ['algorithm', 'clients'])})" for row in ends]
        span = f"from {parts[0]} down to {parts[1]}" if len(parts) > 1 else f"at {parts[0]}"
        yield f"TLS handshakes are measured {span}.", rates[0]
    if kernel := [r for r in rows if r.engine == KERNEL and r.metric == "throughput"]:
        row = _largest(kernel)
        yield (
            (
                f"The kernel's {row.driver} runs {_case(row)} through {row.path} at "
                f"{amount(row)} (measured)."
            ),
            row,
        )
    if all(row.is_copy for row in rows):
        row = _largest(rows)
        yield (
            f"Passthrough, with no crypto, gives {amount(row)} for {row.workload} (measured).",
            row,
        )


def _scope(results: Results) -> Iterator[str]:
    worst = {row.cell: row.status for row in results.main_rows}
    worst |= {row.cell: row.status for row in results.rows if row.status == SUSPECT}
    if worst:
        counts = Counter(worst.values())
        words = {"ok": "verified", "suspect": "suspect", "skipped": "skipped"}
        parts = [f"{count:,} {words.get(status, status)}" for status, count in counts.items()]
        yield f"The study has {plural(len(worst), 'cell')}: {', '.join(parts)}."
    if results.ratios:
        yield "Brackets hold 95% intervals."
    if any(row.rests_on_simulation for row in results.speed_rows):
        has_fpga = any(row.board and not row.rests_on_simulation for row in results.speed_rows)
        opening = "Unless it is marked measured," if has_fpga else "No FPGA took part:"
        yield (
            f"{opening} every hardware figure comes from simulating the RTL, and is a "
            "best case in which the driver's own code takes no time."
        )
    if luts := [each.figures["xc7_luts"] or 0 for each in results.estimated_designs]:
        yield (
            f"Open tools estimate {plural(len(luts), 'design')} at between "
            f"{min(luts):,.0f} and {max(luts):,.0f} 7-series LUTs."
        )
