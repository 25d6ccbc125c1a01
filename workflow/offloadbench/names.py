"""Names that users type, and the registries in which kinds are found by name."""

import difflib
from collections.abc import Collection
from importlib import import_module
from typing import TypeVar

from offloadbench.errors import BadInput

K = TypeVar("K")


def quoted(value: object) -> str:
    text = str(value)
    return repr(text if len(text) <= 60 else f"{text[:57]}...")


def unknown(what: str, name: object, known: Collection[str]) -> str:
    close = difflib.get_close_matches(str(name)[:60], known, n=1)
    guess = f" Did you mean {close[0]}?" if close else ""
    return f"unknown {what} {quoted(name)}.{guess} Use one of: {', '.join(known)}."


def fold(name: object) -> str:
    """Letter case and stray spaces make no difference to a name."""
    return str(name).strip().lower()


class Registry(dict[str, K]):
    """The members of one kind, by name. Each of `modules` lists its own in `MEMBERS`."""

    def __init__(self, what: str, package: str, modules: list[str]) -> None:
        self.what = what
        for module in modules:
            self.update((each.name, each) for each in import_module(f"{package}.{module}").MEMBERS)

    def __missing__(self, name: str) -> K:
        raise BadInput(unknown(self.what, name, self))
