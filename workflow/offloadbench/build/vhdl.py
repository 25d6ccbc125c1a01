"""Turns the user's VHDL into Verilog, with a GHDL that does so rightly."""

import platform
import re
import shutil
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from offloadbench.build.cache import ensure_built, run_tool, source_hash
from offloadbench.build.debian import Archive
from offloadbench.errors import BadInput, MissingTool, OffloadbenchError
from offloadbench.spec.parameters import Parameters

SUFFIXES = (".vhd", ".vhdl")
# Version 2.0 drops the default of a case, shifts signed numbers as unsigned ones, and writes a wide
# constant as a string. Its Verilog then runs, and is wrong. Nothing between the two was tried.
SOUND_VERSION, SOUND_RELEASE = 5, "trixie"
_PACKAGES = ("ghdl-mcode", "ghdl-common", "libc6", "libgcc-s1", "zlib1g")
_FLAGS = ("-frelaxed", "-fsynopsys", "-C", "--latches", "--no-formal", "--out=verilog")
# The later one keeps words, such as `default`, that older code uses as names.
_STANDARDS = ("08", "93c")
_COMMENT = re.compile(r"--[^\n]*|/\*.*?\*/", re.S)
_UNIT = re.compile(r"\b(?:entity|package|context)\s+(\w+)\s+is\b")
_BODY = re.compile(r"\b(?:architecture\s+\w+\s+of|package\s+body)\s+(\w+)\s+is\b")
_LIBRARY = re.compile(r"\blibrary\s+(\w+)")


@dataclass(frozen=True)
class _Source:
    file: Path
    # In lower case, and without comments.
    code: str


@cache
def _read(file: Path, modified: int) -> _Source:
    return _Source(file, _COMMENT.sub(" ", file.read_text(encoding="latin-1").lower()))


def _sources(files: list[Path]) -> list[_Source]:
    return [
        _read(file, file.stat().st_mtime_ns) for file in files if file.suffix.lower() in SUFFIXES
    ]


def entity_file(name: str, files: list[Path]) -> Path | None:
    declares = re.compile(rf"\bentity\s+{name.lower()}\s+is\b")
    return next((each.file for each in _sources(files) if declares.search(each.code)), None)


def _needed(top: str, files: list[Path]) -> list[_Source]:
    """So that a test bench, or another design in the same folder, is left out."""
    units: dict[str, list[_Source]] = {}
    bodies: dict[str, list[_Source]] = {}
    for source in _sources(files):
        for index, pattern in ((units, _UNIT), (bodies, _BODY)):
            for name in set(pattern.findall(source.code)):
                index.setdefault(name, []).append(source)
    found: dict[str, list[_Source]] = {}
    waiting = {top.lower()}
    while waiting:
        first, *others = units[name := waiting.pop()]
        if others:
            raise BadInput(f"Both {first.file} and {others[0].file} give {name}. Remove one.")
        found[name] = [first, *bodies.get(name, ())]
        words = {word for source in found[name] for word in re.findall(r"\w+", source.code)}
        waiting |= (words & units.keys()) - found.keys()
    return sorted({each for own in found.values() for each in own}, key=lambda each: each.file)


def to_verilog(top: str, generics: Parameters, files: list[Path]) -> Path:
    """A file whose module `top` has the generics built in."""
    sources = _needed(top, files)
    libraries = {name for each in sources for name in _LIBRARY.findall(each.code)}
    libraries -= {"ieee", "std", "work"}
    # A design that calls itself by one library's name is built as that library.
    flags = [*_FLAGS, *(f"--work={name}" for name in libraries if len(libraries) == 1)]
    flags += [f"-g{name}={value}" for name, value in generics.items()]
    *ghdl, version = _ghdl()

    def build(folder: Path) -> None:
        names = [f"{number}/{each.file.name}" for number, each in enumerate(sources)]
        with TemporaryDirectory(dir=folder) as scratch:
            for name, each in zip(names, sources, strict=True):
                Path(scratch, name).parent.mkdir()
                Path(scratch, name).write_bytes(
                    each.file.read_bytes().removeprefix(b"\xef\xbb\xbf")
                )
            text = _synthesise([*ghdl, "--synth"], [*flags, *names, "-e", top], Path(scratch))
        # VHDL knows no letter case, and Verilog does.
        text = re.sub(rf"(?im)^module {top}$", f"module {top}", text)
        (folder / f"{top}.v").write_text(text, encoding="utf-8")

    contents = [source_hash([each.file]) for each in sources]
    name = f"vhdl-{source_hash([], contents, top, flags, version)}"
    return ensure_built(name, build, f"Verilog from the VHDL of {top}") / f"{top}.v"


def _synthesise(ghdl: list[str], arguments: list[str], folder: Path) -> str:
    errors, file = [], folder / "output"
    for standard in _STANDARDS:
        try:
            with file.open("wb") as output:
                run_tool([*ghdl, f"--std={standard}", *arguments], folder, output)
            return file.read_text(encoding="latin-1")
        except OffloadbenchError as error:
            errors.append(re.sub(r"(?m)^\d+/", "", str(error).partition("\n")[2] or str(error)))
    raise BadInput(f"GHDL cannot synthesise {arguments[-1]}. Correct this:\n{errors[0]}")


def _version(command: list[str]) -> tuple[int, str]:
    line = run_tool([*command, "--version"]).partition("\n")[0]
    found = re.match(r"GHDL (\d+)", line)
    return int(found[1]) if found else 0, line


@cache
def _ghdl() -> list[str]:
    """The command, and last its version. An older one is never used."""
    own = shutil.which("ghdl")
    major, version = _version([own]) if own else (0, "")
    if own and major >= SOUND_VERSION:
        return [own, version]
    cause = f"{version.partition(' (')[0]} writes wrong Verilog" if own else "GHDL is not installed"
    remedy = f"{cause}. Put GHDL {SOUND_VERSION} or later on the PATH, as Debian 13's package ghdl."
    if platform.machine() != "x86_64":
        raise MissingTool(remedy)
    try:
        root = ensure_built(f"ghdl-{SOUND_RELEASE}", _unpack, f"GHDL from Debian {SOUND_RELEASE}")
    except OffloadbenchError:
        raise MissingTool(f"{remedy} It could not be fetched from apt's mirrors.") from None
    # It needs a newer C library than Debian 12's, and so runs with its own.
    libraries = root / "usr/lib/x86_64-linux-gnu"
    command = [
        "env",
        f"GHDL_PREFIX={root}/usr/lib/ghdl/mcode/vhdl",
        f"{libraries}/ld-linux-x86-64.so.2",
    ]
    command += ["--library-path", str(libraries), f"{root}/usr/bin/ghdl-mcode"]
    return [*command, _version(command)[1]]


def _unpack(folder: Path) -> None:
    with TemporaryDirectory(prefix="offloadbench-") as scratch:
        archive = Archive(Path(scratch), ["amd64"], release=SOUND_RELEASE)
        archive.unpack(_PACKAGES, folder)
