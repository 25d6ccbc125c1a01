"""Looks into a cell whose output was wrong, or whose hardware hung, and keeps what shows it."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from offloadbench.errors import OffloadbenchError
from offloadbench.kinds.algorithms.messages import Fault, Probe, Wrong
from offloadbench.kinds.workloads.job import WRONG_OUTPUT
from offloadbench.measure.checking.bench import Bench
from offloadbench.measure.checking.case import Case, keep, repeating_command
from offloadbench.measure.engines import Engine
from offloadbench.spec.cell import AFTER, Cell

# The agent's words, as it decrypts.
_WRONG_TAG = "the tag is wrong"


def is_about_the_output(error: OffloadbenchError, fault: Fault) -> bool:
    return fault.what is Wrong.HANG or str(error).startswith((WRONG_OUTPUT, _WRONG_TAG))


def diagnosed(
    error: OffloadbenchError,
    probes: Sequence[Probe],
    fault_in: Callable[[Sequence[Probe]], Fault | None],
    place: tuple[Cell, Engine, Path],
) -> OffloadbenchError:
    """A sample has only hashes, so its messages are put to the engine again, one by one."""
    fault = fault_in(probes)
    if fault and fault.what is not Wrong.ERROR:
        return explained(fault, probes, *place)
    outcome = "ended in an error" if fault else "came out right"
    return OffloadbenchError(
        f"{str(error).rstrip('.')}. Put to it again one by one, its first messages {outcome}."
    )


def explained(
    fault: Fault, probes: Sequence[Probe], cell: Cell, engine: Engine, folder: Path
) -> OffloadbenchError:
    case = Case(messages=tuple(probes if fault.place is None else probes[: fault.place + 1]))
    is_variant = cell.is_hardware and cell.path not in AFTER
    if is_variant:
        fabric = {name: engine.environment[name] for name in ("bus_bits", "memory_latency_cycles")}
        case = case.but(**fabric)
    if is_variant and fault.what is Wrong.HANG and engine.is_simulated:
        with suppress(OffloadbenchError):
            fault = Bench(cell.design, case.bus_bits).fault_in(case) or fault
    keep(case, fault, folder)
    sentences = [fault.sentence]
    if fault.answer:
        sentences = [f"{WRONG_OUTPUT}: in {case.messages[-1]}, {fault.sentence}"]
    elif fault.what is Wrong.HANG:
        sentences = [f"The hardware stopped making progress; {fault.sentence}"]
    sentences.append(f"The key, IV, input and outputs are in {folder}.")
    if is_variant:
        sentences.append(f"For a waveform: {repeating_command(cell.design, folder)}")
    return OffloadbenchError(" ".join(sentences))
