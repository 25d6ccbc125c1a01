"""Makes the SystemVerilog, C and docs of the register map from hdl/registers/*.yaml.

After editing the map, run `python -m offloadbench.build.registers`.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, PositiveInt, model_validator

from offloadbench import paths
from offloadbench.documents.document import Model, read_document

MAPS = paths.HDL / "registers"
WINDOW_BYTES = 4096
COMMAND_BITS = 16
FEATURE_BITS = 24


class BitField(Model):
    bit: Annotated[int, Field(ge=0)]
    bits: PositiveInt = 1
    values: dict[str, int] = {}
    doc: str


class Register(Model):
    offset: Annotated[int, Field(ge=0, multiple_of=4)]
    words: PositiveInt = 1
    access: Literal["read", "write", "read-write"]
    fields: dict[str, BitField] = {}
    doc: str


class Window(Model):
    """The registers of the shell, or of one kind of engine."""

    doc: str
    id: Annotated[int, Field(ge=1, le=255)] | None = None
    constants: dict[str, int] = {}
    command: dict[str, BitField] = {}
    features: dict[str, BitField] = {}
    registers: dict[str, Register] = {}

    def fields(self) -> Iterator[tuple[str, BitField]]:
        groups = {"COMMAND": self.command, "FEATURE": self.features}
        groups |= {name: register.fields for name, register in self.registers.items()}
        for group, fields in groups.items():
            for name, field in fields.items():
                yield f"{group}_{name}", field

    @model_validator(mode="after")
    def _fits(self) -> Self:
        spans = {name: (each.offset, 4 * each.words) for name, each in self.registers.items()}
        _check_spans(spans, WINDOW_BYTES)
        groups = [(self.command, COMMAND_BITS), (self.features, FEATURE_BITS)]
        for fields, room in groups + [(each.fields, 32) for each in self.registers.values()]:
            _check_spans({name: (each.bit, each.bits) for name, each in fields.items()}, room)
        return self


def _check_spans(spans: dict[str, tuple[int, int]], room: int) -> None:
    end = 0
    for name, (start, length) in sorted(spans.items(), key=lambda span: span[1]):
        if start < end or start + length > room:
            raise ValueError(f"{name} overlaps its neighbour or does not fit")
        end = start + length


def load_windows() -> dict[str, Window]:
    files = sorted(MAPS.glob("*.yaml"), key=lambda file: (file.stem != "shell", file.stem))
    return {file.stem: read_document(file, Window) for file in files}


def _systemverilog(prefix: str, window: Window) -> Iterator[str]:
    def constant(name: str, value: int, bits: int | None = None) -> str:
        camel = "".join(word.capitalize() for word in f"{prefix}_{name}".split("_"))
        if bits is None:
            return f"localparam int {camel} = {value};"
        return f"localparam logic [{bits - 1}:0] {camel} = {bits}'h{value:x};"

    yield f"// Generated from {prefix}.yaml. Registers are word addresses, fields are bit numbers."
    yield "// verilator lint_off UNUSEDPARAM"
    if window.id is not None:
        yield constant("ID", window.id, 8)
    for name, value in window.constants.items():
        yield constant(name, value)
    for name, register in window.registers.items():
        yield constant(name, register.offset // 4, 10)
        if register.words > 1:
            yield constant(f"{name}_WORDS", register.words)
    for name, field in window.fields():
        yield constant(name, field.bit)
        if field.bits > 1:
            yield constant(f"{name}_BITS", field.bits)
        for choice, value in field.values.items():
            yield constant(f"{name}_{choice}", value, field.bits)
    yield "// verilator lint_on UNUSEDPARAM"


def _c(prefix: str, window: Window) -> Iterator[str]:
    def constant(name: str, value: int, form: str = "#x") -> str:
        return f"#define {prefix.upper()}_{name} {value:{form}}u"

    guard = f"ACCEL_{prefix.upper()}_REGISTERS_H"
    yield f"/* Generated from {prefix}.yaml. Registers are byte offsets, fields are masks. */"
    yield from (f"#ifndef {guard}", f"#define {guard}", "")
    if window.id is not None:
        yield constant("ID", window.id, "d")
    for name, value in window.constants.items():
        yield constant(name, value)
    for name, register in window.registers.items():
        yield constant(name, register.offset)
        if register.words > 1:
            yield constant(f"{name}_WORDS", register.words, "d")
    for name, field in window.fields():
        yield constant(name, (2**field.bits - 1) << field.bit)
        if field.bits > 1:
            yield constant(f"{name}_SHIFT", field.bit, "d")
        for choice, value in field.values.items():
            yield constant(f"{name}_{choice}", value << field.bit)
    yield from ("", "#endif")


def _markdown(prefix: str, window: Window) -> Iterator[str]:
    yield from ("", f"## {prefix}", "")
    yield window.doc if window.id is None else f"Engine {window.id}. {window.doc}"
    if window.constants:
        yield from ("", "| Constant | Value |", "|---|---|")
    for name, value in window.constants.items():
        yield f"| `{name}` | {value:#x} |"
    if window.registers:
        yield from ("", "| Offset | Register | Words | Access | Meaning |", "|---" * 5 + "|")
    for name, each in window.registers.items():
        yield f"| {each.offset:#05x} | `{name}` | {each.words} | {each.access} | {each.doc} |"
    if any(window.fields()):
        yield from ("", "| Field | Bits | Meaning |", "|---|---|---|")
    for name, field in window.fields():
        bits = field.bit if field.bits == 1 else f"{field.bit + field.bits - 1}:{field.bit}"
        choices = ", ".join(f"{value} `{choice}`" for choice, value in field.values.items())
        yield f"| `{name}` | {bits} | {f'{field.doc} {choices}'.strip()} |"


def generated_files() -> dict[Path, str]:
    """Every file that is made from the register map, and what it should hold."""
    manual = [
        "# Registers",
        "",
        "Generated from `hdl/registers/*.yaml` by `python -m offloadbench.build.registers`.",
        "Registers are 32 bits wide. The shell's start at 0, and those of the engine in slot *n*",
        "at *n* × 0x1000. [The hardware manual](hardware.md) says how they work together.",
    ]
    files = {paths.ROOT / "docs" / "reference" / "registers.md": manual}
    for prefix, window in load_windows().items():
        files[MAPS / f"{prefix}_registers.svh"] = list(_systemverilog(prefix, window))
        files[paths.DRIVERS / "lib" / f"{prefix}_registers.h"] = list(_c(prefix, window))
        manual += _markdown(prefix, window)
    return {file: "\n".join(lines) + "\n" for file, lines in files.items()}


if __name__ == "__main__":
    for file, text in generated_files().items():
        file.write_text(text, encoding="utf-8")
