"""Builds a variant's RTL into the shared library that drivers/sim loads."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from offloadbench import paths
from offloadbench.build.cache import ensure_built, require, run_tool, source_hash
from offloadbench.build.design import TOP, Design
from offloadbench.build.sources import code_hash
from offloadbench.spec.cell import HP
from offloadbench.spec.variant import load_variant

SIM = paths.DRIVERS / "sim"
LIBRARY = "model.so"

_CONSOLE = (SIM / "console.cpp", SIM / "console.h")
_BRIDGE = (SIM / "model.cpp", SIM / "model.h", *_CONSOLE)
# Registers start with arbitrary values, so that a missing reset shows.
_VERILATOR_FLAGS: tuple[str, ...] = (
    "--cc",
    "-O3",
    "--x-assign",
    "fast",
    "--x-initial",
    "unique",
    "--assert",
)
# So that an error is not lost among warnings.
_VERILATOR_FLAGS += ("-Wno-fatal", "-Wno-lint", "-Wno-style")
_COMPILER_FLAGS = ("-std=c++17", "-fPIC", "-fvisibility=hidden", "-w")
_RUNTIME = ("verilated.cpp", "verilated_threads.cpp")
# For console.cpp.
_LINKER_FLAGS = ("-pthread", "-Wl,--wrap=fopen,--wrap=system")


@dataclass(frozen=True)
class Style:
    """What a model is built for."""

    compiler: tuple[str, ...]
    verilator: tuple[str, ...] = ()
    runtime: tuple[str, ...] = ()


FAST = Style(("-O2",))
# After each edit of a core, and for few cycles. The instances of a module then share its code.
QUICKLY_BUILT = Style(("-O1",), ("-fno-inline", "-fno-gate"))
WAVEFORM = Style(
    ("-O0", "-DWAVEFORM"), ("--trace", *QUICKLY_BUILT.verilator), ("verilated_vcd_c.cpp",)
)


def _design(variant: str, bus_bits: int, port: str = HP) -> Design:
    return Design.of(load_variant(variant), bus_bits, port)


def design_hash(variant: str, bus_bits: int, port: str = HP) -> int:
    """What accel_build_hash() returns."""
    return int(_design(variant, bus_bits, port).hash, 16)


def simulation_hash(variant: str, bus_bits: int, port: str = HP) -> str:
    """Covers the RTL, its parameters and the simulated memory, but not their comments."""
    sources = [file for file in SIM.iterdir() if file.suffix in (".c", ".cpp", ".h")]
    return code_hash(sources, _design(variant, bus_bits, port).hash)


def model_name(variant: str, bus_bits: int, port: str = HP) -> str:
    """The name of the model's folder in the cache."""
    return _name(_design(variant, bus_bits, port))


def ensure_model(variant: str, bus_bits: int, port: str = HP) -> Path:
    """The path of the model, which is built unless the cache has it."""
    return ensure_design_model(_design(variant, bus_bits, port))


def ensure_design_model(design: Design, style: Style = FAST) -> Path:
    def build(folder: Path) -> None:
        verilate(design.write, TOP, SIM / "model.cpp", folder / LIBRARY, "-shared", style=style)

    name = _name(design) + ("" if style is FAST else f"-{code_hash([], style)}")
    return ensure_built(name, build, "the simulation") / LIBRARY


def _name(design: Design) -> str:
    return f"model-{code_hash(_BRIDGE, design.hash, _VERILATOR_FLAGS, _COMPILER_FLAGS)}"


def verilate(
    write: Callable[[Path], list[Path]],
    top: str,
    bench: Path,
    output: Path,
    *linking: str,
    style: Style = FAST,
) -> None:
    """Links `bench` to the modules that `write` puts in a folder."""
    verilator = require("verilator", "verilator")
    include = Path(run_tool([verilator, "--getenv", "VERILATOR_ROOT"]).strip()) / "include"
    compiler = [require("c++", "g++"), *_COMPILER_FLAGS, f"-I{include}", f"-I{include}/vltstd"]
    runtime = _ensure_runtime(compiler, include, [*_RUNTIME, *style.runtime])

    with TemporaryDirectory(dir=output.parent) as scratch:
        work = Path(scratch)
        # By name alone, which is how its messages then give them.
        sources = [file.name for file in write(work)]
        flags = [*_VERILATOR_FLAGS, *style.verilator, "--Mdir", ".", "--top-module", top]
        run_tool([verilator, *flags, *sources], work)
        # Two files, since reading Verilator's headers takes longer than most of what it writes.
        generated = sorted(work.glob("*.cpp"))
        run_once = [file for file in generated if file.stem.endswith(("__Slow", "__Syms"))]
        each_cycle = [file for file in generated if file not in run_once]
        _compile([*compiler, "-O0"], run_once, work / "once.o")
        _compile([*compiler, *style.compiler], [*each_cycle, bench], work / "cycle.o")
        objects = [work / "once.o", work / "cycle.o", runtime]
        run_tool([*compiler, *linking, *_LINKER_FLAGS, *objects, "-o", output])


def _ensure_runtime(compiler: list[str], include: Path, names: list[str]) -> Path:
    """Verilator's own library, which all models share."""
    sources = [_CONSOLE[0], *(include / name for name in names)]
    version = run_tool([compiler[0], "--version"])
    key = source_hash([*sources, _CONSOLE[1], *include.glob("*.h")], compiler, version)

    def build(folder: Path) -> None:
        _compile([*compiler, "-O0"], sources, folder / "runtime.o")

    return ensure_built(f"verilator-runtime-{key}", build) / "runtime.o"


def _compile(compiler: list[str], sources: list[Path], output: Path) -> None:
    joined = output.with_suffix(".cc")
    joined.write_text("".join(f'#include "{file}"\n' for file in sources), encoding="utf-8")
    run_tool([*compiler, f"-I{output.parent}", "-c", joined, "-o", output])
