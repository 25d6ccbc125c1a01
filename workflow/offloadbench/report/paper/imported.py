"""The page of an imported run. It claims none of our method."""

from collections import Counter

from offloadbench.report.blocks import Table, Value
from offloadbench.report.exhibits import write_page
from offloadbench.report.paper.workloads import workload_sections
from offloadbench.report.results import Results
from offloadbench.report.words import describe


def write_imported_report(results: Results) -> None:
    rows = results.main_rows
    exhibits = [
        block
        for section in workload_sections(results)
        for block in section.blocks
        if not isinstance(block, str)
    ]
    by_note = Counter(note.text for row in rows for note in row.notes)
    notes = Table(
        "What the figures must be read with.",
        ["Note", "Cells"],
        [[note, Value.exact(count)] for note, count in by_note.items()],
    )
    axes = ("engine", "algorithm", "op", "size_bytes", "machine")
    unsound = Table(
        "Rates that are inflated by CPU time. They enter no speedup.",
        ["Status", "Cell", "Reason"],
        [[row.status, describe(row, axes), row.reason] for row in rows if row.reason],
    )
    write_page(
        results.run.report,
        "imported.html",
        [*exhibits, notes, unsound],
        name=results.run.name,
        manifest=results.manifest,
        cells=len(rows),
        exhibits=exhibits,
        notes=notes,
        unsound=unsound,
    )
