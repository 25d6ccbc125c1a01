"""A cache of build folders, keyed by content, that several processes can share."""

import fcntl
import hashlib
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from offloadbench import paths
from offloadbench.build.contents import is_whole, list_contents
from offloadbench.errors import MissingTool, OffloadbenchError
from offloadbench.waiting import lock_or_say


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


def ensure_built(name: str, build: Callable[[Path], None]) -> Path:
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


def run_tool(command: Sequence[str | Path], cwd: Path | None = None) -> str:
    """Run a build tool and return what it printed. A failure quotes the end of that."""
    done = subprocess.run(
        command, cwd=cwd, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, errors="replace"
    )
    if done.returncode != 0:
        ending = "\n".join(done.stdout.splitlines()[-20:])
        raise OffloadbenchError(f"{Path(command[0]).name} failed:\n{ending}")
    return done.stdout
