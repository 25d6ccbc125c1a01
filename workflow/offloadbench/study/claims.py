"""The keys of a study that set its results beside a paper's, and test claims on them."""

from typing import Annotated, Generic, Self, TypeVar

from pydantic import BeforeValidator, FiniteFloat, PositiveFloat, model_validator

from offloadbench.documents.document import KeyProblem, Model
from offloadbench.documents.fields import Name, OneOrMore, one_of
from offloadbench.names import fold, quoted

# The study's own `Selection`, whose module imports this one.
S = TypeVar("S")
CLOCKS = ("time", "cipher_time", "submit_time", "handover_time")


def _divisor(given: object) -> str | int:
    word = fold(given)
    if word == "cpu":
        return word
    if not (word.isdecimal() and len(word) < 7 and int(word)):
        raise ValueError(
            f"{quoted(given)} is nothing to divide by. Write cpu, or a count of cores."
        )
    return int(word)


class Series(Model, Generic[S]):
    """Some of our figures, and the paper's for the same thing."""

    cells: S | None = None
    design: Name | None = None
    # Gives the rate by this time, in place of any other metric.
    clock: Annotated[str, one_of("clock", lambda: CLOCKS)] | None = None
    # Divides the figures, the paper's too: by the CPU's load, or by a number of cores.
    per: Annotated[str | int, BeforeValidator(_divisor)] | None = None
    # A column of published.csv -> its values.
    published: dict[Annotated[str, BeforeValidator(fold)], OneOrMore[str]] = {}

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if self.cells and self.design:
            raise KeyProblem("design", "a series has cells or a design, not both. Remove one.")
        if self.per == "cpu" and self.design:
            raise KeyProblem("per", "a design has no CPU. Write a count of cores, or remove it.")
        if not (self.cells or self.design or self.published):
            raise ValueError("this series is empty. Add cells, design or published.")
        return self


class Exhibit(Model):
    title: str
    series: OneOrMore[str]
    # Where the lab has machines of these targets, only theirs are drawn.
    target: OneOrMore[Name] = []
    metric: Name | None = None


class Claim(Model, Generic[S]):
    says: str
    where: str = ""
    of: str
    over: str | None = None
    metric: Name | None = None
    at: S | None = None
    about: PositiveFloat | None = None
    above: FiniteFloat | None = None
    below: FiniteFloat | None = None
    # What a figure must be to count as like the paper's, and why none of ours ever is.
    target: OneOrMore[Name] = []
    evidence: Annotated[str, one_of("evidence", lambda: ["measured"])] | None = None
    unlike: str = ""

    @model_validator(mode="after")
    def _has_one_test(self) -> Self:
        if (self.about is None) == (self.above is None and self.below is None):
            raise ValueError("a claim needs either `about`, or `above` and perhaps `below`.")
        if self.above is not None and self.below is not None and self.above >= self.below:
            raise KeyProblem("below", "no figure could meet this. Make it more than `above`.")
        return self
