"""A batch: the cells that one job measures, comparison by comparison."""

import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from functools import partial

from offloadbench.errors import OffloadbenchError
from offloadbench.kinds.algorithms.messages import Fault, Probe
from offloadbench.kinds.engines import engine_of
from offloadbench.kinds.evidence import Sample
from offloadbench.kinds.workloads import workload_of
from offloadbench.kinds.workloads.job import Job
from offloadbench.lab import locks
from offloadbench.lab.agent import Agent, Skipped
from offloadbench.lab.shell import Unreachable
from offloadbench.measure.diagnosis import diagnosed, explained, is_about_the_output
from offloadbench.measure.engines import Engine
from offloadbench.measure.inputs import prepare_job
from offloadbench.measure.probing import answers_to, fault_from, first_fault
from offloadbench.measure.rounds import open_attempts, refusing, run_rounds
from offloadbench.measure.simulation_log import SIMULATION_LOG, simulation_log
from offloadbench.measure.sites.site import Site
from offloadbench.measure.tunnels.job import TunnelJob
from offloadbench.spec.cell import STREAMLINE, Cell
from offloadbench.store.records import Attempt
from offloadbench.store.run import Run
from offloadbench.store.samples import attempt_folder, write_logs

MAX_LOSSES = 3


@dataclass(frozen=True)
class Task:
    cell: Cell
    inputs: str
    # Guesses: the time of one sample and of them all, and the bytes written to storage.
    sample_seconds: float
    seconds: float
    written: float
    budget: float = 0

    @property
    def deadline(self) -> float:
        return 120 + 50 * self.sample_seconds


@dataclass(frozen=True)
class Batch:
    run: Run
    site: Site
    comparisons: list[list[Task]]
    seed: int

    def measure(self, on_done: Callable[[list[Task], float], None]) -> None:
        with closing(self.site):
            for tasks in self.comparisons:
                with locks.working():
                    first = tasks[0].cell
                    kind = TunnelJob if first.tunnel else workload_of(first).job
                    job = kind(first, self.site.times(first))
                    for task in tasks:
                        self.site.build(task.cell)
                _Comparison(self, job, tasks).persist(on_done)


class _Comparison:
    def __init__(self, batch: Batch, job: Job | TunnelJob, tasks: list[Task]) -> None:
        self.batch, self.site, self.job = batch, batch.site, job
        self.tasks = {task.cell: task for task in tasks}
        # How often the machine was lost in each cell, and under None, between them.
        self.losses: Counter[Cell | None] = Counter()
        self.sampling: Cell | None = None
        self.attempts: dict[Cell, Attempt] = {}
        self.engines: dict[Cell, Engine] = {}
        self.options: dict[str, object] = {}
        # The cells whose use of associated data has been checked, and what simulations printed.
        self.proved: set[Cell] = set()
        self.printed: dict[Cell, str] = {}

    def persist(self, on_done: Callable[[list[Task], float], None]) -> None:
        while True:
            self.sampling = None
            try:
                with self.site.lock():
                    start = time.monotonic()
                    self._compare()
                    return on_done(list(self.tasks.values()), time.monotonic() - start)
            except Unreachable as loss:
                self.losses[self.sampling] += 1
                if self.losses[None] == MAX_LOSSES:
                    raise
                print(f"{loss} Trying again.", file=sys.stderr)
                try:
                    self.site.recover(loss, is_repeated=self.losses.total() > 1)
                finally:
                    self._keep_logs()

    def _compare(self) -> None:
        batch = self.batch
        wanted = [Attempt(cell=cell, name="", inputs=t.inputs) for cell, t in self.tasks.items()]
        budget = max(task.budget for task in self.tasks.values())
        for attempt in wanted:
            if self.site.times(attempt.cell):
                attempt.seed, attempt.budget = batch.seed, budget
            with refusing(attempt):
                engine = self.engines[attempt.cell] = self.site.engine(attempt.cell)
                attempt.artefacts = engine.artefacts | self.job.artefacts
                attempt.environment = engine.environment
        self.options.clear()
        attempts = open_attempts(batch.run, wanted)
        self.attempts = {attempt.cell: attempt for attempt in attempts}
        # Its capture is large, and is there to be looked into.
        is_once = self.job.cell.profile == STREAMLINE or not self.job.sample_ns
        single = self.site.single_sample or ("once" if is_once else None)
        run_rounds(batch.run, attempts, self._take, batch.seed, budget, single)

    def _keep_logs(self) -> None:
        if self.sampling:
            write_logs(self.batch.run, self.attempts[self.sampling], self.site.logs())

    def _take(self, cell: Cell) -> Sample:
        self.sampling = cell
        try:
            sample = self._sample(cell)
        except OffloadbenchError as error:
            if not isinstance(error, (Skipped, Unreachable)):
                self._keep_logs()
            raise
        self.sampling = None
        return sample

    def _sample(self, cell: Cell) -> Sample:
        if self.losses[cell] == MAX_LOSSES:
            raise OffloadbenchError(
                f"The machine was lost {MAX_LOSSES} times in this cell. Look in the logs beside "
                "its samples."
            )
        if not self.options and isinstance(self.job, Job):
            self.options = prepare_job(self.job, self.engines[cell].agent, self.site.scratch(cell))
        facts = self.site.ready(cell)
        start = time.monotonic()
        sample = (
            self._work(self.job, cell) if isinstance(self.job, Job) else self._cross(self.job, cell)
        )
        return sample | facts | {"spent": round(time.monotonic() - start, 3)}

    def _cross(self, job: TunnelJob, cell: Cell) -> Sample:
        run, attempt, deadline = self.batch.run, self.attempts[cell], self.tasks[cell].deadline
        tunnel_setup = self.site.tunnel_setup(cell, self.engines[cell], deadline)
        cross = partial(job.cross, tunnel_setup, deadline, partial(write_logs, run, attempt))
        if not cell.profile:
            return cross()
        profiler = self.site.profiler(cell)
        return profiler.watch(
            lambda observer: cross(observer, profiler.stretch), attempt_folder(run, attempt)
        )

    def _work(self, job: Job, cell: Cell) -> Sample:
        engine = self.engines[cell]
        # Threads need the other CPUs, and what is not timed need not compete for one.
        pin = 1 if job.is_single_threaded and job.sample_ns else None
        options = {**self.options, **engine.options, "pin": pin}
        place = cell, engine, attempt_folder(self.batch.run, self.attempts[cell])
        try:
            with self._agent(cell) as agent:
                sample = self._call(cell, agent, options)
            engine_of(cell).prove(cell, sample, job.offloaded_bytes(sample))
            job.check(sample)
        except OffloadbenchError as error:
            if is_about_the_output(error, fault_from(error)) and (probes := job.probes()):
                raise diagnosed(error, probes, partial(self._fault_in, cell), place) from None
            raise
        if cell not in self.proved and engine_of(cell).takes_packets:
            probes = job.proof_of_associated_data()
            if probes and (fault := self._fault_in(cell, probes)):
                raise explained(fault, probes, *place)
            self.proved.add(cell)
        return sample

    @contextmanager
    def _agent(self, cell: Cell) -> Iterator[Agent]:
        engine = self.engines[cell]
        if not engine.is_simulated:
            yield engine.privileged or engine.agent
            return

        def keep(text: str) -> None:
            self.printed[cell] = self.printed.get(cell, "") + text
            write_logs(self.batch.run, self.attempts[cell], {SIMULATION_LOG: self.printed[cell]})

        with simulation_log(keep) as variables:
            yield engine.agent.with_variables(variables)

    def _fault_in(self, cell: Cell, probes: Sequence[Probe]) -> Fault | None:
        engine, folder = self.engines[cell], self.site.scratch(cell)
        try:
            with self._agent(cell) as agent:
                answers = answers_to(probes, agent, engine.options, engine.agent.shell, folder)
        except OffloadbenchError as error:
            return fault_from(error)
        return first_fault(probes, answers)

    def _call(self, cell: Cell, agent: Agent, options: dict[str, object]) -> Sample:
        deadline = self.tasks[cell].deadline
        if not cell.profile:
            return agent.call(cell.workload, options, deadline)
        profiler = self.site.profiler(cell)
        agent = replace(agent, shell=profiler.shell)
        options["sample_ns"] = self.job.sample_ns * profiler.stretch
        return profiler.watch(
            lambda observer: agent.call(cell.workload, options | {"observer": observer}, deadline),
            attempt_folder(self.batch.run, self.attempts[cell]),
        )
