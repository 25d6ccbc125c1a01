"""A study's cells as the manifest lists them: what each rests on, and why it cannot run."""

from functools import cache
from pathlib import Path

from offloadbench.build import verilator
from offloadbench.build.agent import agent_name, simulation_toolchain
from offloadbench.build.cache import cached_folder, require
from offloadbench.cli.request import Request
from offloadbench.errors import MissingTool
from offloadbench.lab.probe import Probe
from offloadbench.spec.cell import Cell, short_hash
from offloadbench.spec.matrix import obstacle, passthrough_of
from offloadbench.spec.simulation import hardware_ceilings, simulations_for
from offloadbench.spec.target import Fabric, shipped_boards
from offloadbench.store.records import Entry
from offloadbench.workloads.sites import toolchain_for


def boards_of(request: Request) -> dict[str, Fabric]:
    machines = request.machines.values()
    own = {each.target_name: each.target.fabric for each in machines if each.target.fabric}
    return shipped_boards() | own


@cache
def _simulation_inputs(variant: str, bus_bits: int) -> tuple[str, str]:
    if not cached_folder(verilator.model_name(variant, bus_bits)).is_dir():
        require("verilator", "verilator")
        require("c++", "g++")
    return agent_name(simulation_toolchain()), verilator.simulation_hash(variant, bus_bits)


class Entries:
    def __init__(self, request: Request) -> None:
        self._request = request
        self._boards = boards_of(request)
        self._missing: dict[object, str | None] = {}
        self.by_cell: dict[Cell, Entry] = {}
        for cell in request.cells:
            self._add(cell).asked = True

    def fabric(self, cell: Cell) -> Fabric:
        assert cell.board
        return self._boards[cell.board].running(cell.engine)

    def sampled(self) -> list[Entry]:
        """Those with samples of their own."""
        entries = self.by_cell.values()
        return [entry for entry in entries if not entry.skipped and not entry.simulations]

    def stamp(self, probes: dict[str, Probe]) -> None:
        """Note what each cell's samples would be made from today."""
        for entry in self.sampled():
            cell = entry.cell
            found = probes.get(cell.machine or "")
            place = found and found.folders[cell.folder or "home"].path
            machine = found and (found.environment, found.libraries, cell.folder and place)
            data = cell.input and Path(cell.input).stat().st_mtime
            entry.inputs = short_hash(self._sources(cell), machine, data)

    def _sources(self, cell: Cell) -> object:
        if cell.is_hardware:
            fabric = self.fabric(cell)
            timing = (fabric.clock_mhz, fabric.memory_latency_cycles)
            return _simulation_inputs(cell.engine, fabric.bus_bits), timing
        assert cell.machine
        return agent_name(toolchain_for(cell, self._request.machines[cell.machine]))

    def _missing_tool(self, cell: Cell) -> str | None:
        key = (cell.machine, cell.engine, cell.compiler, cell.board)
        if key not in self._missing:
            try:
                self._sources(cell)
                self._missing[key] = None
            except MissingTool as error:
                self._missing[key] = str(error)
        return self._missing[key]

    def _add(self, cell: Cell) -> Entry:
        if cell in self.by_cell:
            return self.by_cell[cell]
        skipped = obstacle(cell) or self._missing_tool(cell)
        entry = self.by_cell[cell] = Entry(id=cell.id, cell=cell, asked=False, skipped=skipped)
        # A cell without a machine is a simulation, which rests on nothing.
        if skipped or cell.machine is None:
            return entry
        if cell.is_hardware:
            entry.simulations = [self._add(each).id for each in simulations_for(cell)]
            entry.ceilings = hardware_ceilings(cell, self.fabric(cell))
        # Passthrough gives a simulation its I/O, and a cold file its ceiling.
        if (
            cell.workload == "file"
            and cell.algorithm
            and (cell.is_hardware or cell.cache == "cold")
        ):
            entry.passthrough = self._add(passthrough_of(cell)).id
        return entry
