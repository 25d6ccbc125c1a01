"""A run's last job: the report, and how the run went."""

from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel

from offloadbench.build.cache import source_hash
from offloadbench.lab import locks
from offloadbench.store.records import Damaged, read_record, write_record
from offloadbench.store.run import Run


class Conclusion(BaseModel):
    # Of the manifest and the code that the report was made from.
    digest: str
    message: str
    status: int
    # Of the tables, the page and its files, as they were written.
    written: str = ""


def _file(run: Run) -> Path:
    return run.folder / ".jobs" / "conclusion.json"


def read_conclusion(run: Run) -> Conclusion | None:
    try:
        return read_record(_file(run), Conclusion)
    except Damaged:
        return None


def written_hash(run: Run) -> str:
    exhibits = (f for kind in ("figures", "tables") for f in run.report.parent.glob(f"{kind}/*"))
    return source_hash(filter(Path.is_file, [run.manifest, *run.tables, run.report, *exhibits]))


@dataclass(frozen=True)
class Conclude:
    run: Run
    digest: str
    is_latest: bool

    def __call__(self) -> None:
        with locks.working():
            # pandas and Matplotlib take longer to import than a run with nothing to do may take.
            from offloadbench.scheduling.publish import publish

            message, status = publish(self.run)
        if self.is_latest:
            self.run.mark_latest()
        written = written_hash(self.run)
        conclusion = Conclusion(digest=self.digest, message=message, status=status, written=written)
        write_record(_file(self.run), conclusion)
