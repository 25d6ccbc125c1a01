"""The command `import`: another tool's figures become a run."""

import hashlib
import sys
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

from offloadbench.documents.fields import plain_name
from offloadbench.errors import BadInput
from offloadbench.importers.readings import as_cells, store_cells, warnings_about
from offloadbench.importers.text import MAX_BYTES, read_curves, unused
from offloadbench.names import fold
from offloadbench.plan.request import run_named
from offloadbench.scheduling.publish import publish
from offloadbench.store.records import Manifest, write_record
from offloadbench.store.run import write_atomically


def import_run(file: Path, name: str, machine: str) -> None:
    run = run_named(name)
    if run.folder.exists():
        raise BadInput(f"run: {run.folder} exists. Choose another name, or remove it.")
    try:
        machine = plain_name(fold(machine))
    except ValueError as error:
        raise BadInput(f"--machine: {error}") from None
    with sys.stdin.buffer if str(file) == "-" else file.open("rb") as stream:
        content = stream.read(MAX_BYTES + 1)
    curves = read_curves(file, content)
    readings = as_cells(curves, machine)
    warnings = [
        *warnings_about(curves, readings, machine),
        *filter(None, [unused(content, curves)]),
    ]
    write_atomically(run.pasted, content.decode(errors="replace"))
    digest = hashlib.sha256(content).hexdigest()
    manifest = Manifest(
        version=version("offloadbench"),
        date=f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}",
        command={"import": str(file)},
        imported=list(dict.fromkeys(curve.tool for curve in curves)),
        study={"title": f"Figures imported from {file.name if file.name != '-' else 'a pipe'}"},
        seed=0,
        machines={str(cell.machine): {"target": "unknown"} for cell in readings},
        boards={},
        variants={},
        artefacts={f"input: {run.pasted.name}": digest},
        cells=store_cells(run, readings, digest[:12]),
        warnings=warnings or None,
    )
    write_record(run.manifest, manifest)
    message, _ = publish(run)
    run.mark_latest()
    for warning in warnings:
        print(f"Warning: {warning}", file=sys.stderr)
    print(message.partition("\n")[0], file=sys.stderr)
    print(f"Report: {run.report.absolute()}")
