"""A cache of build folders, keyed by content, that several processes can share."""

import fcntl
import hashlib
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import IO

from offloadbench import paths
from offloadbench.build.contents import is_whole, list_contents
from offloadbench.errors import BadInput, MissingTool, OffloadbenchError
from offloadbench.names import quoted
from offloadbench.stopping import kill_tree
from offloadbench.waiting import lock_or_say, saying_if_slow

# For each tool of a build.
DEADLINE_VARIABLE, DEADLINE_MINUTES = "OFFLOADBENCH_BUILD_MINUTES", 60


def source_hash(files: Iterable[Path], *settings: object) -> str:
    """Hash the names and contents of `files`, and the `repr` of each setting."""
    digest = hashlib.sha256(repr(settings).encode())
    for file in sorted(files):
        digest.update(file.name.encode() + hashlib.sha256(file.read_bytes()).digest())
    return digest.hexdigest()[:16]


def cached_folder(name: str) -> Path:
    """The folder of the build `name`, which ends in its source hash."""
    return paths.cache() / name


def is_built(name: str) -> bool:
    """Whether it is there, and as it was made."""
    folder = cached_folder(name)
    return folder.is_dir() and is_whole(folder, _contents_file(name))


def _contents_file(name: str) -> Path:
    return paths.cache() / f".{name}.contents"


def ensure_built(name: str, build: Callable[[Path], None], what: str = "") -> Path:
    """Have `build` fill an empty folder, unless it has before. Only whole builds are kept."""
    folder = cached_folder(name)
    if is_built(name):
        return folder
    folder.parent.mkdir(parents=True, exist_ok=True)
    with folder.with_name(f".{folder.name}.lock").open("w") as lock:
        lock_or_say(lock.fileno(), fcntl.LOCK_EX, f"it is building {name}")
        if not is_built(name):
            if folder.is_dir():
                print(f"{folder} is damaged, and is built again.", file=sys.stderr)
                shutil.rmtree(folder)
            partial = folder.with_name(f".{folder.name}.partial")
            shutil.rmtree(partial, ignore_errors=True)
            partial.mkdir()
            with saying_if_slow(f"Building {what}, which is then cached." if what else ""):
                build(partial)
            list_contents(partial, _contents_file(name))
            partial.rename(folder)
    return folder


def require(program: str, package: str) -> str:
    """Find `program` on the PATH, or name the Debian package that has it."""
    # Debian keeps depmod and mke2fs off a user's PATH.
    found = shutil.which(program) or shutil.which(program, path="/usr/sbin:/sbin")
    if found is None:
        raise MissingTool(f"{program} is not installed. On Debian: apt-get install {package}")
    return found


def _deadline_minutes() -> float:
    given = os.environ.get(DEADLINE_VARIABLE) or str(DEADLINE_MINUTES)
    if not re.fullmatch(r"\d{1,5}(\.\d+)?", given) or not float(given):
        raise BadInput(f"{DEADLINE_VARIABLE} is {quoted(given)}. Set it to a number of minutes.")
    return float(given)


def run_tool(
    command: Sequence[str | Path], cwd: Path | None = None, output: IO[bytes] | None = None
) -> str:
    """Run a build tool and return what it printed, but to `output`. A failure quotes its end."""
    tool, minutes = Path(command[0]).name, _deadline_minutes()
    streams = (output, subprocess.PIPE) if output else (subprocess.PIPE, subprocess.STDOUT)
    with subprocess.Popen(
        command, cwd=cwd, stdout=streams[0], stderr=streams[1], errors="replace"
    ) as process:
        try:
            printed = "".join(filter(None, process.communicate(timeout=60 * minutes)))
        except subprocess.TimeoutExpired:
            kill_tree(process.pid)
            raise OffloadbenchError(
                f"{tool} was stopped after {minutes:g} minutes. Make the design smaller, or set "
                f"{DEADLINE_VARIABLE} to more."
            ) from None
        except BaseException:
            process.kill()
            raise
    if process.returncode != 0:
        raise OffloadbenchError("\n".join([f"{tool} failed:", *printed.splitlines()[-20:]]))
    return printed
