"""Kinds of value that several files share."""

import re
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, ValidationInfo

from offloadbench.spec.document import fold, quoted, unknown


def one_of(what: str, known: Callable[[], Collection[str]]) -> BeforeValidator:
    def check(name: object) -> str:
        if fold(name) not in known():
            raise ValueError(unknown(what, name, known()))
        return fold(name)

    return BeforeValidator(check)


def plain_name(name: str) -> str:
    """A name that is safe as a file's."""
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


Name = Annotated[str, BeforeValidator(fold), AfterValidator(plain_name)]
LocalPath = Annotated[Path, AfterValidator(_beside_document)]
LocalFile = Annotated[LocalPath, AfterValidator(_is_file)]
MachineFolder = Annotated[str, AfterValidator(machine_folder)]
