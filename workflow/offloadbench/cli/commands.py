"""The `offloadbench` command. Each imports its own machinery, so that the others start fast."""

import json
import os
import signal
import sys
from pathlib import Path
from typing import Annotated

import typer

from offloadbench import paths
from offloadbench.errors import as_message

app = typer.Typer(
    help="Measures whether crypto offload to an FPGA pays.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
LAB_FILE = "lab.yaml"


@app.command()
def run(
    study: Annotated[str, typer.Argument(help="A shipped study, or a YAML file.")] = "quick",
    name: Annotated[str, typer.Option("--run", help="The run's name; else the study's.")] = "",
    lab: Annotated[str, typer.Option(help=f"The lab file; else ./{LAB_FILE}, if any.")] = "",
) -> None:
    """Measure a study, and write its report."""
    if not lab and Path(LAB_FILE).exists():
        lab = LAB_FILE
    command = [sys.executable, "-m", "snakemake", "--snakefile", str(paths.ROOT / "Snakefile")]
    command += ["--workflow-profile", str(paths.ROOT / "workflow" / "profiles" / "default")]
    config = {"study": study, "run": name, "lab": lab}
    # Unquoted, the name 007 would be a number. The spaces stop Snakemake from stripping the quotes.
    settings = [f"{key}= {json.dumps(text, ensure_ascii=False)} " for key, text in config.items()]
    os.execv(sys.executable, [*command, "--config", *settings])


@app.command()
def report(run: Annotated[str, typer.Argument(help="A run's name or folder.")]) -> None:
    """Write a run's tables and report again, from its samples."""
    from offloadbench.lab import locks
    from offloadbench.store.run import find_run

    found = find_run(run)
    with locks.working():
        from offloadbench.cli.publish import publish

        message, _ = publish(found)
    print(message, file=sys.stderr)
    print(f"Report: {found.report}")


@app.command()
def crypt(
    source: Annotated[Path, typer.Argument(metavar="IN", help="A file, or - for stdin.")],
    destination: Annotated[Path, typer.Argument(metavar="OUT", help="A file, or - for stdout.")],
    engine: Annotated[str, typer.Option(help="openssl, or a simulated hardware variant.")],
    algorithm: Annotated[str, typer.Option(help="OpenSSL's name, such as aes-256-ctr.")],
    decrypt: Annotated[bool, typer.Option("--decrypt")] = False,
    key: Annotated[str, typer.Option(metavar="HEX")] = "",
    iv: Annotated[str, typer.Option(metavar="HEX")] = "",
) -> None:
    """Stream a file through an engine, as `openssl enc -K -iv` would."""
    from offloadbench.workloads import crypt as streaming

    streaming.crypt(engine, algorithm, decrypt, key, iv, source, destination)


def main() -> None:
    # So that a partial output is removed.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with as_message():
        app()
