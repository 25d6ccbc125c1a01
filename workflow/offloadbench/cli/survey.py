"""Looks at every machine before anything is measured."""

import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from offloadbench.errors import BadInput, OffloadbenchError
from offloadbench.lab.probe import Probe, probe
from offloadbench.lab.shell import Unreachable, connect
from offloadbench.spec.cell import Cell
from offloadbench.spec.lab import Machine
from offloadbench.spec.units import format_amount

AGENT_BYTES = 10_000_000


def survey(machines: dict[str, Machine], cells: list[Cell], dry_run: bool) -> dict[str, Probe]:
    """Probe the machines that `cells` are timed on. A dry run does without those that are off."""
    folders: dict[str, set[str]] = {}
    for cell in cells:
        assert cell.machine
        folders.setdefault(cell.machine, set()).update(filter(None, [cell.folder]))

    def visit(name: str) -> Probe:
        with closing(connect(machines[name])) as shell:
            return probe(machines[name], shell, sorted(folders[name]))

    with ThreadPoolExecutor(16) as pool:
        visits = {name: pool.submit(visit, name) for name in folders}
    probes, problems = {}, []
    for name, done in visits.items():
        try:
            probes[name] = done.result()
        except OffloadbenchError as error:
            if dry_run and isinstance(error, Unreachable):
                print(f"{error}\nThe plan counts all its cells as still to do.", file=sys.stderr)
            else:
                problems.append(str(error))
    if problems:
        raise BadInput("\n".join(problems))
    return probes


def check_space(machine: Machine, found: Probe, cell: Cell, study_file: object) -> None:
    folder = found.folders[cell.folder or "home"]
    copies = {"decrypt": 3, "digest": 1, "read": 1}.get(cell.op or "", 2)
    needed = copies * (cell.size or 0) if cell.folder else 0
    if folder.mount == found.folders["home"].mount:
        needed += AGENT_BYTES
    if needed > folder.free_bytes:
        raise BadInput(
            f"{study_file}: too little disk space on {machine.name}. `{cell}` needs "
            f"{format_amount(needed)} in {folder.path}, which has "
            f"{format_amount(folder.free_bytes)} free. "
            "Use a smaller size or another folder, or free some space."
        )
