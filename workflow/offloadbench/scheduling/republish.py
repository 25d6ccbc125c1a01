"""Writes an old run's report again, and never replaces what it holds by less."""

from offloadbench.errors import BadInput
from offloadbench.report.paper.from_tables import write_report_from_tables
from offloadbench.report.results import Results
from offloadbench.scheduling.publish import list_among_reports, publish
from offloadbench.store.earlier import lacking_samples
from offloadbench.store.records import Manifest, read_manifest, synthesis_file
from offloadbench.store.result import UNFINISHED
from offloadbench.store.run import Run
from offloadbench.store.tables import SYNTHESIS_COLUMNS, read_results, read_speedups, read_table


def republish(run: Run) -> str:
    """For a run that may be old. Returns a closing message."""
    manifest = read_manifest(run)
    if _holds_more_than_its_samples(run, manifest):
        return _publish_from_tables(run, manifest)
    return publish(run)[0]


def _holds_more_than_its_samples(run: Run, manifest: Manifest) -> bool:
    """Whether its tables have a figure that could not be worked out again."""
    lacking = lacking_samples(run, manifest)
    lacks_designs = not all(synthesis_file(run, name).exists() for name in manifest.designs)
    if not run.summary.exists() or not (lacking or lacks_designs):
        return False
    try:
        held = {row.cell for row in read_results(run) if row.reason != UNFINISHED}
        return bool(lacking & _sources(manifest, held)) or (
            lacks_designs and _holds_more_designs(run)
        )
    except BadInput:
        raise BadInput(
            f"A table of {run.folder} is damaged, and samples that it was made from are gone. "
            "Restore them, or move the tables away to make what can still be made."
        ) from None


def _sources(manifest: Manifest, cells: set[str]) -> set[str | None]:
    entries = (entry for entry in manifest.cells if entry.id in cells)
    return {n for e in entries for n in (e.id, e.host_cell, *e.simulations, *e.stages.values())}


def _holds_more_designs(run: Run) -> bool:
    if not (run.folder / "synthesis.csv").exists():
        return False
    table = read_table(run, "synthesis.csv", SYNTHESIS_COLUMNS).dropna(subset="xc7_luts")
    return not all(synthesis_file(run, name).exists() for name in table.scope + "." + table.design)


def _publish_from_tables(run: Run, manifest: Manifest) -> str:
    said = f"Samples of {run.name} are gone, so its tables stay as they are"
    # The page that its samples gave says more than the tables can.
    if run.report.is_file() and run.report.read_bytes().rstrip().endswith(b"</html>"):
        return f"{said}, and so does its page."
    rows = list(read_results(run))
    write_report_from_tables(Results(manifest, run, rows, list(read_speedups(run, rows))))
    list_among_reports(run)
    return f"{said}, and the page is drawn from them."
