"""Whether to offload: from which size, by how much, for what CPU time, and within what limit."""

from collections.abc import Iterator
from itertools import islice, zip_longest

from offloadbench.analysis import breakeven
from offloadbench.analysis.axes import but_for, group, varying
from offloadbench.analysis.breakeven import BreakEven
from offloadbench.analysis.fits import cpu_time, span
from offloadbench.kinds.evidence import Topic
from offloadbench.kinds.workloads import WORKLOADS
from offloadbench.report.blocks import Claim, Exhibit
from offloadbench.report.paper.breakeven import from_size
from offloadbench.report.results import Results
from offloadbench.report.words import (
    SETTINGS,
    amount,
    describe,
    interval,
    joined,
    number,
    plural,
    software_name,
)
from offloadbench.spec.cell import OPENSSL
from offloadbench.spec.units import format_size
from offloadbench.store.result import OK, Result, Speedup

MAX_VERDICTS = 8


def verdicts(results: Results, shown: dict[str, Exhibit]) -> list[Claim]:
    """Every machine gets one verdict before any machine gets a second."""
    # Rates come before latencies.
    workloads = sorted(WORKLOADS, key=lambda name: not WORKLOADS[name].higher_is_better)
    rows = [row for workload in workloads for row in results.of(workload) if row.status == OK]
    evens = {(r.cell, r.over.cell): each for each in results.break_evens for r in each.ratios}
    machines = [
        [Claim(text, shown.get(row.cell)) for row, text in _of_machine(results, own, evens)]
        for own in group(rows, lambda row: row.machine).values()
    ]
    chosen = set(
        islice(filter(None, (c for turn in zip_longest(*machines) for c in turn)), MAX_VERDICTS)
    )
    claims = [claim for each in machines for claim in each if claim in chosen]
    if rest := sum(map(len, machines)) - len(claims):
        claims.append(Claim(f"The results above hold {plural(rest, 'more case')}."))
    return claims


def _of_machine(
    results: Results, rows: list[Result], evens: dict[tuple[str, str], BreakEven]
) -> Iterator[tuple[Result, str]]:
    offloads = [row for row in rows if row.is_offload and row.cell in results.ratios]
    cases = group(offloads, lambda row: (row.workload, row.algorithm, row.op))
    for rivals in cases.values():
        ratio = _best([ratio for row in rivals for ratio in results.ratios[row.cell]])
        settings = describe(ratio, varying(rivals, SETTINGS))
        yield ratio, _verdict(results, ratio, settings, evens)
    rates = [row for row in rows if row.engine == OPENSSL and row.metric == "throughput"]
    if rates and not offloads:
        first = [r for r in rates if _work(r) == _work(rates[0])]
        row = max(first, key=lambda row: (row.size, row.value))
        cost = _cpu_cost(results, row)
        freed = f", and can free at most {number(cost)} s of CPU time a GB" if cost else ""
        yield (
            row,
            (
                f"On {row.machine}, no offload was compared. For {_work(row)} at "
                f"{format_size(row.size)}, one must beat OpenSSL's {amount(row)} "
                f"(measured){freed}."
            ),
        )


def _best(ratios: list[Speedup]) -> Speedup:
    """The best offload, at its largest size against its toughest rival. Measured first."""
    toughest = (
        max(own, key=lambda r: (r.over.engine == OPENSSL, r.size, -r.value))
        for own in group(ratios, lambda ratio: but_for(ratio, "size_bytes")).values()
    )
    return max(
        toughest,
        key=lambda r: (r.is_measured, r.over.engine == OPENSSL, r.value),
    )


def _work(row: Result) -> str:
    return WORKLOADS[row.workload].phrase.format(
        joined(row.algorithm, row.op == "decrypt" and "decryption", by=" ")
    )


def _times(ratio: Result) -> str:
    ends = f" [{interval(ratio)}]" if interval(ratio) else ""
    return f"{number(ratio.value)}×{ends}"


def _verdict(
    results: Results, ratio: Speedup, settings: str, evens: dict[tuple[str, str], BreakEven]
) -> str:
    row, even = ratio.own, evens.get((ratio.cell, ratio.over.cell))
    is_measured = ratio.is_measured
    work = _work(row) + (f" ({settings})" if settings else "")
    pays = "pays" if is_measured else "could pay"
    outcome = even and even.time.verdict
    start = f" {from_size(even.time)}" if even and outcome in breakeven.PAYS else ""
    if ratio.verdict == "faster":
        opening = f"offloading {work} {pays}{start}"
    elif ratio.verdict is None:
        opening = f"there are too few samples to judge {work}"
    elif start:
        opening = f"offloading {work} {pays} only{start}"
    elif ratio.verdict == "slower":
        ever = {breakeven.NEVER: " at any size", breakeven.ONLY_SHORT: " but for short requests"}
        opening = f"offloading {work} gains no speed{ever.get(outcome or '', '')}"
    else:
        opening = f"offloading {work} makes no clear difference in speed"
    place = f" at {format_size(row.size)}" if row.size else ""
    sentences = [
        f"On {row.machine}, {opening}.",
        f"The best is {results.engine(row)}, which{place} has {_times(ratio)} the speed of "
        f"{software_name(ratio.over)}{_limit(row)}.",
        *_cpu(results, ratio, even),
    ]
    ahead = [other for other in results.ratios[row.cell] if other.verdict == "faster"]
    if ahead and ratio.verdict != "faster":
        other = min(ahead, key=lambda each: each.value)
        even = evens.get((other.cell, other.over.cell))
        start = f" {from_size(even.time)}" if even and even.time.verdict in breakeven.PAYS else ""
        rival = software_name(other.over)
        sentences.append(f"Against {rival} it {pays}{start}, and reaches {_times(other)}.")
    estimate = f"This is a best case: {ratio.provenance.sides}."
    return " ".join([*sentences, "All this is measured." if is_measured else estimate])


def _limit(row: Result) -> str:
    if not row.limit_stage:
        return ""
    return f", and {row.limit_share:.0%} of the rate of its slowest stage, “{row.limit_stage}”"


def _cpu_cost(results: Results, row: Result) -> float | None:
    """The CPU seconds that one GB takes."""
    if row.metric != "throughput" or not (cpu := results.beside(row, "cpu")):
        return None
    return float(1e9 * span(cpu_time(row, cpu)).middle / row.size)


def _cpu(results: Results, ratio: Speedup, even: BreakEven | None) -> Iterator[str]:
    ours, theirs = _cpu_cost(results, ratio.own), _cpu_cost(results, ratio.over)
    if not theirs:
        return
    was_busy = ratio.own.about(Topic.BUSY) or ratio.over.about(Topic.BUSY)
    busy = ", on a machine that was busy" if was_busy else ""
    if ours is None:
        yield f"It can free at most software's {number(theirs)} s of CPU time a GB{busy}."
        return
    sentence = f"A GB takes {number(ours)} s of CPU time against {number(theirs)} s{busy}"
    if ours < theirs:
        sentence += f", which frees {1 - ours / theirs:.0%}"
        if even and even.cpu and even.cpu.verdict in breakeven.PAYS:
            sentence += f"; it saves CPU time {from_size(even.cpu)}"
    yield f"{sentence}."
