"""A run's last job: the report, and how the run went."""

from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel

from offloadbench.lab import locks
from offloadbench.store.records import read_record, write_record
from offloadbench.store.run import Run


class Conclusion(BaseModel):
    # Of the manifest and the code that the report was made from.
    digest: str
    message: str
    status: int


def _file(run: Run) -> Path:
    return run.folder / ".jobs" / "conclusion.json"


def read_conclusion(run: Run) -> Conclusion | None:
    return read_record(_file(run), Conclusion) if _file(run).exists() else None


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
        write_record(
            _file(self.run), Conclusion(digest=self.digest, message=message, status=status)
        )
