"""The errors that reach the user as a message, never as a traceback."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from offloadbench.stopping import STOPPED


class OffloadbenchError(Exception):
    """Something went wrong. The message says what, where, and what to do next."""

    exit_status = 1


class BadInput(OffloadbenchError):
    """A file, an argument or a machine is not as it must be. Nothing has been measured."""

    exit_status = 2


class MissingTool(OffloadbenchError):
    """A program or library is not installed, so the cells that need it are skipped."""


@contextmanager
def as_message() -> Iterator[None]:
    """Ends the program with the message and its status. Snakemake lets only SystemExit through."""
    try:
        yield
    except OffloadbenchError as error:
        print(error, file=sys.stderr)
        sys.exit(error.exit_status)
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        print(f"{where}{error.strerror}. Fix that, and run again.", file=sys.stderr)
        sys.exit(BadInput.exit_status)
    except KeyboardInterrupt:
        sys.exit(STOPPED)
