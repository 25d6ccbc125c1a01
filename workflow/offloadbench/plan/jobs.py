"""What each kind of job does. A job that meets a failure records it, so the report can say so."""

import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from offloadbench.build import synthesis
from offloadbench.errors import OffloadbenchError
from offloadbench.kinds.algorithms import own_algorithms
from offloadbench.lab import locks
from offloadbench.lab.shell import Unreachable
from offloadbench.measure.batch import Batch
from offloadbench.plan.progress import Progress
from offloadbench.store.records import Synthesis, synthesis_file, write_record
from offloadbench.store.run import Run
from offloadbench.waiting import saying


@dataclass(frozen=True)
class Build:
    what: str
    ensure: Callable[[], object]

    def __call__(self) -> None:
        # The cells that need a failed build try it again, and keep its error as their reason.
        with locks.working(), suppress(OffloadbenchError), saying(f"Building {self.what}."):
            self.ensure()


@dataclass(frozen=True)
class Measure:
    batch: Batch
    progress: Progress

    def __call__(self) -> str | None:
        """Returns why the machine was lost, if it was."""
        try:
            self.batch.measure(self.progress.advance)
        except Unreachable as error:
            print(error, file=sys.stderr)
            return str(error)
        return None


@dataclass(frozen=True)
class Synthesise:
    run: Run
    name: str
    design: synthesis.SynthesisDesign

    def __call__(self) -> None:
        design = self.design
        record = Synthesis(
            design=design.name,
            scope=design.scope,
            inputs=synthesis.synthesis_name(design),
            cycles_per_block=dict(design.cycles_per_block),
            block_bytes={a.name: a.block_bytes for a in own_algorithms(*design.cycles_per_block)}
            or None,
        )
        with locks.working():
            print(f"Synthesising the {design.scope} {design.name}.", file=sys.stderr)
            try:
                record.figures.update(synthesis.ensure_area(design))
                record.figures["ecp5_mhz"] = synthesis.ensure_timing(design)
            except OffloadbenchError as error:
                record.reason = str(error)
        write_record(synthesis_file(self.run, self.name), record)
