"""Debian's OpenSSL for another architecture, unpacked into the cache for the cross-builds.

Installing it instead would make apt upgrade this machine's own OpenSSL to the same version.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from offloadbench.build import debian
from offloadbench.build.cache import cached_folder, ensure_built
from offloadbench.errors import MissingTool, OffloadbenchError
from offloadbench.spec.target import Architecture

_PACKAGES = ("libssl-dev", "libssl3")
_SYSROOT = (
    "In the target's file, set `sysroot` to a copy of the machine's root file system that has "
    "OpenSSL 3's headers and libraries (on Debian or Ubuntu, its package libssl-dev)."
)


def folder_of(architecture: Architecture) -> Path:
    """Its folder in the cache, which exists once it is unpacked."""
    return cached_folder(f"openssl-{debian.RELEASE}-{architecture.debian}")


def libraries(architecture: Architecture) -> Path:
    return folder_of(architecture) / "usr" / "lib" / architecture.triple


def compiler_flags(architecture: Architecture) -> list[str]:
    headers = folder_of(architecture) / "usr" / "include"
    return [f"-I{headers / architecture.triple}", f"-I{headers}", f"-L{libraries(architecture)}"]


def check_source(architecture: Architecture) -> None:
    """Raises MissingTool if this machine cannot get it."""
    try:
        debian.mirrors()
    except MissingTool:
        raise MissingTool(
            f"OpenSSL for {architecture.debian} is taken from Debian's packages, and this machine "
            f"is not Debian 12 or later. {_SYSROOT}"
        ) from None


def ensure_unpacked(architecture: Architecture) -> Path:
    def unpack(folder: Path) -> None:
        check_source(architecture)
        print(f"Fetching Debian's OpenSSL for {architecture.debian}.", file=sys.stderr)
        try:
            with TemporaryDirectory(dir=folder) as scratch:
                debian.Archive(Path(scratch), [architecture.debian]).unpack(_PACKAGES, folder)
        except OffloadbenchError as error:
            raise MissingTool(
                f"Debian's OpenSSL for {architecture.debian} could not be fetched. {error}\n"
                f"Check the network and run again, or do without it: {_SYSROOT}"
            ) from None

    return ensure_built(folder_of(architecture).name, unpack)
