"""Where a run's files are."""

import os
from dataclasses import dataclass
from pathlib import Path

from offloadbench.errors import BadInput
from offloadbench.names import unknown

RESULTS = Path("results")
LATEST = "latest"
DASHBOARD = Path("reports", "index.html")


def write_atomically(file: Path, text: str) -> None:
    """The file is whole or absent, even after a power cut."""
    file.parent.mkdir(parents=True, exist_ok=True)
    partial = file.with_name(f".{file.name}.{os.getpid()}")
    try:
        with partial.open("w", encoding="utf-8", newline="") as stream:
            stream.write(text)
            stream.flush()
            os.fsync(stream.fileno())
        partial.replace(file)
    except OSError as error:
        partial.unlink(missing_ok=True)
        # A full disk's error names no file.
        raise OSError(error.errno, error.strerror, str(file)) from None


@dataclass(frozen=True)
class Run:
    folder: Path

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def manifest(self) -> Path:
        return self.folder / "manifest.json"

    @property
    def samples(self) -> Path:
        return self.folder / "samples"

    @property
    def summary(self) -> Path:
        return self.folder / "summary.csv"

    @property
    def pasted(self) -> Path:
        """The text that an import read."""
        return self.folder / "imported.txt"

    @property
    def tables(self) -> list[Path]:
        return sorted(self.folder.glob("*.csv"))

    @property
    def report(self) -> Path:
        """Beside results/, or inside a run that has been moved out of it."""
        if self.folder.parent.name != RESULTS.name:
            return self.folder / "index.html"
        return self.folder.parent.with_name("reports") / self.name / "index.html"

    def mark_latest(self) -> None:
        for folder in (self.folder, self.report.parent):
            link = folder.with_name(f".{LATEST}.{os.getpid()}")
            link.symlink_to(self.name)
            link.replace(folder.with_name(LATEST))


def run_and_machine(given: str) -> tuple[Run, str]:
    """From RUN or RUN:MACHINE."""
    name, colon, machine = given.rpartition(":")
    if not colon or Path(given).is_dir():
        name, machine = given, ""
    return find_run(name), machine


def find_run(name_or_folder: str | os.PathLike[str]) -> Run:
    for folder in (Path(name_or_folder), RESULTS / name_or_folder):
        if Run(folder).manifest.is_file():
            # Only the last step is followed: results/ may itself be a link to another disk.
            if folder.is_symlink():
                folder = folder.parent / folder.readlink()
            return Run(Path(os.path.normpath(folder.absolute())))
    runs = sorted(file.parent.name for file in RESULTS.glob("*/manifest.json"))
    raise BadInput(unknown("run", name_or_folder, [*runs, "the path of a run's folder"]))
