"""The plan as Snakemake's rules see it.

Samples are never a rule's output, since Snakemake deletes those of a job that fails. Each job
leaves only a mark, in a folder that is new for each invocation.
"""

import fcntl
import os
import pickle
import shutil
import sys
import uuid
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from offloadbench import paths
from offloadbench.build.cache import source_hash
from offloadbench.cli.announce import announce, guessed_seconds
from offloadbench.cli.conclusion import Conclude, read_conclusion
from offloadbench.cli.plan import SIMULATION, Plan
from offloadbench.cli.progress import Progress
from offloadbench.cli.request import read_request
from offloadbench.cli.work import Measure
from offloadbench.errors import BadInput, as_message
from offloadbench.lab import locks
from offloadbench.store.records import write_record

CONTROLLER_CORES = len(os.sched_getaffinity(0))


class Schedule:
    def __init__(self, config: Mapping[str, object], dry_run: bool) -> None:
        with as_message():
            self.plan = Plan(read_request(config), dry_run)
            self.run = self.plan.request.run
            self.manifest = self.plan.manifest()
            self.folder = self.run.folder / ".jobs" / uuid.uuid4().hex[:8]
            self._digest = self._report_digest()
            self.is_current = self._is_current()
        announce(self.plan)
        if self.is_current:
            print(f"Report: {self.run.report.absolute()}")

    def _report_digest(self) -> str:
        parts = ("analysis", "report", "store")
        files = (file for part in parts for file in (paths.PACKAGE / part).glob("*.*"))
        return source_hash(files, self.manifest.model_dump(exclude={"date", "commit", "command"}))

    def _is_current(self) -> bool:
        last = read_conclusion(self.run)
        if self.plan.batches or self.plan.syntheses or last is None:
            return False
        files = (self.run.manifest, self.run.summary, self.run.report)
        return last.digest == self._digest and not last.status and all(f.exists() for f in files)

    def mark(self, job: str) -> str:
        return str(self.folder / f"{job}.done")

    def builds_of(self, wildcards: Any) -> list[str]:
        return [self.mark(f"build.{name}") for name in self.plan.batches[wildcards.batch].builds]

    def measurements(self) -> list[str]:
        batches = [self.mark(f"measure.{name}") for name in self.plan.batches]
        return batches + [self.mark(f"synthesise.{name}") for name in self.plan.syntheses]

    def limits(self) -> dict[str, int]:
        hosts = {f"host_{batch.host}": 1 for batch in self.plan.batches.values()}
        return hosts | {"controller_cores": CONTROLLER_CORES}

    def claims(self) -> dict[str, Callable[[Any], int]]:
        """What a batch takes of each limit, so that jobs do not queue on the locks."""

        def claim(limit: str) -> Callable[[Any], int]:
            def amount(wildcards: Any) -> int:
                batch = self.plan.batches[wildcards.batch]
                taken = {f"host_{batch.host}": 1}
                if batch.place == SIMULATION:
                    taken = {"controller_cores": 1}
                elif batch.host == locks.controller():
                    taken["controller_cores"] = CONTROLLER_CORES
                return taken.get(limit, 0)

            return amount

        return {limit: claim(limit) for limit in self.limits()}

    def start(self) -> None:
        """Write the manifest and the jobs. Both locks are held until this process ends."""
        if self.is_current:
            return
        with as_message():
            self.run.folder.mkdir(parents=True, exist_ok=True)
            try:
                locks.open_locked(self.run.folder, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise BadInput(
                    f"{self.run.folder} is being written by another workflow. "
                    "Wait for it, or choose another name for the run."
                ) from None
            shutil.rmtree(self.folder.parent, ignore_errors=True)
            self.folder.mkdir(parents=True)
            locks.open_locked(self.folder, fcntl.LOCK_EX)
            write_record(self.run.manifest, self.manifest)
            for name, job in self._jobs():
                (self.folder / f"{name}.job").write_bytes(pickle.dumps(job))

    def _jobs(self) -> Iterator[tuple[str, Callable[[], None]]]:
        plan = self.plan
        yield from ((f"build.{name}", job) for name, job in plan.builds.items())
        yield from ((f"synthesise.{name}", job) for name, job in plan.syntheses.items())
        cells, guessed = sum(len(b.tasks) for b in plan.batches.values()), guessed_seconds(plan)
        for name, batch in plan.batches.items():
            progress = Progress(self.folder / "progress", cells, guessed, batch.host, batch.place)
            yield f"measure.{name}", Measure(plan.batch(name), progress)
        yield "report", Conclude(self.run, self._digest)

    def finish(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)
        conclusion = read_conclusion(self.run)
        if self.is_current or conclusion is None:
            return
        print(conclusion.message, file=sys.stderr, flush=True)
        print(f"Report: {self.run.report.absolute()}", flush=True)
        if conclusion.status:
            raise SystemExit(conclusion.status)
