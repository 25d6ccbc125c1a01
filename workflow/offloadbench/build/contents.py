"""A list of a build's files, by which a cut, changed or missing one is told."""

import hashlib
import json
import os
from contextlib import suppress
from pathlib import Path

from offloadbench.store.run import write_atomically


def _stamp(file: str | Path) -> int:
    """Nothing changes a file without changing this, so most need not be read again."""
    return os.lstat(file).st_ctime_ns


def _hash(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()[:16]


def list_contents(folder: Path, record: Path) -> None:
    files = (file for file in folder.rglob("*") if file.is_file() and not file.is_symlink())
    contents = {str(file.relative_to(folder)): [_stamp(file), _hash(file)] for file in files}
    write_atomically(record, json.dumps(contents))


def is_whole(folder: Path, record: Path) -> bool:
    """A build of the first release has no list, and passes unless a file is empty."""
    if not record.exists():
        return all(file.stat().st_size for file in folder.iterdir() if file.is_file())
    try:
        contents = json.loads(record.read_bytes())
        touched = [
            name for name, (stamp, _) in contents.items() if _stamp(f"{folder}/{name}") != stamp
        ]
        for name in touched:
            if _hash(folder / name) != contents[name][1]:
                return False
            contents[name][0] = _stamp(folder / name)
    except (OSError, AttributeError, TypeError, ValueError):
        return False
    if touched:
        with suppress(OSError):
            write_atomically(record, json.dumps(contents))
    return True
