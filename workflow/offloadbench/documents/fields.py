"""Kinds of value that several files share."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BeforeValidator, Field, ValidationInfo

from offloadbench.names import fold, quoted, unknown


@dataclass(frozen=True)
class Choice:
    what: str
    known: Callable[[], Collection[str]]

    def __call__(self, name: object) -> str:
        if fold(name) not in self.known():
            raise ValueError(unknown(self.what, name, self.known()))
        return fold(name)


def one_of(what: str, known: Callable[[], Collection[str]]) -> BeforeValidator:
    return BeforeValidator(Choice(what, known))


def plain_name(name: str) -> str:
    """Checks that the name is safe to use for a file."""
    if not re.fullmatch(r"\w[\w.-]{0,63}", name):
        raise ValueError(
            f"{quoted(name)} cannot be a name. Use up to 64 letters, digits, dots and dashes."
        )
    return name


def _beside_document(path: Path, info: ValidationInfo) -> Path:
    try:
        return Path(info.context or "", path.expanduser())
    except RuntimeError:
        raise ValueError(f"{quoted(path)} names an unknown user. Write the path out.") from None


def _is_file(path: Path) -> Path:
    if not path.is_file():
        raise ValueError(f"there is no file {path}. A relative path starts at this file's folder.")
    return path


def machine_folder(path: str) -> str:
    if not path.startswith("/") or not path.isprintable():
        raise ValueError(f"{quoted(path)} is not a folder on the machine. Give an absolute path.")
    return path


def identifier(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII):
        raise ValueError(f"{quoted(name)} is no Verilog name. Use letters, digits and underscores.")
    return name


def _command(text: str) -> str:
    """A pasted one would fail only when it is first needed, perhaps at night."""
    if re.search(r"[^\S \t\n]", text):
        raise ValueError("this command holds a no-break or other odd space. Retype its spaces.")
    return text


def _as_list(values: Any) -> Any:
    if values == []:
        raise ValueError("this list is empty. Put something in it, or remove the key.")
    return values if isinstance(values, list | tuple) else [values]


T = TypeVar("T")
OneOrMore = Annotated[list[T], BeforeValidator(_as_list)]
Command = Annotated[str, AfterValidator(_command)]
Name = Annotated[str, BeforeValidator(fold), AfterValidator(plain_name)]
LocalPath = Annotated[Path, AfterValidator(_beside_document)]
LocalFile = Annotated[LocalPath, AfterValidator(_is_file)]
MachineFolder = Annotated[str, AfterValidator(machine_folder)]
Identifier = Annotated[str, AfterValidator(identifier)]
Positive = Annotated[float, Field(gt=0, allow_inf_nan=False)]
