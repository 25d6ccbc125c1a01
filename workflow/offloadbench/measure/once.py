"""Does a slow thing once, even if it fails: each cell that needs it then gets the same error."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from offloadbench.errors import OffloadbenchError

T = TypeVar("T")


class Once:
    def __init__(self) -> None:
        self._kept: dict[Hashable, Any] = {}

    def __call__(self, make: Callable[..., T], *arguments: object) -> T:
        key = (make, *arguments)
        if key not in self._kept:
            try:
                self._kept[key] = make(*arguments)
            except OffloadbenchError as error:
                self._kept[key] = error
        if isinstance(self._kept[key], OffloadbenchError):
            raise self._kept[key]
        kept: T = self._kept[key]
        return kept
