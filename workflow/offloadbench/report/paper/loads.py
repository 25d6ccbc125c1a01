"""Packets under a load: what offload frees, and what delay it adds."""

from collections.abc import Iterator

from offloadbench.analysis.axes import group, varying
from offloadbench.analysis.loads import Relief, is_marginal, keeps_up
from offloadbench.kinds.workloads.packets import GATHERING_SECONDS
from offloadbench.report.blocks import Claim, Row, Section, Table, TableRow, Value
from offloadbench.report.paper.stage_words import is_near, limit_clause
from offloadbench.report.paper.workloads import common
from offloadbench.report.results import Results
from offloadbench.report.words import (
    SETTINGS,
    describe,
    intervals_of,
    joined,
    number,
    size_name,
    software_name,
    work,
)
from offloadbench.spec.cell import DESIGN_AXES
from offloadbench.store.result import Figure, Result

MAX_SPOKEN = 4
_TRAFFIC = ("mix", "load")


def _megabits(row: Result) -> Figure:
    return row.through(lambda megabytes: 8 * megabytes)


def _traffic(row: Result) -> str:
    return f"{row.load} of {size_name(row)}"


def load_sections(results: Results) -> Iterator[Section]:
    rows = [row for row in results.speed_rows if row.load]
    if not rows:
        return
    text = (
        "Packets are due at even intervals, and each one's latency counts from then. Software "
        "takes each as it comes. A design with rings waits for a batch, but for at most "
        f"{1000 * GATHERING_SECONDS:g} ms, so a larger batch saves CPU time and adds delay. The "
        "CPU figures leave out the wait for the next packet, and all that a network costs: both "
        "sides would have that."
    )
    yield Section("Packets under a load", [text, _table(results, rows)])


def _carried(row: Result) -> str:
    return "barely" if is_marginal(row) else "yes" if keeps_up(row) else "no"


def _table(results: Results, rows: list[Result]) -> Table:
    axes = [axis for axis in varying(rows, SETTINGS) if axis not in _TRAFFIC]
    relief_of = {each.own.cell: each for each in results.reliefs}
    body: list[TableRow] = []
    cases = group(rows, lambda row: (row.machine, row.algorithm, _traffic(row))).values()
    for row in (row for case in cases for row in sorted(case, key=lambda row: row.is_offload)):
        relief = relief_of.get(row.cell)
        cpu, median, p99 = (results.beside(row, m) for m in ("cpu", "latency", "latency_p99"))
        cells = [
            *(_traffic(row), describe(row, axes), results.engine(row), _carried(row)),
            "" if keeps_up(row) else Value.of(_megabits(row)),
            *(Value.percent(cpu), Value.of(median), Value.of(p99)),
            *map(Value.percent, (relief.freed, relief.delay) if relief else (None, None)),
            str(row.provenance),
        ]
        body.append(Row([row.cell], cells))
    headings = ["Load", "Case", "Engine", "Keeps up", "At most, Mbit/s", "CPU %", "Latency, µs"]
    headings += ["p99, µs", "Freed, % of a core", "Added delay, µs", "Evidence"]
    shared = common(rows, [axis for axis in SETTINGS if axis not in _TRAFFIC])
    caption = (
        f"{joined('Under a load', shared, by=' ')}, each above its {intervals_of(rows)}. “Barely” "
        "keeps up, but not at the slow end of that. What cannot keep up has no latency."
    )
    return Table(caption, headings, body)


def _choice(results: Results, relief: Relief) -> str:
    """With what sets it apart from the other offloads."""
    rivals = [each.own for each in results.reliefs if each.over]
    settings = describe(relief.own, varying(rivals, ["path", *DESIGN_AXES, "completion", "batch"]))
    return relief.own.engine + (f" ({settings})" if settings else "")


def _delay(added: Figure) -> str:
    size = f"{abs(added.value):,.0f} µs"
    if round(added.value) == 0:
        return "adds no delay"
    return f"adds {size} of delay" if added.value > 0 else f"cuts the delay by {size}"


def _sentence(results: Results, relief: Relief) -> str:
    own, over, name = relief.own, relief.over, _choice(results, relief)
    assert over
    software, opening = software_name(over), f"At {_traffic(own)}{'' if own.mix else ' packets'},"
    stops = f"{software} stops at {number(_megabits(over).value)} Mbit/s"
    if not relief.is_carried:
        ours = joined(
            f"{name} stops at {number(_megabits(own).value)} Mbit/s",
            is_near(own) and limit_clause(own),
            by="; ",
        )
        if keeps_up(over):
            return f"{opening} {software} keeps up, but {ours}."
        return f"{opening} nothing keeps up: {stops}, and {ours}."
    if not keeps_up(over):
        share = relief.cpu and f"with {relief.cpu.value:.0f}% of a core"
        latency = relief.latency and f"a delay of {number(relief.latency.value)} µs"
        ours = joined(f"{name} keeps up", joined(share, latency, by=" and "), by=", ")
        return f"{opening} {stops}; {ours}."
    cpu = "takes the same CPU time" if relief.freed else "keeps up"
    if relief.freed and (points := round(relief.freed.value)):
        cpu = f"frees {points}% of a core" if points > 0 else f"takes {-points}% of a core more"
    return (
        f"{opening} {joined(f'{name} {cpu}', relief.delay and _delay(relief.delay), by=', and ')}."
    )


def load_answers(results: Results) -> Iterator[tuple[str, list[Claim]]]:
    """A lead and its sentences, for each machine and algorithm while there is room."""
    spoken = results.best_reliefs[:MAX_SPOKEN]
    for own in group(spoken, lambda each: (each.own.machine, work(each.own))).values():
        first = own[0].own
        lead = f"Under a load on {results.place(first.machine)}, for {work(first)}"
        axes = varying([each.own for each in own], ["aad_bytes", "keys"])
        claims = []
        for each in own:
            assert each.over
            case = describe(each.own, axes)
            text = _sentence(results, each).removesuffix(".") + (f" ({case})." if case else ".")
            claims.append(Claim.of(text, each.own, each.over))
        yield lead, claims
