"""Finds the files of some modules, and hashes their code."""

import hashlib
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from offloadbench import paths
from offloadbench.build.own_cores import is_vhdl, with_own_cores
from offloadbench.build.ports import Module, read_module
from offloadbench.spec.parameters import Parameters

_COMMENT = r"//[^\n]*|/\*.*?\*/"
_TOKEN = re.compile(rf'{_COMMENT}|("(?:\\.|[^"\\\n])*"|\w+|[-+&|^~<>=!*]+|\S)', re.S)


def tokens(text: str) -> list[str]:
    return [token for token in _TOKEN.findall(text) if token]


def code_hash(files: Iterable[Path], *settings: object) -> str:
    """Hash SystemVerilog or C files, blind to comments and white space, and the settings."""
    code = [(file.name, tokens(file.read_text(encoding="utf-8"))) for file in files]
    return hashlib.sha256(repr((sorted(code), settings)).encode()).hexdigest()[:16]


def find_sources(modules: Mapping[str, Parameters], *beside: str) -> list[Path]:
    """The files of `modules` and of ours `beside` them, with all that they name."""
    return with_own_cores(modules, beside, _shipped_sources)


def settable(module: str, parameters: Parameters) -> Parameters:
    """Those that are left for an instance of the module to set."""
    return {} if is_vhdl(module) else parameters


def ports_of(module: str, parameters: Parameters) -> Module:
    return read_module(module, settable(module, parameters), find_sources({module: parameters}))


def _shipped_files() -> dict[str, Path]:
    known = {file.stem: file for file in paths.HDL.rglob("*.sv")}
    return known | {f'"{file.name}"': file for file in paths.HDL.rglob("*.svh")}


def _shipped_sources(*modules: str) -> list[Path]:
    known = _shipped_files()
    found: set[str] = set()
    waiting = set(modules)
    while waiting:
        name = waiting.pop()
        found.add(name)
        waiting |= (known.keys() & tokens(known[name].read_text(encoding="utf-8"))) - found
    return sorted(known[name] for name in found)
