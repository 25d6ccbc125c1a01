"""One lock for each physical host: held alone to time it, and shared to do anything else on it.

Jobs take it before their slow imports, so this module has none.
"""

import fcntl
import hashlib
import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

from offloadbench.waiting import lock_or_say

BOOT_ID = "/proc/sys/kernel/random/boot_id"
# For the tests alone, whose workers time nothing that counts.
FOLDER_VARIABLE = "OFFLOADBENCH_TEST_LOCKS"


def lock_folder() -> Path:
    """Not $TMPDIR: every user and every checkout must find the same lock."""
    return Path(os.environ.get(FOLDER_VARIABLE, "/tmp"))


def host_id(identity: str) -> str:
    return hashlib.sha256(identity.strip().encode()).hexdigest()[:12]


def controller() -> str:
    """The boot id is the same under any alias, address or container."""
    return host_id(Path(BOOT_ID).read_text())


def open_locked(folder: Path, how: int, if_held: str | None = None) -> int:
    """The kernel frees the lock when its holder ends, so none is ever stale.

    `if_held` is the reason to give for a long wait.
    """
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    try:
        if if_held:
            lock_or_say(descriptor, how, if_held)
        else:
            fcntl.flock(descriptor, how)
    except BaseException:
        os.close(descriptor)
        raise
    return descriptor


@contextmanager
def _holding(host: str, how: int, if_held: str | None = None) -> Iterator[int]:
    # A folder, because a user can lock one that another user made.
    folder = lock_folder() / f"offloadbench-{host}.lock"
    with suppress(FileExistsError):
        folder.mkdir()
        folder.chmod(0o755)
    descriptor = open_locked(folder, how, if_held)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


def timing(host: str) -> AbstractContextManager[int]:
    return _holding(host, fcntl.LOCK_EX, "it is using the machine that is to be timed")


@contextmanager
def leasing(host: str, wait: bool) -> Iterator[str]:
    """An id that no other living process has. Unless it waits, may raise BlockingIOError."""
    with _holding(f"{host}-lease", fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB)) as descriptor:
        lock = os.fstat(descriptor)
        yield host_id(f"{controller()} {lock.st_dev} {lock.st_ino}")


def working() -> AbstractContextManager[int]:
    """For builds, simulations, references and plots, which wait while the controller is timed."""
    return _holding(controller(), fcntl.LOCK_SH, "it is timing this machine")
