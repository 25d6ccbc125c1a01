"""Gets an engine ready: builds it, deploys it, and notes what its timings depend on."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from offloadbench.build import verilator
from offloadbench.build.agent import ensure_agent, simulation_toolchain
from offloadbench.build.kernel import MODULE
from offloadbench.kinds.engines import engine_of
from offloadbench.kinds.workloads import effective_path
from offloadbench.lab.agent import Agent, sha256_of
from offloadbench.lab.shell import LocalShell
from offloadbench.measure.artefacts import FabricDesign
from offloadbench.measure.instructions import MASKS, limited_to
from offloadbench.spec.cell import AFTER, INTERRUPT, Cell
from offloadbench.spec.target import Fabric
from offloadbench.store.records import Facts


@dataclass(frozen=True)
class Engine:
    agent: Agent
    options: Mapping[str, object]
    artefacts: dict[str, str] = field(default_factory=dict)
    environment: Facts = field(default_factory=dict)
    # The same agent as root, where the samples need that.
    privileged: Agent | None = None

    @property
    def is_simulated(self) -> bool:
        return "model" in self.options


def _options(cell: Cell) -> dict[str, object]:
    return engine_of(cell).agent_options(cell, effective_path(cell))


def software_engine(cell: Cell, agent: Agent) -> Engine:
    if cell.engine in MASKS:
        agent = limited_to(cell.engine, agent)
    return Engine(agent, _options(cell), environment=agent.call("info", {}))


def hardware_engine(cell: Cell, design: FabricDesign, agent: Agent, privileged: Agent) -> Engine:
    """For a machine's own hardware. The agent checks that it holds this design."""
    build_hash, fabric = design.build_hash, design.fabric
    options = _options(cell) | {
        "build_hash": build_hash,
        "completion": cell.completion or INTERRUPT,
        "driver": MODULE,
    }
    if (software := AFTER.get(cell.path or "")) in MASKS:
        agent = limited_to(software, agent)
        privileged = replace(privileged, variables=agent.variables)
    environment = agent.call("info", {}) | _timing(fabric) | {"bus_bits": fabric.bus_bits}
    return Engine(agent, options, {"design": f"{build_hash:016x}"}, environment, privileged)


def _timing(fabric: Fabric) -> Facts:
    clock_hz = round(fabric.clock_mhz * 1e6)
    return {"clock_hz": clock_hz, "memory_latency_cycles": fabric.memory_latency_cycles}


def simulated_engine(cell: Cell, fabric: Fabric) -> Engine:
    """`fabric` has the clock and bus that the variant runs with."""
    binary, settings = ensure_agent(simulation_toolchain(cell.algorithm)), _timing(fabric)
    variant = cell.design
    options = _options(cell) | {
        "model": verilator.ensure_model(variant, fabric.bus_bits, fabric.port),
        "build_hash": verilator.design_hash(variant, fabric.bus_bits, fabric.port),
    }
    artefacts = {
        "agent": sha256_of(binary),
        "design": verilator.simulation_hash(variant, fabric.bus_bits, fabric.port),
    }
    environment = settings | {"bus_bits": fabric.bus_bits}
    return Engine(Agent(LocalShell(), str(binary)), options | settings, artefacts, environment)
