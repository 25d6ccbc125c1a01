"""From a run's samples to its tables and its report."""

from collections import Counter

from offloadbench.analysis.breakeven import break_even_rows
from offloadbench.analysis.pareto import with_routed_clocks
from offloadbench.analysis.speedups import speedups
from offloadbench.analysis.summary import Summary
from offloadbench.report.index import write_index
from offloadbench.report.paper.imported import write_imported_report
from offloadbench.report.paper.page import write_report
from offloadbench.report.results import Results
from offloadbench.store.measurements import read_designs, read_measurements
from offloadbench.store.records import Manifest, artefact_label, read_manifest, write_record
from offloadbench.store.result import FAILED, OK, SUSPECT, UNFINISHED
from offloadbench.store.run import Run
from offloadbench.store.samples import latest_attempt
from offloadbench.store.tables import bitstream_rows, design_rows, flat, write_table

LIBRARY_FACTS = ("openssl", "openssl_built", "compiler_version")
# Of the virtual board, which the plan does not boot.
MACHINE_FACTS = ("architecture", "cpu", "cpus", "kernel")


def _complete_manifest(run: Run) -> Manifest:
    """Add what only the jobs could know: what was built, and what the agents ran on."""
    manifest = read_manifest(run)
    budgets: set[float] = set()
    libraries: dict[tuple[str, str], set[object]] = {}
    for entry in manifest.cells:
        attempt = latest_attempt(run, entry.id)
        if attempt is None or attempt.inputs != entry.inputs:
            continue
        cell = entry.cell
        if entry.asked and not cell.profile and attempt.budget is not None:
            budgets.add(attempt.budget)
        for kind, digest in attempt.artefacts.items():
            manifest.artefacts[artefact_label(kind, cell)] = digest
        if cell.machine and entry.emulated:
            known = attempt.environment.keys() & MACHINE_FACTS
            manifest.machines[cell.machine] |= {
                fact: attempt.environment[fact] for fact in sorted(known)
            }
        for fact in LIBRARY_FACTS:
            if cell.machine and fact in attempt.environment:
                libraries.setdefault((cell.machine, fact), set()).add(attempt.environment[fact])
    for (machine, fact), values in libraries.items():
        manifest.machines[machine][fact] = "; ".join(sorted(map(str, values)))
    # A smaller budget measures nothing again, so the study's may not be that of the samples.
    if budgets:
        manifest.study["budget"] = max(budgets)
        manifest.budgets = sorted(budgets) if len(budgets) > 1 else None
    return manifest


def tabulate(run: Run) -> Results:
    manifest = _complete_manifest(run)
    cells = read_measurements(run, manifest)
    summary = Summary(cells, manifest.forecasts or {})
    designs = list(read_designs(run, manifest))
    rows = with_routed_clocks(summary.rows(), designs)
    bitstreams = bitstream_rows(cell.row for cell in cells.values())
    ratios = speedups(rows, manifest.study.get("baseline"))
    results = Results(
        *(manifest, run, rows, ratios, summary.stages(), designs, bitstreams),
        *(summary.swept(), summary.forecasts.boards, summary.forecasts.checks(rows)),
    )
    write_table(run, "summary", map(flat, rows))
    write_table(run, "speedups", map(flat, results.speedups))
    write_table(run, "stages", map(flat, results.stages))
    write_table(run, "breakeven", break_even_rows(results.break_evens))
    write_table(run, "synthesis", design_rows(designs))
    write_table(run, "bitstreams", bitstreams)
    manifest.rows = len(rows)
    write_record(run.manifest, manifest)
    return results


def list_among_reports(run: Run) -> None:
    if run.report.parent != run.folder:
        write_index(run.report.parent.parent)


def publish(run: Run) -> tuple[str, int]:
    """Returns a closing message, and the exit status."""
    results = tabulate(run)
    answer = ""
    if results.manifest.imported:
        write_imported_report(results)
    else:
        answer = write_report(results)
    list_among_reports(run)
    cells = sorted(results.worst_rows, key=lambda row: row.status != OK)
    counts = Counter(row.status for row in cells).most_common()
    lines = [f"Cells: {', '.join(f'{n} {status}' for status, n in counts)}."] if counts else []
    bad = [row for row in cells if row.status in (FAILED, SUSPECT) or row.stopped == "interrupted"]
    untimed = [row for row in results.stages if row.status == FAILED]
    # Cells may rest on one simulation, and only that has a folder of samples.
    reasons = {row.failed_in or row.cell: row.reason or UNFINISHED for row in bad}
    reasons = dict(list(reasons.items())[:10]) | {r.cell: str(r.reason) for r in untimed[:10]}
    problems = [f"{cell}: {reason}" for cell, reason in reasons.items()]
    problems += [f"{each.design}: {each.reason}" for each in results.designs if each.reason]
    message = "\n".join(lines + problems)
    return f"{message}\n\n{answer}\n" if answer else message, int(bool(problems))
