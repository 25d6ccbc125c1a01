"""Reads a YAML file into a model, or says where it is wrong and how to mend it."""

import re
from collections.abc import Sequence
from contextvars import ContextVar
from pathlib import Path
from typing import Any, ClassVar, TypeVar

import yaml
from pydantic import BaseModel, ConfigDict, ValidationError, model_validator
from pydantic_core import ErrorDetails

from offloadbench.errors import BadInput
from offloadbench.names import fold, quoted, unknown

MAX_BYTES = 2**20
MAX_DEPTH = 20
# Aliases let a short file stand for any number of values.
MAX_VALUES, MAX_LETTERS = 300_000, 4 * MAX_BYTES
# The file in hand, and those that extend it.
BEING_READ: ContextVar[tuple[Path, ...]] = ContextVar("being_read", default=())


class Typed(int):
    """A number that knows how it was typed, for a field that wants the digits."""

    text: str

    def __new__(cls, text: str) -> "Typed":
        number = super().__new__(cls, text, 0)
        number.text = text
        return number

    def __reduce__(self) -> tuple[type[int], tuple[int]]:
        return int, (int(self),)


class KeyProblem(ValueError):
    """A fault that lies at one key of the mapping being validated."""

    def __init__(self, key: str, message: str) -> None:
        super().__init__(message)
        self.key = key


class Model(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)
    # Whether a file that extends another may change single keys of it.
    merges: ClassVar[bool] = True

    @model_validator(mode="before")
    @classmethod
    def _fold_keys(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        folded, known = {}, [field.alias or name for name, field in cls.model_fields.items()]
        for key, value in given.items():
            if fold(key) not in known:
                raise KeyProblem(key, unknown("key", key, known))
            if fold(key) in folded:
                raise KeyProblem(key, f"the key {fold(key)} is given twice. Remove one.")
            folded[fold(key)] = value
        return {key: value for key, value in folded.items() if value is not None}


M = TypeVar("M", bound=Model)


def read_document(file: Path, model: type[M]) -> M:
    """Validators find the file's folder in their context, to resolve relative paths."""
    try:
        with file.open("rb") as stream:
            content = stream.read(MAX_BYTES + 1)
    except OSError as error:
        raise BadInput(f"{file}: {error.strerror}. Check the path.") from None
    if len(content) > MAX_BYTES:
        raise BadInput(f"{file}: the file is over the limit of 1 MiB. Split it, or shorten it.")
    try:
        root = _compose(content)
        values = {} if root is None else _plain(root, _Tally(), depth=0)
    except yaml.YAMLError as error:
        raise BadInput(_explain_syntax(file, content, error)) from None
    before = BEING_READ.set((*BEING_READ.get(), file.resolve()))
    try:
        return model.model_validate(values or {}, context=file.resolve().parent)
    except ValidationError as error:
        raise BadInput(_explain_value(file, root, error.errors()[0])) from None
    finally:
        BEING_READ.reset(before)


class _Refusal(yaml.MarkedYAMLError):
    def __init__(self, problem: str, mark: Any) -> None:
        super().__init__(problem=problem, problem_mark=mark)


_TOO_DEEP = f"values are nested over {MAX_DEPTH} deep. Check the brackets and aliases."


def _compose(content: bytes) -> yaml.Node | None:
    # The composer recurses in C, where too deep a file would crash it.
    depth = 0
    for event in yaml.parse(content, yaml.CSafeLoader):
        depth += isinstance(event, yaml.CollectionStartEvent)
        depth -= isinstance(event, yaml.CollectionEndEvent)
        if depth > MAX_DEPTH:
            raise _Refusal(_TOO_DEEP, event.start_mark)
    root: yaml.Node | None = yaml.compose(content, yaml.CSafeLoader)
    return root


class _Tally:
    def __init__(self) -> None:
        self._values = self._letters = 0

    def add(self, node: yaml.Node, key: str = "") -> None:
        self._values += 1
        self._letters += len(key) + (len(node.value) if isinstance(node, yaml.ScalarNode) else 0)
        if self._values > MAX_VALUES:
            raise _Refusal(
                f"there are over {MAX_VALUES:,} values. Split the file.", node.start_mark
            )
        if self._letters > MAX_LETTERS:
            raise _Refusal("its aliases stand for over 4 MiB of text. Use fewer.", node.start_mark)


def _plain(node: yaml.Node, seen: _Tally, depth: int, key: str = "") -> Any:
    """Only plain numbers become numbers: to YAML 1.1, `no` is false and `010` is eight."""
    if depth > MAX_DEPTH:
        raise _Refusal(_TOO_DEEP, node.start_mark)
    seen.add(node, key)
    if isinstance(node, yaml.SequenceNode):
        return [_plain(item, seen, depth + 1) for item in node.value]
    if isinstance(node, yaml.MappingNode):
        return _mapping(node, seen, depth)
    if node.tag.endswith(":null"):
        return None
    # YAML takes the start of `!busy` for a tag.
    if node.tag.startswith("!"):
        return f"{node.tag} {node.value}".strip()
    if re.fullmatch(r"-?(0|[1-9][0-9]{0,29}|0x[0-9a-fA-F_]{1,30})", node.value):
        return Typed(node.value) if node.tag.endswith(":int") else node.value
    return node.value


def _mapping(node: yaml.MappingNode, seen: _Tally, depth: int) -> dict[str, Any]:
    merged: dict[str, Any] = {}
    own: dict[str, Any] = {}
    for key, value_node in node.value:
        if not isinstance(key, yaml.ScalarNode):
            raise _Refusal("a key must be a plain word. Check the brackets.", key.start_mark)
        if key.value in own:
            raise _Refusal(f"the key {key.value} is given twice. Remove one.", key.start_mark)
        value = _plain(value_node, seen, depth + 1, key.value)
        bases = value if isinstance(value, list) else [value]
        if key.value == "<<" and all(isinstance(base, dict) for base in bases):
            merged = {name: each for base in reversed(bases) for name, each in base.items()}
        else:
            own[key.value] = value
    return merged | own


# What pasting leaves behind. The parser stumbles on it there or on the next line.
_PASTED = {
    r"^\s*```": "this line is Markdown, not YAML. Remove it.",
    r"^ *\t\s*[^\s#]": "this line is indented with a tab. Use spaces.",
    r"^[^#]*[^\S \t]": "this line has a no-break or other odd space. Retype its spaces.",
}


def _explain_syntax(file: Path, content: bytes, error: yaml.YAMLError) -> str:
    if not isinstance(error, yaml.MarkedYAMLError) or error.problem_mark is None:
        return f"{file}: this is not UTF-8 text. Save it as plain text in UTF-8."
    where = f"{file}, line {error.problem_mark.line + 1}"
    if isinstance(error, _Refusal):
        return f"{where}: {error.problem}"
    lines = content.decode("utf-8-sig", errors="replace").splitlines()
    near = list(enumerate(lines, start=1))[: error.problem_mark.line + 1][-2:]
    for number, line in reversed(near):
        for pattern, problem in _PASTED.items():
            if re.match(pattern, line):
                return f"{file}, line {number}: {problem}"
    return (
        f"{where}: this is not valid YAML ({error.problem}). Indent alike with plain spaces, "
        "close every bracket, and quote text that holds a colon."
    )


def _explain_value(file: Path, root: yaml.Node | None, error: ErrorDetails) -> str:
    path = list(error["loc"])
    key = next((step for step in reversed(path) if isinstance(step, str)), "the file")
    cause = error.get("ctx", {}).get("error")
    if isinstance(cause, KeyProblem):
        path.append(cause.key)
    if cause is not None:
        problem = str(cause)
    elif error["type"] == "missing":
        problem = f"the key {key} is missing. Add it."
    elif error["type"] in ("model_type", "dict_type"):
        problem = f"{key} must hold `key: value` lines, not {quoted(error['input'])}. Correct it."
    else:
        rule = error["msg"][0].lower() + error["msg"][1:]
        problem = f"{key} cannot be {quoted(error['input'])}: {rule}. Correct it."
    return f"{file}, line {_line(root, path)}: {problem}"


def _line(node: yaml.Node | None, path: Sequence[int | str]) -> int:
    line = node.start_mark.line if node else 0
    for step in path:
        if isinstance(node, yaml.MappingNode):
            for key, value in node.value:
                if fold(key.value) == fold(step):
                    node, line = value, key.start_mark.line
        elif isinstance(node, yaml.SequenceNode) and isinstance(step, int):
            node = node.value[step]
            line = node.start_mark.line if node else line
    return line + 1
