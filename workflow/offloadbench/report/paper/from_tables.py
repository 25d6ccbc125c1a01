"""The page of a run whose samples are gone. It shows what the tables hold, and no more."""

from offloadbench.report.blocks import Row, Section, Table, flagged
from offloadbench.report.exhibits import write_page
from offloadbench.report.paper.workloads import workload_sections
from offloadbench.report.results import Results
from offloadbench.report.words import SETTINGS, describe

_AXES = ("workload", "engine", "path", "tunnel", "link_rate", "size_bytes", *SETTINGS)


def write_report_from_tables(results: Results) -> None:
    sections = list(workload_sections(results))
    shown = {row.cell for row in results.speed_rows if not (row.tunnel or row.load)}
    rest = Table(
        "The other cells.",
        ["Cell", "Metric", "Median", "Unit", "Evidence", "Status", "Reason"],
        [
            Row(
                [row.cell],
                [
                    *(
                        describe(row, list(dict.fromkeys(_AXES))),
                        row.metric,
                        flagged(row),
                        row.unit,
                    ),
                    *(str(row.provenance), row.status, row.reason or ""),
                ],
            )
            for row in results.rows
            if row.cell not in shown
        ],
    )
    sections += [Section("Other cells", [rest])] if rest.rows else []
    write_page(
        results.run.report,
        "from_tables.html",
        [block for section in sections for block in section.blocks],
        name=results.run.name,
        manifest=results.manifest,
        sections=sections,
    )
