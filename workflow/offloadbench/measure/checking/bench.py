"""Runs cases on a variant, in a simulation that can pause its streams and tell why it hangs."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from offloadbench.build import verilator
from offloadbench.build.agent import ensure_agent, simulation_toolchain
from offloadbench.build.design import Design
from offloadbench.errors import OffloadbenchError
from offloadbench.kinds.algorithms.messages import Answer, Fault, Wrong
from offloadbench.kinds.engines.hardware import driver_options
from offloadbench.lab.agent import Agent
from offloadbench.lab.shell import LocalShell
from offloadbench.measure.checking.case import Case
from offloadbench.measure.probing import answers_to, fault_from, first_fault
from offloadbench.measure.simulation_log import simulation_log
from offloadbench.spec.cell import DIRECT
from offloadbench.spec.variant import load_variant

# So that a nanosecond is a cycle.
_CLOCK_HZ = 10**9


class Bench:
    def __init__(self, design: str, bus_bits: int, waveform: Path | None = None) -> None:
        self.variant = load_variant(design)
        built = Design.of(self.variant, bus_bits, for_checks=True)
        style = verilator.WAVEFORM if waveform else verilator.QUICKLY_BUILT
        self._options = driver_options(
            self.variant, next(iter(self.variant.algorithms)), DIRECT
        ) | {
            "model": verilator.ensure_design_model(built, style),
            "build_hash": int(built.hash, 16),
            "clock_hz": _CLOCK_HZ,
        }
        binary = ensure_agent(simulation_toolchain(*self.variant.algorithms))
        variables = {"OFFLOADBENCH_WAVEFORM": str(waveform)} if waveform else {}
        self._agent = Agent(LocalShell(), str(binary), variables)
        # Of the last case.
        self.log = ""
        self.answers: dict[int, Answer] = {}

    def fault_in(self, case: Case, powers_up_as_zero: bool = False) -> Fault | None:
        self.log, self.answers = "", {}
        # So that an error in the user's reference is not taken for the core's.
        for probe in case.messages:
            _ = probe.result
        with TemporaryDirectory(prefix="offloadbench-") as folder:
            waiting = Path(folder, "waiting")
            arguments = [f"+pause_percent={case.pause_percent}", f"+pause_seed={case.pause_seed}"]
            arguments += [f"+waiting={waiting}", *["+verilator+rand+reset+0"] * powers_up_as_zero]
            try:
                self._answer(case, folder, {"OFFLOADBENCH_PLUSARGS": "\n".join(arguments)})
            except OffloadbenchError as error:
                fault = fault_from(error)
                with suppress(FileNotFoundError):
                    if fault.what is Wrong.HANG:
                        cause = waiting.read_text(encoding="utf-8").splitlines()[-1]
                        return replace(fault, sentence=f"it hangs: {cause}.")
                return fault
        return first_fault(case.messages, self.answers)

    def _answer(self, case: Case, folder: str, variables: dict[str, str]) -> None:
        options = self._options | {"memory_latency_cycles": case.memory_latency_cycles}
        with simulation_log(lambda text: setattr(self, "log", text)) as logging:
            agent = self._agent.with_variables(variables | logging)
            self.answers = answers_to(case.messages, agent, options, agent.shell, folder)
