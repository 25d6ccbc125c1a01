"""A board's CPU, and the costs by which a forecast prices what was counted."""

from functools import cache
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from offloadbench import paths
from offloadbench.documents.document import KeyProblem, Model, read_document
from offloadbench.documents.fields import Name, Positive
from offloadbench.names import fold, unknown


class Cpu(Model):
    # Any name will do for a machine that is measured. Only a forecast needs one that we know.
    core: Name
    clock_mhz: Annotated[Positive, Field(ge=10, le=10_000)]
    count: Annotated[int, Field(ge=1, le=256)] = 1


class Cost(Model):
    """In the unit of the core's cost of the same name."""

    # Or a new value would keep the old one's source.
    merges = False

    value: Positive
    low: Positive
    high: Positive
    # Without one, it is a guess.
    source: str = ""

    @model_validator(mode="before")
    @classmethod
    def _exact_unless_it_has_ends(cls, given: Any) -> Any:
        if isinstance(given, Cost):
            return given
        given = given if isinstance(given, dict) else {"value": given}
        named = {fold(key): value for key, value in given.items()}
        return {end: named.get("value") for end in ("low", "high") if end not in named} | given

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if not self.low <= self.value <= self.high:
            raise KeyProblem("value", "the value must lie between `low` and `high`. Correct one.")
        return self


class CoreCost(Cost):
    what: str
    unit: Literal["cycles/B", "cycles/instruction", "ns/B", "ns", "MB/s"]
    # The counts that it prices, if not those of its own name.
    prices: list[str] = []
    # For cycles/B, the counted case that the published figure is of.
    of: str | None = None


class Core(Model):
    title: str
    architecture: str
    costs: dict[str, CoreCost]
    # An engine that makes no sense on it -> why.
    lacks: dict[str, str] = {}


def core_names() -> list[str]:
    return sorted(file.stem for file in paths.FORECAST.glob("*.yaml"))


@cache
def load_core(name: str) -> Core:
    return read_document(paths.FORECAST / f"{name}.yaml", Core)


def _known_names(costs: dict[str, Cost]) -> dict[str, Cost]:
    known = dict.fromkeys(name for core in core_names() for name in load_core(core).costs)
    for name in costs.keys() - known.keys():
        raise KeyProblem(name, unknown("cost", name, known))
    return costs


Costs = Annotated[dict[Name, Cost], AfterValidator(lambda costs: costs and _known_names(costs))]
