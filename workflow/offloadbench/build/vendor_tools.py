"""Finds and runs Vivado and Quartus."""

import os
import re
import shutil
import subprocess
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from offloadbench.build.vendor_reports import Reading, read_quartus, read_vivado
from offloadbench.errors import MissingTool, OffloadbenchError

# From an install's root or its bin. Quartus keeps Platform Designer apart from the rest.
_PLACES = (
    *(".", "bin", "Vivado/bin", "quartus/bin"),
    *("sopc_builder/bin", "quartus/sopc_builder/bin", "../sopc_builder/bin"),
)
_ERROR = re.compile(r"^[\d.:\s]*error\b", re.I)
_QUOTED_LINES = 12


@dataclass(frozen=True)
class Vendor:
    name: str
    # Run in order, in the folder that holds the sources. `{part}` is filled in.
    commands: tuple[str, ...]
    bitstream: str
    reports: tuple[str, ...]
    read: Callable[[Path], Reading]

    def find(self, tools: Sequence[Path]) -> dict[str, Path]:
        """Each program by its name, from `tools`, beside the others, or on the PATH."""
        found: dict[str, Path] = {}
        for program in dict.fromkeys(command.split()[0] for command in self.commands):
            folders = [*(file.resolve().parent for file in found.values()), *tools]
            places = [f"{folder}/{place}/{program}" for folder in folders for place in _PLACES]
            file = next(filter(None, map(shutil.which, [*places, program])), None)
            if file is None:
                raise MissingTool(
                    f"{self.name} is needed to build the bitstream, and its {program} is neither "
                    "in `tools` nor on the PATH. Add its folder to `tools` in lab.yaml, "
                    "or name ready-made files as `bitstreams` there."
                )
            found[program] = Path(file).absolute()
        return found

    def run(self, programs: dict[str, Path], part: str, work: Path, log: Path) -> None:
        log.touch()
        for command in self.commands:
            program, *arguments = (word.format(part=part) for word in command.split())
            start = log.stat().st_size
            if status := _call(programs[program], arguments, work, log):
                raise _failure(f"{program} failed with status {status}", log, start)
        for name in (self.bitstream, *self.reports):
            if not (work / name).is_file():
                raise _failure(f"{self.name} wrote no {name}", log, 0)


VIVADO = Vendor(
    "Vivado",
    ("vivado -mode batch -nojournal -nolog -notrace -source build.tcl",),
    "design.bit",
    ("utilization.rpt", "timing.rpt"),
    read_vivado,
)
QUARTUS = Vendor(
    "Quartus",
    (
        "quartus_sh -t project.tcl",
        "qsys-script --script=system.tcl",
        "qsys-generate system.qsys --synthesis=VERILOG --output-directory=system --part={part}",
        "quartus_map design",
        # Generated with the system. It needs the netlist, to find the memory's pins.
        "quartus_sta -t system/synthesis/submodules/hps_sdram_p0_pin_assignments.tcl design",
        "quartus_sh --flow compile design",
        "quartus_cpf -c --option=bitstream_compression=on design.sof design.rbf",
    ),
    "design.rbf",
    ("design.fit.summary", "design.sta.summary", "design.fit.rpt", "design.sta.rpt"),
    read_quartus,
)


def _call(program: Path, arguments: Sequence[str], work: Path, log: Path) -> int:
    with log.open("ab") as output:
        try:
            return subprocess.call(
                [program, *arguments],
                cwd=work,
                # The tools misread numbers in a locale that has a decimal comma.
                env=os.environ | {"LC_NUMERIC": "C"},
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )
        except OSError as error:
            raise OffloadbenchError(
                f"{program} cannot be run: {error.strerror}. "
                "Repair the install, or name another in `tools` in lab.yaml."
            ) from None


def _failure(what: str, log: Path, start: int) -> OffloadbenchError:
    """Quote the first errors, which cause the rest, or else the end."""
    lines = log.read_bytes()[start:].decode(errors="replace").splitlines()
    errors = [line for line in lines if _ERROR.match(line)]
    quoted = errors[:_QUOTED_LINES] or lines[-_QUOTED_LINES:]
    remedy = f"Fix that and run again. The whole log is {log}."
    return OffloadbenchError("\n".join([f"{what}:", *quoted, remedy]))
