"""The plan as Snakemake's rules see it.

Samples are never a rule's output, since Snakemake deletes those of a job that fails. Each job
leaves only a mark, in a folder that is new for each invocation.
"""

import fcntl
import os
import pickle
import shutil
import sys
import time
import uuid
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any, NoReturn

from offloadbench import paths
from offloadbench.build.cache import source_hash
from offloadbench.errors import BadInput, as_message
from offloadbench.lab import locks
from offloadbench.plan.announce import announce, guessed_seconds
from offloadbench.plan.jobs import Measure
from offloadbench.plan.plan import Plan
from offloadbench.plan.progress import Progress
from offloadbench.plan.request import MEASURING, read_request
from offloadbench.scheduling.conclusion import Conclude, read_conclusion, written_hash
from offloadbench.scheduling.job import OUT_OF_TIME, TIDYING_SECONDS
from offloadbench.stopping import STOPPED, say, stop_on_signals
from offloadbench.store.earlier import keep_if_replaced
from offloadbench.store.night import NightRecord, night_file, read_night
from offloadbench.store.records import write_record
from offloadbench.store.run import RESULTS

CONTROLLER_CORES = len(os.sched_getaffinity(0))
# Of a night's time. The rest is kept for the confirming pass.
MEASURING_SHARE = 0.85
STOPPING_SECONDS = TIDYING_SECONDS + 1
_REPORT_SOURCES = (".py", ".html", ".css")


class Schedule:
    def __init__(self, config: Mapping[str, object], dry_run: bool) -> None:
        self._started = time.time()
        self._jobs_lock: int | None = None
        self.is_stopped = False
        with as_message():
            self.request = read_request(config)
            self.run = self.request.run
            if self.request.night == MEASURING and not dry_run:
                _lock(RESULTS, "Another night is still running here. Wait for it to end.")
            self.plan = Plan(self.request, dry_run)
            self.manifest = self.plan.manifest()
            self.folder = self.run.folder / ".jobs" / uuid.uuid4().hex[:8]
            self._digest = self._report_digest()
            self.is_current = self._is_current()

    def announce(self) -> None:
        announce(self.plan)
        if self.is_current and (conclusion := read_conclusion(self.run)):
            print(conclusion.message, file=sys.stderr, flush=True)
            print(f"Report: {self.run.report.absolute()}")

    def _report_digest(self) -> str:
        files = (file for file in paths.PACKAGE.rglob("*.*") if file.suffix in _REPORT_SOURCES)
        return source_hash(files, self.manifest.model_dump(exclude={"date", "commit", "command"}))

    def _is_current(self) -> bool:
        last = read_conclusion(self.run)
        if self.plan.batches or self.plan.syntheses or last is None:
            return False
        return (last.digest, last.written, last.status) == (self._digest, written_hash(self.run), 0)

    def mark(self, job: str) -> str:
        return str(self.folder / f"{job}.done")

    def builds_of(self, wildcards: Any) -> list[str]:
        return [self.mark(f"build.{name}") for name in self.plan.batches[wildcards.batch].builds]

    def before_synthesis(self, wildcards: Any) -> list[str]:
        """At night synthesis comes last, since it keeps the controller busy for hours."""
        here = locks.controller() if self.request.night else None
        batches = self.plan.batches.items()
        return [self.mark(f"{b.rule}.{name}") for name, b in batches if b.host == here]

    def measurements(self) -> list[str]:
        batches = [self.mark(f"{batch.rule}.{name}") for name, batch in self.plan.batches.items()]
        return batches + [self.mark(f"synthesise.{name}") for name in self.plan.syntheses]

    def limits(self) -> dict[str, int]:
        hosts = {f"host_{batch.host}": 1 for batch in self.plan.batches.values()}
        return hosts | {"controller_cores": CONTROLLER_CORES}

    def claims(self) -> dict[str, Callable[[Any], int]]:
        """What a timed batch takes of each limit, so that jobs do not queue on the locks."""

        def claim(limit: str) -> Callable[[Any], int]:
            def amount(wildcards: Any) -> int:
                host = self.plan.batches[wildcards.batch].host
                cores = CONTROLLER_CORES if host == locks.controller() else 0
                return {f"host_{host}": 1, "controller_cores": cores}.get(limit, 0)

            return amount

        return {limit: claim(limit) for limit in self.limits()}

    def start(self) -> None:
        """Write the manifest and the jobs. The locks are held until this process ends."""
        if self.is_current:
            return
        stop_on_signals(STOPPING_SECONDS, self._stop)
        with as_message():
            _lock(
                self.run.folder,
                f"{self.run.folder} is being written by another workflow. "
                "Wait for it, or choose another name for the run.",
            )
            shutil.rmtree(self.folder.parent, ignore_errors=True)
            self.folder.mkdir(parents=True)
            self._jobs_lock = locks.open_locked(self.folder, fcntl.LOCK_EX)
            if kept := keep_if_replaced(self.run, self.manifest, bool(self.plan.damaged)):
                print(f"The run's earlier tables are kept in {kept.folder}.", file=sys.stderr)
            write_record(self.run.manifest, self.manifest)
            if self.request.night == MEASURING:
                # Should the night be killed, what it did not reach has not failed.
                write_record(night_file(self.run), self._night_record(out_of_time=True))
            until = self._until()
            for name, job in self._jobs():
                (self.folder / f"{name}.job").write_bytes(pickle.dumps(until) + pickle.dumps(job))
            report = pickle.dumps(None) + pickle.dumps(self._conclude())
            (self.folder / "report.job").write_bytes(report)

    def _stop(self) -> None:
        """The jobs end when their folder is unlocked."""
        self.is_stopped = True
        if self._jobs_lock is not None:
            os.close(self._jobs_lock)
        say(f"Stopped. {self._how_to_go_on()}")

    def _how_to_go_on(self) -> str:
        if self.request.night:
            return f"`offloadbench report {self.run.name}` gives what this night has measured."
        return "The samples are kept. Repeat the command to resume."

    def _until(self) -> float | None:
        if self.request.night == MEASURING:
            return self._started + MEASURING_SHARE * self.request.nightly.time
        night = self.request.confirms and read_night(self.request.confirms)
        return night.until if night else None

    def _jobs(self) -> Iterator[tuple[str, Callable[[], str | None]]]:
        plan = self.plan
        yield from ((f"build.{name}", job) for name, job in plan.builds.items())
        yield from ((f"synthesise.{name}", job) for name, job in plan.syntheses.items())
        cells, guessed = sum(len(b.tasks) for b in plan.batches.values()), guessed_seconds(plan)
        for name, batch in plan.batches.items():
            progress = Progress(self.folder / "progress", cells, guessed, batch.host, batch.place)
            yield f"{batch.rule}.{name}", Measure(plan.batch(name), progress)

    def _conclude(self) -> Conclude:
        return Conclude(self.run, self._digest, is_latest=not self.request.confirms)

    def _night_record(self, out_of_time: bool) -> NightRecord:
        return NightRecord(
            until=self._started + self.request.nightly.time,
            least_change=self.request.nightly.least_change,
            problems=self.plan.problems,
            out_of_time=out_of_time,
        )

    def finish(self) -> None:
        said = self._read_marks()
        shutil.rmtree(self.folder, ignore_errors=True)
        conclusion = read_conclusion(self.run)
        if self.is_current or conclusion is None:
            return
        print(conclusion.message, file=sys.stderr, flush=True)
        print(f"Report: {self.run.report.absolute()}", flush=True)
        is_night = self.request.night == MEASURING
        status = self._end_night(said, may_confirm=True) if is_night else conclusion.status
        if status:
            raise SystemExit(status)

    def fail(self, logs: str | None) -> NoReturn:
        """A job has crashed or been cancelled. A night must still say so."""
        if self.is_stopped:
            shutil.rmtree(self.folder, ignore_errors=True)
            raise SystemExit(STOPPED)
        undone = [job for job in self.folder.glob("*.job") if not job.with_suffix(".done").exists()]
        names = ", ".join(sorted(job.stem for job in undone))
        where = f" The cluster's jobs log to {logs}." if logs else ""
        print(f"Not finished: {names}.{where} {self._how_to_go_on()}", file=sys.stderr)
        if self.request.night == MEASURING:
            with as_message():
                self._conclude()()
            self._end_night(self._read_marks(), may_confirm=False)
        # Or Snakemake would add its own account.
        raise SystemExit(1)

    def _read_marks(self) -> dict[str, str]:
        return {str(mark): mark.read_text(encoding="utf-8") for mark in self.folder.glob("*.done")}

    def _end_night(self, said: dict[str, str], may_confirm: bool) -> int:
        # This brings pandas, which no other run needs in this process.
        from offloadbench.scheduling.night import end_night

        record = self._night_record(out_of_time=OUT_OF_TIME in said.values())
        for name, batch in self.plan.batches.items():
            trouble = said.get(self.mark(f"{batch.rule}.{name}"))
            if trouble and trouble != OUT_OF_TIME:
                record.problems[batch.place] = trouble
        with as_message():
            return end_night(self.request, record, may_confirm)


def _lock(folder: Path, if_taken: str) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    try:
        locks.open_locked(folder, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise BadInput(if_taken) from None
