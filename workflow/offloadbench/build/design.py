"""Finds a design's sources, and writes the top level that puts a variant's engines in the shell."""

import hashlib
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from offloadbench import paths
from offloadbench.build.own_cores import with_own_cores
from offloadbench.errors import BadInput
from offloadbench.spec.cell import ACP, HP
from offloadbench.spec.variant import BUS_WIDTHS, SHELL_DEFAULTS, Variant

TOP = "accel_top"

_COMMENT = r"//[^\n]*|/\*.*?\*/"
_TOKEN = re.compile(rf'{_COMMENT}|("(?:\\.|[^"\\\n])*"|\w+|[-+&|^~<>=!*]+|\S)', re.S)

# The socket's ports. The shell has each as engine_NAME, and these once for each slot.
_SHARED = (
    "rst_i",
    *("reg_address_i", "reg_data_i", "command_i", "out_length_i"),
    *("in_data_i", "in_bytes_i", "in_last_i"),
)
_PER_SLOT = {
    **{"id_o": 8, "features_o": 24, "reg_write_i": 1, "reg_data_o": 32},
    **{"start_i": 1, "busy_o": 1, "setup_o": 1, "starved_o": 1},
    **{"in_valid_i": 1, "in_ready_o": 1, "out_valid_o": 1, "out_ready_i": 1, "out_data_o": 128},
}


def _tokens(text: str) -> list[str]:
    return [token for token in _TOKEN.findall(text) if token]


def code_hash(files: Iterable[Path], *settings: object) -> str:
    """Hash SystemVerilog or C files, blind to comments and white space, and the settings."""
    code = [(file.name, _tokens(file.read_text(encoding="utf-8"))) for file in files]
    return hashlib.sha256(repr((sorted(code), settings)).encode()).hexdigest()[:16]


def find_sources(*modules: str) -> list[Path]:
    """The files of `modules`, and every module and included file that they name."""
    return with_own_cores(modules, _shipped_sources)


def _shipped_sources(*modules: str) -> list[Path]:
    known = {file.stem: file for file in paths.HDL.rglob("*.sv")}
    known |= {f'"{file.name}"': file for file in paths.HDL.rglob("*.svh")}
    found: set[str] = set()
    waiting = set(modules)
    while waiting:
        name = waiting.pop()
        found.add(name)
        waiting |= (known.keys() & _tokens(known[name].read_text(encoding="utf-8"))) - found
    return sorted(known[name] for name in found)


@dataclass(frozen=True)
class Design:
    """A variant on a bus of some width. Its top module, `TOP`, needs no parameters set."""

    parameters: Mapping[str, int]
    # Module and parameters, by slot.
    engines: tuple[tuple[str, Mapping[str, int]], ...]
    sources: tuple[Path, ...]

    @classmethod
    def of(cls, variant: Variant, bus_bits: int, port: str = HP) -> "Design":
        """`bus_bits` is the board's. The variant's own wins."""
        width = variant.bus_bits or bus_bits
        if width not in BUS_WIDTHS:
            raise BadInput(
                f"The shell has no {width}-bit bus. Set bus_bits to one of {BUS_WIDTHS}."
            )
        engines = (("loopback_engine", {}), *variant.engines.items())
        parameters = SHELL_DEFAULTS | variant.parameters | {"BusBits": width, "Slots": len(engines)}
        if port == ACP:
            parameters["Coherent"] = 1
        sources = find_sources("shell", '"shell_wires.svh"', *(module for module, _ in engines))
        return cls(parameters, engines, tuple(sources))

    @property
    def hash(self) -> str:
        """Sixteen hexadecimal digits, which the hardware shows in BUILD_HASH."""
        return code_hash(self.sources, _tokens(self._top(build_hash="0")))

    def write(self, folder: Path) -> list[Path]:
        """Put the top level and a copy of every source in `folder`, and list the modules' files.

        The folder is then the only include path that a tool needs.
        """
        for source in self.sources:
            (folder / source.name).write_bytes(source.read_bytes())
        top = folder / f"{TOP}.sv"
        top.write_text(self._top(self.hash), encoding="utf-8")
        return [*(folder / file.name for file in self.sources if file.suffix == ".sv"), top]

    def _top(self, build_hash: str) -> str:
        declared = [f"parameter int {name} = {value}" for name, value in self.parameters.items()]
        passed = {name: name for name in self.parameters} | {"BuildHash": f"64'h{build_hash}"}
        lines = [
            "// Generated from a variant: the shell, and an engine in each slot.",
            f"module {TOP} #({', '.join(declared)}) (",
            '    `include "shell_ports.svh"',
            ");",
            '  `include "shell_wires.svh"',
            f"  shell #({_connect(passed)}) u_shell (.*);",
        ]
        for slot, (module, parameters) in enumerate(self.engines):
            ports = {"clk_i": "clk_i"} | {port: _wire(port) for port in _SHARED}
            for port, bits in _PER_SLOT.items():
                ports[port] = f"{_wire(port)}[{slot * bits}+:{bits}]"
            settings = f" #({_connect(parameters)})" if parameters else ""
            lines.append(f"  {module}{settings} u_slot{slot} ({_connect(ports)});")
        return "\n".join([*lines, "endmodule", ""])


def _wire(port: str) -> str:
    """The shell's end of an engine's port, which points the other way."""
    return f"engine_{port[:-1]}{'o' if port.endswith('_i') else 'i'}"


def _connect(values: Mapping[str, object]) -> str:
    return ", ".join(f".{name}({value})" for name, value in values.items())
