"""Arm Streamline: a capture, and its table of functions where there is an analyser."""

import csv
import shutil
import subprocess
from collections import Counter
from pathlib import Path

from offloadbench.kinds.evidence import Sample
from offloadbench.kinds.profiles import UNKNOWN
from offloadbench.lab.agent import Skipped
from offloadbench.measure.profilers.profiler import FETCH_SECONDS, WINDOW, Profiler

CAPTURE, TABLES = "capture.apc", "functions"
# A function's name and its own samples: as sl-analyze heads them, and as the desktop program does.
_COLUMNS = (("symbol", "metrics: sample count"), ("function name", "self"))


class Streamline(Profiler):
    stretch = 10
    remedy = "It needs root: log in as root, or set `sudo: true`."

    def command(self) -> str:
        if self.ask("uname -m").strip() == "aarch64" and self.has("sl-record"):
            recorder = "sl-record -C workflow_topdown_basic"
        elif self.has("gatord"):
            recorder = "gatord"
        else:
            raise Skipped("The machine has no gatord, nor sl-record. Put one on its PATH.")
        # The work is in another process than the one that it starts. -A must come last.
        return f"exec {recorder} -o {CAPTURE} -S yes -A {WINDOW}"

    def collect(self, keep: Path, seconds: float) -> Sample:
        self.fetch([CAPTURE], keep)
        size = sum(file.stat().st_size for file in (keep / CAPTURE).rglob("*"))
        problem = self._analyse(keep)
        stacks: dict[str, int] = {}
        for file in sorted((keep / TABLES).rglob("*.csv")):
            if not file.name.startswith("callpaths") and not file.name.endswith("-spe.csv"):
                stacks = stacks or read_functions(file.read_text("utf-8-sig", "replace"))
        if stacks:
            return {"capture_bytes": size, "stacks": stacks}
        unread = f"the analyser's table in {TABLES}/ has no columns that we know"
        return {"capture_bytes": size, "problem": problem or unread}

    def _analyse(self, keep: Path) -> str | None:
        """Returns why there is no table. The capture is worth keeping all the same."""
        if self.has("sl-analyze"):
            script = f"sl-analyze -o {TABLES} {CAPTURE} >log 2>&1 || {{ echo failed; cat log; }}"
            if said := self.ask(script, FETCH_SECONDS):
                return f"sl-analyze {' '.join(said.split())[:300]}"
            self.fetch([TABLES], keep)
            return None
        if not shutil.which("streamline"):
            return "there is no analyser: open the capture in Streamline, or put that on the PATH"
        # It writes its analysis into the capture, so it gets a copy.
        copy = shutil.copytree(keep / CAPTURE, self.local / CAPTURE, dirs_exist_ok=True)
        command = ["streamline", "-report", str(copy), "-function", "-format", "csv"]
        with self.working():
            done = subprocess.run(
                [*command, "-o", str((keep / TABLES).absolute())],
                capture_output=True,
                errors="replace",
            )
        said = " ".join((done.stderr or done.stdout).split())[-300:]
        return f"streamline failed: {said}" if done.returncode else None


def read_functions(text: str) -> dict[str, int]:
    """As stacks of one frame. The header may follow a preamble."""
    stacks: Counter[str] = Counter()
    header: list[str] = []
    name = count = ""
    for fields in csv.reader(text.splitlines()):
        folded = [field.strip().lower() for field in fields]
        if known := [pair for pair in _COLUMNS if set(pair) <= set(folded)]:
            header, (name, count) = folded, known[0]
        elif header and len(fields) == len(header):
            row = dict(zip(header, map(str.strip, fields), strict=True))
            samples = row[count].replace(",", "").partition(".")[0]
            image = Path(row.get("image") or UNKNOWN).name.replace(" ", "_")
            image = "[kernel]" if image.startswith("vmlinux") else image
            if samples.isdecimal() and int(samples) and "idle" not in row[name].lower():
                stacks[f"all;{image} {row[name].replace(';', ',')}"] += int(samples)
    return dict(stacks)
