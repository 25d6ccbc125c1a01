"""A hardware variant: one design with its parameters, from hdl/variants/NAME.yaml."""

from functools import cache
from typing import Annotated

from pydantic import Field, PositiveFloat

from offloadbench import paths
from offloadbench.spec.document import Model, read_document

BUS_WIDTHS = (32, 64, 128, 256)
SHELL_DEFAULTS = {"Dma": 1, "AddressBits": 32}


class Variant(Model):
    description: str
    # The fastest clock that the design's timing estimate supports. A slower board wins.
    clock_mhz: PositiveFloat
    # The width of the DMA port, where the design does not take the board's.
    bus_bits: int | None = None
    # The shell's parameters.
    parameters: dict[str, int] = {}
    # module -> its parameters, for slots 1 and up. Slot 0 always holds the loopback.
    engines: Annotated[dict[str, dict[str, int]], Field(max_length=7)] = {}
    # algorithm -> op -> cycles a block, all instances together. It sets the core's ceiling.
    algorithms: dict[str, dict[str, PositiveFloat]]


def variant_names() -> list[str]:
    return sorted(file.stem for file in paths.VARIANTS.glob("*.yaml"))


@cache
def load_variant(name: str) -> Variant:
    return read_document(paths.VARIANTS / f"{name}.yaml", Variant)
