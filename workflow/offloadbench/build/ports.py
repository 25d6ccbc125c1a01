"""Reads a module's ports and parameters, and the widths of expressions, with slang."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from offloadbench.errors import BadInput
from offloadbench.names import unknown
from offloadbench.spec.parameters import Parameters

INPUT, OUTPUT = "input", "output"


@dataclass(frozen=True)
class Port:
    name: str
    # INPUT, OUTPUT, or what else it is.
    direction: str
    bits: int


@dataclass(frozen=True)
class Module:
    name: str
    ports: Mapping[str, Port]
    # Those that are whole numbers, with their values. The rest have None.
    parameters: Mapping[str, int | None]


def literal(value: int | str) -> str:
    return str(value) if isinstance(value, int) else f'"{value}"'


def read_module(name: str, parameters: Parameters, sources: Sequence[Path]) -> Module:
    """The sources lie where an edit gives them another path, so the answer can be cached."""
    return _read(name, tuple(parameters.items()), tuple(sources))


@cache
def _read(name: str, settings: tuple[tuple[str, int | str], ...], files: tuple[Path]) -> Module:
    # Imported here, since only a core of the user's needs it.
    from pyslang import Bag, SourceManager, ast, syntax

    manager, options = SourceManager(), ast.CompilationOptions()
    for folder in {file.parent for file in files}:
        manager.addUserDirectories(str(folder))
    options.topModules = {name}
    options.paramOverrides = [f"{each}={literal(value)}" for each, value in settings]
    options.flags = ast.CompilationFlags.AllowUseBeforeDeclare
    compilation = ast.Compilation(Bag([options]))
    modules = [str(file) for file in files if file.suffix == ".sv"]
    compilation.addSyntaxTree(syntax.SyntaxTree.fromFiles(modules, manager))
    tops = compilation.getRoot().topInstances
    ports = [_port(each) for top in tops for each in top.body.portList]
    # slang is stricter than the other tools, so its errors count only where they hide a port.
    if not ports or any(port.direction in (INPUT, OUTPUT) and not port.bits for port in ports):
        found = next(_errors(compilation, manager), f"{name} has no ports")
        raise BadInput(f"The ports of {name} cannot be read: {found}. Correct that.")
    declared = {p.name: _number(p) for p in tops[0].body.parameters if not p.isLocalParam}
    for each, _ in settings:
        if each not in declared:
            raise BadInput(f"For {name}, there is an {unknown('parameter', each, declared)}")
    return Module(name, {port.name: port for port in ports}, declared)


def _port(symbol: Any) -> Port:
    if not hasattr(symbol, "direction"):
        return Port(symbol.name, "interface", 0)
    direction = {"In": INPUT, "Out": OUTPUT}.get(symbol.direction.name, "inout")
    is_array = not symbol.type.isIntegral and not symbol.type.isError
    return Port(symbol.name, "unpacked array" if is_array else direction, symbol.type.bitWidth)


def _number(parameter: Any) -> int | None:
    is_whole = hasattr(parameter, "value") and parameter.type.isIntegral
    return parameter.value.convertToInt().value.__int__() if is_whole else None


def _errors(compilation: Any, manager: Any, is_placed: bool = True) -> Iterator[str]:
    from pyslang import DiagnosticEngine

    engine = DiagnosticEngine(manager)
    found = [*compilation.getParseDiagnostics(), *compilation.getSemanticDiagnostics()]
    for each in (each for each in found if each.isError() or "OOB" in str(each.code)):
        file = Path(manager.getFileName(each.location)).name
        place = f" ({file}, line {manager.getLineNumber(each.location)})" * bool(file and is_placed)
        yield engine.formatMessage(each) + place


def bits_of(expression: str, widths: Mapping[str, int]) -> int:
    """Raises ValueError with slang's account of what is wrong."""
    from pyslang import SourceManager, ast, syntax

    declared = "".join(f"logic [{bits - 1}:0] {name};" for name, bits in widths.items())
    text = f"module m; {declared} wire [$bits({expression})-1:0] it = ({expression}); endmodule"
    manager, compilation = SourceManager(), ast.Compilation()
    compilation.addSyntaxTree(syntax.SyntaxTree.fromText(text, manager))
    for error in _errors(compilation, manager, is_placed=False):
        raise ValueError(error)
    wire: Any = compilation.getRoot().topInstances[0].body.find("it")
    return int(wire.type.bitWidth)
