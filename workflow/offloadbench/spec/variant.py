"""A hardware variant: one design with its parameters, from hdl/variants/NAME.yaml."""

from functools import cache

from pydantic import PositiveFloat

from offloadbench import paths
from offloadbench.spec.document import Model, read_document


class Variant(Model):
    description: str
    # The fastest clock that the design's timing estimate supports. A slower board wins.
    clock_mhz: PositiveFloat
    # The width of the DMA port, where the design does not take the board's.
    bus_bits: int | None = None
    parameters: dict[str, int] = {}
    # algorithm -> op -> cycles a block, all instances together. It sets the core's ceiling.
    algorithms: dict[str, dict[str, PositiveFloat]]


def variant_names() -> list[str]:
    return sorted(file.stem for file in paths.VARIANTS.glob("*.yaml"))


@cache
def load_variant(name: str) -> Variant:
    return read_document(paths.VARIANTS / f"{name}.yaml", Variant)
