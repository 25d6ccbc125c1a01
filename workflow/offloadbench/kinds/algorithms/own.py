"""An algorithm of the user's, from the lab folder's algorithms/NAME.yaml."""

import os
import runpy
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from offloadbench import paths
from offloadbench.documents.catalogue import files_in
from offloadbench.documents.document import KeyProblem, Model, read_document
from offloadbench.documents.fields import LocalFile, OneOrMore, one_of
from offloadbench.errors import BadInput
from offloadbench.kinds.algorithms.algorithm import Algorithm, Message, Shape, Vector
from offloadbench.kinds.algorithms.vector_files import hex_digits, read_vectors

FOLDER = "algorithms"
# A reference in Python may take a minute over this.
MAX_MESSAGE_BYTES = 16 * 2**20
# A kind -> the reference's function, and its arguments.
_FUNCTIONS = {
    Shape.CIPHER: ("encrypt", ("key", "iv", "text")),
    Shape.AEAD: ("encrypt", ("key", "iv", "associated", "text")),
    Shape.DIGEST: ("digest", ("key", "text")),
}
_KINDS = [shape.value for shape in _FUNCTIONS]
Hex = Annotated[str, BeforeValidator(hex_digits)]


class KnownAnswer(Model):
    key: Hex = ""
    iv: Hex = ""
    associated: Hex = ""
    input: Hex = ""
    # With any tag after it.
    output: Hex


def _ends_in(suffix: str) -> AfterValidator:
    def check(file: Path) -> Path:
        if file.suffix != suffix:
            raise ValueError(f"{file.name} is no {suffix} file. Name one that is.")
        return file

    return AfterValidator(check)


class AlgorithmFile(Model):
    title: str = ""
    kind: Annotated[str, one_of("kind", lambda: _KINDS)]
    block_bytes: Annotated[int, Field(ge=1, le=256)]
    key_bytes: Annotated[int, Field(ge=0, le=64)] = 0
    iv_bytes: Annotated[int, Field(ge=0, le=32)] = 0
    # Of the tag or digest.
    result_bytes: Annotated[int, Field(ge=0, le=64)] = 0
    whole_blocks: bool = False
    reference: Annotated[LocalFile, _ends_in(".py")]
    known_answers: OneOrMore[KnownAnswer] = []
    known_answers_file: LocalFile | None = None
    c: OneOrMore[Annotated[LocalFile, _ends_in(".c")]] = []
    openssl: Annotated[str, Field(pattern=r"^[\w/-]{1,64}$")] | None = None

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        shape = Shape(self.kind)
        if not (self.known_answers or self.known_answers_file):
            raise ValueError("the key known_answers is missing. Add it, or known_answers_file.")
        if shape is Shape.CIPHER and self.result_bytes:
            raise KeyProblem("result_bytes", "a cipher has no tag. Use `kind: aead`.")
        if shape is not Shape.CIPHER and not self.result_bytes:
            raise ValueError("the key result_bytes is missing. Add the tag's or digest's size.")
        if shape is Shape.DIGEST and self.iv_bytes:
            raise KeyProblem("iv_bytes", "a digest has no IV. Remove the key.")
        if shape is Shape.DIGEST and self.key_bytes and (self.c or self.openssl):
            key = "c" if self.c else "openssl"
            raise KeyProblem(key, "a digest's software is given no key. Remove one of the two.")
        if shape is not Shape.DIGEST and not self.key_bytes:
            raise ValueError("the key key_bytes is missing. Add it.")
        if self.whole_blocks and (shape is not Shape.CIPHER or 64 % self.block_bytes):
            raise KeyProblem(
                "whole_blocks", "this is for a cipher whose block divides 64 bytes. Remove it."
            )
        return self


@dataclass(frozen=True, kw_only=True)
class OwnAlgorithm(Algorithm):
    streams = False

    file: Path
    reference: Path
    vectors: tuple[Vector, ...]
    vectors_file: Path | None
    c_sources: tuple[Path, ...]
    in_openssl: str | None

    @property
    def openssl_name(self) -> str | None:
        return self.in_openssl

    @property
    def known_answers(self) -> list[Vector]:
        """Of a file's, those for its own sizes."""
        sizes = self.key_bytes, self.iv_bytes, self.result_bytes
        found = read_vectors(self.vectors_file) if self.vectors_file else []
        fitting = [vector for vector in found if self._sizes_of(vector) == sizes]
        if self.vectors_file and not fitting:
            raise BadInput(
                f"{self.vectors_file}: none of its {len(found)} known answers has a key, an IV and "
                f"a tag or digest of {', '.join(map(str, sizes))} bytes. Check {self.file.name}."
            )
        return [*self.vectors, *fitting]

    def _sizes_of(self, vector: Vector) -> tuple[int, int, int]:
        result = len(vector.output) - len(vector.input) * self.encrypts
        return len(vector.key) // 2, len(vector.iv) // 2, result // 2

    def begin(self, key: bytes, iv: bytes, decrypt: bool) -> Message:
        """All of the output comes at the end."""
        assert not decrypt
        pieces: list[bytes] = []

        def update(data: bytes) -> bytes:
            pieces.append(data)
            return b""

        return Message(update, lambda: self.seal(key, iv, b"", b"".join(pieces)))

    def seal(self, key: bytes, iv: bytes, associated: bytes, text: bytes) -> bytes:
        self.check_reference()
        return self._call(key=key, iv=iv, associated=associated, text=text)

    def check_reference(self) -> None:
        _check_known_answers(self, _changed(self.reference), _changed(self.vectors_file))

    def _call(self, **given: bytes) -> bytes:
        name, arguments = _FUNCTIONS[self.shape]
        arguments = tuple(each for each in arguments if each != "key" or self.key_bytes)
        function = _functions(self.reference, _changed(self.reference)).get(name)
        call = f"{name}({', '.join(arguments)})"
        if not callable(function):
            raise BadInput(f"{self.reference} has no function {call}. Add it.")
        with _users_code(self.reference, f"{call} failed"):
            output = function(*(given[each] for each in arguments))
        length = len(given["text"]) * self.encrypts + self.result_bytes
        if not isinstance(output, bytes | bytearray) or len(output) != length:
            found = f"{len(output)} bytes" if isinstance(output, bytes) else type(output).__name__
            raise BadInput(
                f"{self.reference}: for {len(given['text'])} bytes of text, {call} gave {found}. "
                f"It must give {length} bytes, with any tag last."
            )
        return bytes(output)


@cache
def _check_known_answers(algorithm: OwnAlgorithm, *versions: int) -> None:
    sizes = algorithm.key_bytes, algorithm.iv_bytes, algorithm.result_bytes
    for number, vector in enumerate(algorithm.known_answers, start=1):
        where = f"{algorithm.file}: known answer {number}"
        if (found := algorithm._sizes_of(vector)) != sizes:
            raise BadInput(
                f"{where} has a key, an IV and a tag or digest of {', '.join(map(str, found))} "
                f"bytes, and not of {', '.join(map(str, sizes))}. Correct it."
            )
        parts = {"key": vector.key, "iv": vector.iv, "associated": vector.associated}
        given = {name: bytes.fromhex(each) for name, each in parts.items()}
        output = algorithm._call(**given, text=bytes.fromhex(vector.input)).hex()
        if output != vector.output:
            raise BadInput(
                f"{where} is {vector.output[:64]}, and {algorithm.reference.name} gives "
                f"{output[:64]}. Correct the one that is wrong."
            )


@contextmanager
def _users_code(file: Path, what: str) -> Iterator[None]:
    """It may import its neighbours, and what it prints must not get into anybody's data."""
    sys.path.insert(0, str(file.parent))
    try:
        with redirect_stdout(sys.stderr):
            yield
    except (Exception, SystemExit) as error:
        lines = [
            f.lineno for f in traceback.extract_tb(error.__traceback__) if f.filename == str(file)
        ]
        where = f"{file}, line {lines[-1]}" if lines else file
        raise BadInput(f"{where}: {what} ({type(error).__name__}: {error}). Correct it.") from None
    finally:
        sys.path.remove(str(file.parent))


@cache
def _functions(file: Path, version: int) -> dict[str, Callable[..., Any]]:
    with _users_code(file, "it cannot be loaded"):
        return runpy.run_path(str(file))


def _changed(file: Path | None) -> int:
    return file.stat().st_mtime_ns if file else 0


def own_files() -> dict[str, Path]:
    """Every cell of a plan asks, so the folder is listed again only once it has changed."""
    folder = paths.in_lab(FOLDER)
    return _files(folder, os.stat(folder).st_mtime_ns) if os.path.isdir(folder) else {}  # noqa: PTH112, PTH116


@cache
def _files(folder: str, version: int) -> dict[str, Path]:
    return files_in(Path(folder))


def load_own(name: str, file: Path) -> OwnAlgorithm:
    return _load(name, file, _changed(file))


@cache
def _load(name: str, file: Path, version: int) -> OwnAlgorithm:
    own = read_document(file, AlgorithmFile)
    return OwnAlgorithm(
        *(name, own.title or name, Shape(own.kind), own.block_bytes, None),
        *(own.key_bytes, own.iv_bytes, own.result_bytes, own.whole_blocks),
        file=file,
        reference=own.reference,
        vectors=tuple(Vector(**each.model_dump()) for each in own.known_answers),
        vectors_file=own.known_answers_file,
        c_sources=tuple(own.c),
        in_openssl=own.openssl,
    )
