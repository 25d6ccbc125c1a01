"""A case: messages for a design that has just been powered up. It is kept as files."""

import shlex
from pathlib import Path
from typing import Annotated

from pydantic import Field, ValidationError

from offloadbench import paths
from offloadbench.errors import BadInput
from offloadbench.kinds.algorithms.messages import MAX_KEPT_BYTES, Fault, Hexadecimal, Probe
from offloadbench.store.run import write_atomically

FILE = "case.json"
# Its text is hexadecimal.
_MAX_FILE_BYTES = 3 * MAX_KEPT_BYTES


class Case(Hexadecimal):
    messages: Annotated[tuple[Probe, ...], Field(min_length=1)]
    # How often the core's streams are shut, and in which pattern.
    pause_percent: int = Field(0, ge=0, le=95)
    pause_seed: int = Field(0, ge=0, lt=2**31)
    # One beat a cycle, so that the bus hides nothing of the core.
    bus_bits: int = 128
    memory_latency_cycles: int = Field(30, ge=0, le=10_000)

    def __str__(self) -> str:
        *before, last = self.messages
        shown = (
            [*map(str, before), str(last)] if len(before) < 3 else [f"{len(before) + 1} messages"]
        )
        paused = f", with the streams paused {self.pause_percent}% of the time"
        return "; then ".join(shown) + paused * bool(self.pause_percent)


def read_case(file: Path) -> Case:
    file = file / FILE if file.is_dir() else file
    if file.stat().st_size > _MAX_FILE_BYTES:
        raise BadInput(f"{file}: the file is over the limit of 48 MiB. Name a {FILE}.")
    try:
        return Case.model_validate_json(file.read_text(encoding="utf-8-sig", errors="replace"))
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"])) or "this is no case"
        raise BadInput(f"{file}: {where}: {first['msg']}. Name a {FILE} that was kept.") from None


def keep(case: Case, fault: Fault, folder: Path) -> None:
    """The case, and as plain bytes the message that went wrong."""
    write_atomically(folder / FILE, case.model_dump_json(indent=1, exclude_defaults=True) + "\n")
    probe = case.messages[-1 if fault.place is None else fault.place]
    sealed, answer = probe.decrypts, fault.answer
    files = {
        **{"key": probe.key, "iv": probe.iv, "associated": probe.associated},
        "input": probe.input + probe.result * sealed,
        "expected": probe.output + probe.result * (not sealed),
        "actual": answer.output + answer.result * (not sealed) if answer else None,
    }
    for name, content in files.items():
        (folder / f"{name}.bin").unlink(missing_ok=True)
        if content or (content is not None and name not in ("key", "iv", "associated")):
            (folder / f"{name}.bin").write_bytes(content)


def repeating_command(design: str, folder: Path) -> str:
    lab = [] if paths.lab() == Path.cwd().resolve() else ["--lab", str(paths.lab() / "lab.yaml")]
    files = ["--case", str(folder / FILE), "--waveform", str(folder / "waveform.vcd")]
    return shlex.join(["offloadbench", "check", design, *lab, *files])
