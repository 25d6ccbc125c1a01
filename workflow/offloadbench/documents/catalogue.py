"""Finds a file by its name: in the user's lab folder, and then among ours."""

import re
from functools import cache
from pathlib import Path
from typing import Any, ClassVar

from pydantic import Field, ValidationInfo, model_validator

from offloadbench import paths
from offloadbench.documents.document import BEING_READ, KeyProblem, Model, read_document
from offloadbench.names import fold, unknown

YAML = (".yaml", ".yml")
# Leaves out hidden files, and an editor's or a file manager's copies.
_FILE_NAME = re.compile(r"\w[\w.-]{0,63}\.ya?ml")


def files_in(folder: Path) -> dict[str, Path]:
    files = sorted(folder.glob("*"), reverse=True)
    found = {fold(file.stem): file for file in files if _FILE_NAME.fullmatch(fold(file.name))}
    return dict(sorted(found.items()))


_shipped_files = cache(files_in)


def named_files(shipped: Path, own: str = "") -> dict[str, Path]:
    """The lab's folder has the name of ours, unless `own` gives another.

    The user's file wins, so that a name which a later release takes changes nobody's lab.
    """
    return _shipped_files(shipped) | files_in(paths.lab() / (own or shipped.name))


class Extendable(Model):
    """A file that may give only what it changes in another."""

    shipped: ClassVar[Path]
    # Once read, the name of the first file in the chain.
    extends: str | None = Field(None, exclude=True)

    @model_validator(mode="before")
    @classmethod
    def _inherit(cls, given: Any, info: ValidationInfo) -> Any:
        if not isinstance(given, dict):
            return given
        key = next((key for key in given if fold(key) == "extends" and given[key]), None)
        if key is None:
            return given
        file = cls._base_file(str(given[key]), Path(info.context or ""))
        base = read_document(file, cls)
        return _merged(base, given) | {key: base.extends or fold(file.stem)}

    @classmethod
    def _base_file(cls, name: str, folder: Path) -> Path:
        known = named_files(cls.shipped)
        if fold(name).endswith(YAML):
            candidates = [folder / Path(name).expanduser()]
            if not candidates[0].is_file():
                message = f"there is no file {candidates[0]}. A path starts at this file's folder."
                raise KeyProblem("extends", message)
        elif fold(name) in known:
            # The user's zedboard may extend ours.
            candidates = [
                known[fold(name)],
                *filter(None, [_shipped_files(cls.shipped).get(fold(name))]),
            ]
        else:
            raise KeyProblem(
                "extends", unknown(cls.__name__.lower(), name, [*known, "a YAML file"])
            )
        for file in candidates:
            if file.resolve() not in BEING_READ.get():
                return file
        raise KeyProblem("extends", f"{name} leads back to this file. Extend another.")


def _merged(base: Any, own: Any) -> Any:
    """Mappings merge key by key, a list goes before the base's, and any other value replaces."""
    if own is None:
        return base
    if isinstance(base, list):
        # Ahead, so that a faulty entry's index is the one in its own file.
        return [*(own if isinstance(own, list) else [own]), *base]
    if isinstance(base, Model) and base.merges and isinstance(own, dict):
        base = {name: getattr(base, name) for name in base.model_fields_set}
    if not (isinstance(base, dict) and isinstance(own, dict)):
        return own
    # A name from Verilog keeps its letter case.
    names = {key: key if key in base else fold(key) for key in own}
    inherited = {name: value for name, value in base.items() if name not in names.values()}
    return inherited | {key: _merged(base.get(names[key]), value) for key, value in own.items()}
