"""The kinds of engine. An engine is what computes: software, or a hardware design."""

from offloadbench.kinds.engines.engine import EngineKind, Role
from offloadbench.kinds.engines.hardware import HARDWARE
from offloadbench.names import Registry
from offloadbench.spec.cell import Cell

ENGINES = Registry[EngineKind]("engine", __name__, ["software", "soft_cpu", "external"])
# From the slowest. An engine is compared to the baselines before it.
BASELINES = sorted(
    (name for name, kind in ENGINES.items() if kind.role is Role.BASELINE),
    key=lambda name: ENGINES[name].rank,
)


def engine_kind(name: str, is_hardware: bool) -> EngineKind:
    """A stored run may name a variant whose file is gone, so the caller says if it is one."""
    prefix, colon, _ = name.partition(":")
    return HARDWARE if is_hardware else ENGINES[prefix + colon]


def engine_of(cell: Cell) -> EngineKind:
    return engine_kind(cell.engine, cell.is_hardware)
