"""Runs the job that the workflow wrote beside a mark: `python -m offloadbench.scheduling.job MARK`.

A job that could not finish says why in its mark.
"""

import fcntl
import os
import pickle
import signal
import sys
import threading
import time
from pathlib import Path

from offloadbench.errors import as_message
from offloadbench.lab import locks
from offloadbench.stopping import stop_on_signals

OUT_OF_TIME = "out of time"
ON_A_CLUSTER = "--on-a-cluster"
# After a signal. The workflow waits a little longer than this.
TIDYING_SECONDS = 3


class _OutOfTime(BaseException):
    """Passes every handler that would take it for a cell's failure."""


def _end_with_workflow(folder: Path) -> None:
    """The workflow keeps `folder` locked while it lives. Its orphans must not go on measuring."""
    locks.open_locked(folder, fcntl.LOCK_SH)
    os.kill(os.getpid(), signal.SIGTERM)


def _end_at(until: float) -> None:
    def expire(*_: object) -> None:
        raise _OutOfTime

    left = until - time.time()
    if left <= 0:
        raise _OutOfTime
    signal.signal(signal.SIGALRM, expire)
    signal.setitimer(signal.ITIMER_REAL, left)


def main(mark: Path, on_a_cluster: bool) -> None:
    with as_message(), mark.with_suffix(".job").open("rb") as stream:
        # A folder's lock does not reach across NFS. Snakemake cancels its cluster jobs itself.
        if not on_a_cluster:
            threading.Thread(target=_end_with_workflow, args=[mark.parent], daemon=True).start()
        try:
            if until := pickle.load(stream):
                _end_at(until)
            # Loading the job imports what it needs, which would disturb a timing.
            with locks.working():
                job = pickle.load(stream)
            trouble = job()
            signal.setitimer(signal.ITIMER_REAL, 0)
        except _OutOfTime:
            trouble = OUT_OF_TIME
        mark.write_text(trouble or "", encoding="utf-8")


if __name__ == "__main__":
    stop_on_signals(TIDYING_SECONDS)
    main(Path(sys.argv[1]), ON_A_CLUSTER in sys.argv)
