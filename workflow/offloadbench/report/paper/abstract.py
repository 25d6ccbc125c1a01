"""The abstract. Each sentence is computed from the results, and only from sound ones."""

from collections.abc import Iterator, Mapping

from offloadbench.analysis.axes import group
from offloadbench.kinds.evidence import Topic
from offloadbench.kinds.workloads import WORKLOADS
from offloadbench.report.blocks import Claim, Section
from offloadbench.report.results import Results
from offloadbench.report.words import capital, design_of, listed, reaches, software_name, task, work
from offloadbench.spec.cell import AFTER, OPENSSL
from offloadbench.store.result import Result

MAX_MACHINES, MAX_ENGINES = 3, 4


def abstract(results: Results, sections: list[Section]) -> list[list[Claim]]:
    """The abstract's paragraphs."""
    sound = (row for row in results.speed_rows if row.is_sound and row.path not in AFTER)
    quiet = (row for row in sound if not (row.tunnel or row.load or row.about(Topic.BUSY)))
    # A board's forecast says more than its simulation does.
    forecast = {row.board for row in results.speed_rows if row.is_forecast and row.board}
    told = (row for row in quiet if not (row.rests_on_simulation and row.board in forecast))
    machines = group(told, lambda row: row.machine)
    order = dict.fromkeys([*(each.ratio.machine for each in results.answers), *machines])
    paragraphs = [
        list(_of_machine(results, machines[name], is_brief=len(machines) > MAX_MACHINES))
        for name in [name for name in order if name in machines][:MAX_MACHINES]
    ]
    if len(machines) > MAX_MACHINES:
        paragraphs.append([Claim("The results cover the other machines too.")])
    paragraphs += [section.findings for section in sections]
    return list(filter(None, [*paragraphs, list(map(Claim, _scope(results, machines)))]))


def _of_machine(results: Results, rows: list[Result], is_brief: bool) -> Iterator[Claim]:
    """A sentence for each workload: its first algorithm, at the largest size."""
    computing = [row for row in rows if not row.is_copy] or rows
    workloads = list(group(computing, lambda row: row.workload).values())
    for place, own in enumerate(workloads[:1] if is_brief else workloads):
        first = next((row for row in own if row.is_offload), own[0])
        alike = [row for row in own if work(row) == work(first)]
        size = max(row.size for row in alike if row.is_offload == first.is_offload)
        engines = _best_of_each([row for row in alike if row.size == size])
        parts = [f"{_name(row)} {reaches(row)}" for row in engines]
        for index, row in enumerate(engines):
            if all(each.evidence is not row.evidence for each in engines[index + 1 : index + 2]):
                parts[index] += f" ({row.provenance})"
        opening = f"On {results.place(first.machine)}, for" if place == 0 else "for"
        yield Claim.of(capital(f"{opening} {task(engines[0])}, {listed(parts)}."), *engines)


def _best_of_each(rows: list[Result]) -> list[Result]:
    """One software, and each offload on each board. An FPGA's figure, and not its simulation's."""
    sign = 1 if WORKLOADS[rows[0].workload].higher_is_better else -1

    def standing(r: Result) -> tuple[bool, bool, bool, float]:
        return not r.rests_on_simulation, r.has_proved_clock, r.engine == OPENSSL, sign * r.value

    best = [
        max(own, key=standing)
        for own in group(rows, lambda row: row.is_offload and (row.engine, row.board)).values()
    ]
    return sorted(best, key=lambda row: row.is_offload)[:MAX_ENGINES]


def _name(row: Result) -> str:
    is_apart = row.board and row.rests_on_simulation
    return f"{design_of(row)} on a simulated {row.board}" if is_apart else software_name(row)


def _scope(results: Results, told: Mapping[str | None, list[Result]]) -> Iterator[str]:
    if rows := results.emulated_rows:
        paths = listed([*dict.fromkeys(str(row.path) for row in rows if row.board)])
        through = f", also through the RTL ({paths})" if paths else ""
        yield (
            f"The virtual board gave the right output{through}. That is emulated: it shows "
            "function, and nothing of speed."
        )
    if any(row.rests_on_simulation for rows in told.values() for row in rows):
        yield "A figure from a simulation is a best case, in which the driver takes no time."
