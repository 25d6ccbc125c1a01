"""Turns a study into cells."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from offloadbench.errors import BadInput
from offloadbench.kinds.algorithms import ALGORITHMS
from offloadbench.names import unknown
from offloadbench.spec.cell import (
    AFTER,
    DEFAULT_COMPILER,
    FABRICS,
    INTERRUPT,
    KERNEL_PATHS,
    OPENSSL,
    PASSTHROUGH,
    PROVIDER,
    REAL,
    SIMULATED,
    Cell,
)
from offloadbench.spec.handshakes import HANDSHAKES
from offloadbench.spec.lab import Machine
from offloadbench.spec.study import OPTIONAL_AXES, TUNNEL_AXES, WORKLOAD_AXES, Product, Study
from offloadbench.spec.target import DEFAULT_BOARD
from offloadbench.spec.tunnels import LADDER, NONE, PROOF_BYTES, SATURATING, TUNNELS, UNTUNNELLED

MAX_CELLS = 100_000
DEFAULTS: dict[str, Any] = {
    "engine": OPENSSL,
    "op": "encrypt",
    "compiler": DEFAULT_COMPILER,
    "folder": "disk",
    "cache": "warm",
    "mode": "blocking",
    "output": "file",
    "workers": 1,
    "chunk": 256 * 1024,
    "clients": 1,
    "completion": INTERRUPT,
    "link_rate": 0,
    "pacing": SATURATING,
}


def expand(study: Study, machines: dict[str, Machine], file: Path) -> list[Cell]:
    products = [_filled(product, machines, file) for product in study.matrix]
    total = sum(math.prod(map(len, axes.values())) for axes in products)
    if total > MAX_CELLS:
        raise BadInput(
            f"{file}: the matrix has {total:,} cells before exclusions, over the limit of "
            f"{MAX_CELLS:,}. Shorten its lists, or split the study."
        )
    cells: dict[Cell, None] = {}
    for product, axes in zip(study.matrix, products, strict=True):
        exclusions = [
            {axis: set(values) for axis, values in selection.axes().items()}
            for selection in (*study.exclude, *product.exclude)
        ]
        for cell in _points(axes, machines):
            if cell.algorithm in LADDER and not product.algorithm and not _has_rung(cell):
                continue
            if not any(_matches(cell, exclusion) for exclusion in exclusions):
                cells[_for_engine(cell, machines[str(cell.machine)])] = None
    if study.matrix and not total:
        raise BadInput(
            f"{file}: no machine has a `target` that the matrix names. Add one to a lab."
        )
    if study.matrix and not cells:
        raise BadInput(f"{file}: the exclusions leave no cell. Remove or narrow one.")
    return list(cells)


def _filled(product: Product, machines: dict[str, Machine], file: Path) -> dict[str, list[Any]]:
    for name in product.machine:
        if name not in machines:
            raise BadInput(f"{file}: {unknown('machine', name, machines)}")
    axes = {axis: [value] for axis, value in DEFAULTS.items()} | {"machine": list(machines)}
    if "connection-rate" in product.workload:
        axes["algorithm"] = list(HANDSHAKES)
    elif product.tunnel:
        axes["algorithm"] = list(LADDER)
    # A profile is taken beside the timing, never in its place.
    axes |= product.axes() | {"profile": [None, *dict.fromkeys(product.profile)]}
    if product.target:
        axes["machine"] = [m for m in axes["machine"] if machines[m].target_name in product.target]
    return axes


def _points(axes: dict[str, list[Any]], machines: dict[str, Machine]) -> Iterator[Cell]:
    for values in itertools.product(*axes.values()):
        point = dict(zip(axes, values, strict=True))
        known = TUNNEL_AXES if "tunnel" in point else WORKLOAD_AXES
        for axis in OPTIONAL_AXES.difference(known[point["workload"]]):
            point.pop(axis, None)
        if "tunnel" in point:
            if point["tunnel"] == UNTUNNELLED and "size" in point:
                point["algorithm"] = NONE
        elif algorithm := ALGORITHMS.get(point.get("algorithm", "")):
            if len(algorithm.ops) == 1:
                point["op"] = algorithm.ops[0]
            elif point["op"] not in algorithm.ops:
                continue
        if "input" in point:
            point["size"] = Path(point["input"]).stat().st_size
        if point.get("mode") == "overlapped":
            point.setdefault("depth", max(4, 2 * point["workers"]))
        else:
            point.pop("depth", None)
        machine = machines[point["machine"]]
        point.setdefault("board", machine.target_name if machine.target.fabric else DEFAULT_BOARD)
        cell = Cell(**point)
        for fabric in [cell.fabric] if cell.fabric else _fabrics(cell, machine):
            placed = replace(cell, path=cell.route, fabric=fabric)
            # A simulation has no CPU to profile.
            if not (cell.profile and cell.is_hardware) or machine.drives(placed):
                yield placed


def _fabrics(cell: Cell, machine: Machine) -> tuple[str, ...]:
    """A board's variant is both simulated and run, unless the study says which."""
    if not (cell.is_hardware and machine.has_fpga and cell.board == machine.target_name):
        return (SIMULATED,)
    return (REAL,) if cell.route in KERNEL_PATHS or cell.tunnel else FABRICS


def _has_rung(cell: Cell) -> bool:
    return cell.algorithm in TUNNELS[str(cell.tunnel)].protections


def _through_tunnel(cell: Cell, machine: Machine) -> Cell:
    if cell.algorithm == NONE:
        cell = replace(cell, engine=OPENSSL)
    if machine.times(cell):
        return replace(cell, link_rate=cell.link_rate or None)
    size = cell.size and min(cell.size, PROOF_BYTES)
    return replace(cell, size=size, clients=cell.clients and 1, link_rate=None, pacing=None)


def _matches(cell: Cell, selection: dict[str, set[Any]]) -> bool:
    return all(getattr(cell, axis) in values for axis, values in selection.items())


def _for_engine(cell: Cell, machine: Machine) -> Cell:
    """Drop the axes that make no difference to the cell's engine, and the newer axes' defaults."""
    if cell.tunnel:
        cell = _through_tunnel(cell, machine)
    fabric = REAL if cell.is_hardware and cell.is_real else None
    applies = cell.is_hardware or (cell.is_kernel and cell.path in KERNEL_PATHS)
    path = cell.path if applies and cell.path != cell.default_path else None
    completion = cell.completion if machine.drives(cell) and cell.completion != INTERRUPT else None
    output = cell.output if cell.output != DEFAULTS["output"] else None
    cell = replace(cell, path=path, completion=completion, fabric=fabric, output=output)
    if cell.is_hardware:
        return replace(cell, compiler=None)
    if cell.is_soft_cpu:
        return replace(cell, compiler=None, board=None)
    is_copy = cell.engine == PASSTHROUGH and not cell.tunnel
    return passthrough_of(cell) if is_copy else replace(cell, board=None)


def _in_software(cell: Cell, engine: str) -> Cell:
    compiler = cell.compiler or DEFAULT_COMPILER
    return replace(cell.comparison, engine=engine, compiler=compiler)


def passthrough_of(cell: Cell) -> Cell:
    """The same bytes moved in the same way, with no crypto."""
    op = "read" if cell.workload == "file" and cell.op == "digest" else "copy"
    return replace(_in_software(cell, PASSTHROUGH), algorithm=None, op=op)


def software_before(cell: Cell) -> Cell:
    """What computes on an `after-` path, by itself."""
    return _in_software(cell, AFTER[cell.route])


def host_share_of(cell: Cell) -> Cell:
    """The same handshakes one at a time, with the server's exponentiations timed apart."""
    return replace(_in_software(cell, OPENSSL), path=PROVIDER, clients=1)


def product_of(cell: Cell) -> dict[str, Any]:
    """The entry of a matrix that gives this cell alone."""
    axes = asdict(cell)
    if cell.is_hardware:
        axes["fabric"] = cell.fabric or SIMULATED
    if cell.input:
        axes["size"] = None
    if cell.engine == PASSTHROUGH:
        axes["op"] = "digest" if cell.op == "read" else None
    return {axis: value for axis, value in axes.items() if value is not None}
