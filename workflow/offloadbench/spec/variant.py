"""A hardware variant: one design with its parameters, from variants/NAME.yaml."""

from functools import cache
from pathlib import Path
from typing import Annotated

from pydantic import Field

from offloadbench import paths
from offloadbench.kinds.algorithms import ALGORITHMS
from offloadbench.spec.catalogue import named_files
from offloadbench.spec.cell import EXTERNAL_KINDS, SOFT_CPU, SOFTWARE
from offloadbench.spec.document import Model, read_document
from offloadbench.spec.fields import Cycles, Identifier, Positive

BUS_WIDTHS = (32, 64, 128, 256)
_WIDEST_RING_BUS = 128
# A variant's file cannot take the name of these engines.
_RESERVED = (*SOFTWARE, *SOFT_CPU, *EXTERNAL_KINDS)
SHELL_DEFAULTS = {"Dma": 1, "AddressBits": 32}


class Variant(Model):
    description: str
    # The fastest clock that the design's timing estimate supports. A slower board wins.
    clock_mhz: Positive
    # The width of the DMA port, where the design does not take the board's.
    bus_bits: int | None = None
    # The shell's parameters.
    parameters: dict[Identifier, int] = {}
    # module -> its parameters, for slots 1 and up. Slot 0 always holds the loopback.
    engines: Annotated[dict[Identifier, dict[Identifier, int]], Field(max_length=7)] = {}
    # algorithm -> op -> cycles a block, all instances together. It sets the core's ceiling.
    algorithms: Cycles

    @property
    def has_dma(self) -> bool:
        return bool((SHELL_DEFAULTS | self.parameters)["Dma"])

    def key_slots(self, algorithm: str, board_bus_bits: int = 0) -> int:
        """The keys that its engine holds for packets from the rings. Zero if it takes none."""
        fits = (self.bus_bits or board_bus_bits) <= _WIDEST_RING_BUS
        if not (fits and self.has_dma and self.parameters.get("Rings")):
            return 0
        return self.engines.get(ALGORITHMS[algorithm].ring_engine or "", {}).get("KeySlots", 0)

    @property
    def only_writes(self) -> bool:
        """Whether it makes a keystream, which the CPU combines with the input."""
        return any(each.get("KeystreamOnly") for each in self.engines.values())


def variant_names() -> list[str]:
    return [name for name in named_files(paths.VARIANTS) if name not in _RESERVED]


def is_shipped(name: str) -> bool:
    return (paths.VARIANTS / f"{name}.yaml").is_file()


def shipped_variants() -> list[Variant]:
    return [read_document(file, Variant) for file in sorted(paths.VARIANTS.glob("*.yaml"))]


def load_variant(name: str) -> Variant:
    return _load(name, paths.lab())


@cache
def _load(name: str, lab: Path) -> Variant:
    return read_document(named_files(paths.VARIANTS)[name], Variant)
