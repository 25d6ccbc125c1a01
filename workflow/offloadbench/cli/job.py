"""Runs the job that the workflow wrote beside a mark: `python -m offloadbench.cli.job MARK`."""

import fcntl
import os
import pickle
import signal
import sys
import threading
from pathlib import Path

from offloadbench.errors import as_message
from offloadbench.lab import locks


def _end_with_workflow(folder: Path) -> None:
    """The workflow keeps `folder` locked while it lives. Its orphans must not go on measuring."""
    locks.open_locked(folder, fcntl.LOCK_SH)
    os.kill(os.getpid(), signal.SIGTERM)


def main(mark: Path) -> None:
    with as_message():
        threading.Thread(target=_end_with_workflow, args=[mark.parent], daemon=True).start()
        # Loading the job imports what it needs, which would disturb a timing.
        with locks.working():
            job = pickle.loads(mark.with_suffix(".job").read_bytes())
        job()


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    main(Path(sys.argv[1]))
