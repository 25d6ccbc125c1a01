"""Says what it is waiting for, if that takes long."""

import fcntl
import os
import re
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from contextvars import ContextVar
from functools import cache
from pathlib import Path

PATIENCE_SECONDS = 2
_HAS_SAID = ContextVar("has_said", default=False)


def lock_or_say(descriptor: int, how: int, reason: str) -> None:
    """`reason` says what the lock's holders are doing."""
    try:
        fcntl.flock(descriptor, how | fcntl.LOCK_NB)
    except BlockingIOError:
        with _if_slow(lambda: _say(_holders(descriptor), reason)):
            fcntl.flock(descriptor, how)


@contextmanager
def saying(text: str) -> Iterator[None]:
    """Says it now. Whatever is slow within then keeps quiet."""
    print(text, file=sys.stderr, flush=True)
    before = _HAS_SAID.set(True)
    try:
        yield
    finally:
        _HAS_SAID.reset(before)


def saying_if_slow(text: str) -> AbstractContextManager[None]:
    if not text or _HAS_SAID.get():
        return nullcontext()
    return _if_slow(lambda: print(text, file=sys.stderr, flush=True))


@contextmanager
def _if_slow(say: Callable[[], None]) -> Iterator[None]:
    notice = threading.Timer(PATIENCE_SECONDS, say)
    notice.daemon = True
    notice.start()
    try:
        yield
    finally:
        notice.cancel()


@cache
def _say(holders: str, reason: str) -> None:
    """Once, though a batch waits before each of its cells."""
    print(f"Waiting for {holders}: {reason}.", file=sys.stderr, flush=True)


def _holders(descriptor: int) -> str:
    return " and ".join(sorted(set(_described(descriptor)))[:3]) or "another offloadbench"


def _described(descriptor: int) -> Iterator[str]:
    # As proc_locks(5) has it. A line with `->` is that of a process that waits too.
    held = rf"^\d+: FLOCK +\w+ +\w+ +(\d+) \w+:\w+:{os.fstat(descriptor).st_ino} "
    for process in re.findall(held, Path("/proc/locks").read_text(), re.MULTILINE):
        words = b""
        with suppress(OSError):
            words = Path("/proc", process, "cmdline").read_bytes()
        run = re.search(rb"([\w.-]+)/\.jobs/", words)
        yield f"the run {run[1].decode()} (process {process})" if run else f"process {process}"
